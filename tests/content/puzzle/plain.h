/* Both puzzles by plain scalar search, on boards as arrays of characters. It shares no code with
   the engine, and serves the tests as their oracle and the benchmark as its baseline. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { PLAIN_MAX_CELLS = 64, PLAIN_MAX_LENGTH = 254 };

typedef struct plain_board {
    bool is_fling;
    int rows, columns, target;
    char cells[PLAIN_MAX_CELLS + 1]; /* '.', 'o' or 'X'. */
} plain_board;

typedef struct plain_result {
    int length; /* -1 if unsolvable. */
    double alternatives;
    int reachable, dead_ends;
} plain_result;

/* Reads a board as the engine prints it. */
plain_board plain_read(const char *text, bool is_fling);
bool plain_is_goal(const plain_board *board);

/* Plays a move such as "e5-e2". Returns false if it is illegal. */
bool plain_play(plain_board *board, const char *move);

plain_result plain_solve(const plain_board *board);

/* The length alone, or -1 if there is no solution of at most `max_length`. */
int plain_length(const plain_board *board, int max_length);

/* Both return the number of solvable boards. `by_length` starts zeroed, with length 1 first. */
uint64_t plain_lunar_census(int side, int pins, int target, uint64_t *by_length);
uint64_t plain_fling_census(int balls);
