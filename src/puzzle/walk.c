#include "puzzle/walk.h"

#include <glib.h>

enum {
    PATIENCE = 300, /* Steps without a new record, after which the walk ends. */
    /* A search may meet this many boards for each move of the length that it looks for. Long
       puzzles are tight ones, so a board that sprawls is rarely worth the time. */
    BOARDS_PER_MOVE = 200,
    ANY_LENGTH = 100,
};

typedef struct walk {
    throng_puzzle_solver *solver;
    const throng_puzzle_setup *setup;
    rng random;
    throng_puzzle_board board;
    int32_t length; /* Negative until a solvable board is found. */
    int32_t found_lengths[WALK_MAX_FINDS];
} walk;

static throng_puzzle_board propose(walk *state)
{
    const throng_puzzle_kind *kind = state->solver->kind;
    throng_puzzle_board board = state->board;
    if (state->length > 0 && kind->reverse_moves && random_chance(&state->random, 0.3)) {
        /* A board one move earlier is sure to be solvable, and is often one move longer. */
        uint32_t count = kind->reverse_moves(&board, state->solver->steps);
        if (count > 0)
            return state->solver->steps[random_below(&state->random, count)].board;
    }
    if (state->length > 0 && kind->nudge) {
        kind->nudge(random_next(&state->random), &board);
        return board;
    }
    board = (throng_puzzle_board){0};
    kind->random(state->setup, random_next(&state->random), &board);
    return board;
}

static void record(walk *state, walk_finds *finds)
{
    if (state->length < (int32_t)state->setup->min_length || finds->count == WALK_MAX_FINDS)
        return;
    for (uint32_t find = 0; find < finds->count; find++) {
        if (state->found_lengths[find] == state->length)
            return;
    }
    state->found_lengths[finds->count] = state->length;
    finds->boards[finds->count++] = state->board;
}

void walk_run(throng_puzzle_solver *solver, const throng_puzzle_setup *setup, rng random,
              walk_finds *finds)
{
    walk state = {.solver = solver, .setup = setup, .random = random, .length = -1};
    uint32_t max_length = setup->max_length ? setup->max_length : ANY_LENGTH;
    uint32_t max_boards = BOARDS_PER_MOVE * MIN(max_length + 5, ANY_LENGTH);
    finds->count = 0;
    solver_begin(solver);
    for (uint32_t idle = 0; idle < PATIENCE && !solver->out_of_time; idle++) {
        throng_puzzle_board board = propose(&state);
        int32_t length = search_length(solver, &board, max_length, max_boards);
        /* Steps that keep the length carry the walk across plateaus. */
        if (length < MAX(state.length, 1) || length > (int32_t)max_length)
            continue;
        if (length > state.length)
            idle = 0;
        state.board = board;
        state.length = length;
        record(&state, finds);
        if (length == (int32_t)max_length || solver->kind->same_length)
            return;
    }
}
