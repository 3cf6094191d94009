/* The benchmark's baseline: its workloads by the tests' plain scalar search. Prints one count. */
#include "base/clock.h"
#include "base/random.h"
#include "content/puzzle/plain.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NUMBERS = 5 };

static int centre_of(int side)
{
    return (side - 1) / 2 * (side + 1);
}

static uint64_t count_lunar(int side, int first_pins, int last_pins)
{
    uint64_t by_length[PLAIN_MAX_LENGTH] = {0};
    uint64_t solvable = 0;
    for (int pins = first_pins; pins <= last_pins; pins++)
        solvable += plain_lunar_census(side, pins, centre_of(side), by_length);
    return solvable;
}

static plain_board set_up(int side, int pins, rng *random)
{
    plain_board board = {.rows = side, .columns = side, .target = centre_of(side)};
    memset(board.cells, '.', side * side);
    for (int placed = 0; placed < pins;) {
        int cell = (int)random_below(random, side * side);
        if (board.cells[cell] == '.' && (placed > 0 || cell != board.target))
            board.cells[cell] = placed++ ? 'o' : 'X';
    }
    return board;
}

/* POGGI's workflow as published: set up at random, solve, and keep what has a wanted length. It is
   let off grading, and off dropping repeats. */
static uint64_t count_finds(int side, int pins, int min_length, int max_length, int seconds)
{
    rng random = random_stream(1, 0);
    uint64_t finds = 0;
    while (clock_process_cpu_seconds() < seconds) {
        plain_board board = set_up(side, pins, &random);
        finds += plain_length(&board, max_length) >= min_length;
    }
    return finds;
}

int main(int argc, char **argv)
{
    int numbers[MAX_NUMBERS] = {0};
    for (int index = 0; index < MAX_NUMBERS && index + 2 < argc; index++)
        numbers[index] = (int)strtol(argv[index + 2], NULL, 10);
    uint64_t count;
    if (argc == 5 && strcmp(argv[1], "lunar") == 0) {
        count = count_lunar(numbers[0], numbers[1], numbers[2]);
    } else if (argc == 3 && strcmp(argv[1], "fling") == 0) {
        count = plain_fling_census(numbers[0]);
    } else if (argc == 7 && strcmp(argv[1], "generate") == 0) {
        count = count_finds(numbers[0], numbers[1], numbers[2], numbers[3], numbers[4]);
    } else {
        fputs("Usage: bench_puzzle_plain lunar SIZE FIRST_PINS LAST_PINS\n"
              "       bench_puzzle_plain fling BALLS\n"
              "       bench_puzzle_plain generate SIZE PINS MIN_LENGTH MAX_LENGTH SECONDS\n",
              stderr);
        return 2;
    }
    printf("%" PRIu64 "\n", count);
    return 0;
}
