#include "content/puzzle/walk.h"

#include "content/puzzle/regrow.h"

#include <glib.h>

/* Tuned for the yield of long Lunar Lockout puzzles. Those have few reachable boards, so a search
   that meets many is cut short. */
enum {
    PATIENCE = 150,            /* Steps without a new record, after which the walk ends. */
    FIRST_BUDGET = 512,        /* Boards that one search may meet. */
    CUTS_BEFORE_DOUBLING = 12, /* In a row: they show that this set-up needs a larger budget. */
    LARGEST_BUDGET = 1 << 20,
};

#define REVERSE_MOVE_CHANCE 0.1

typedef struct walk {
    throng_puzzle_solver *solver;
    const throng_puzzle_setup *setup;
    rng random;
    throng_puzzle_board board;
    int32_t length; /* Negative until a solvable board is found. */
    uint32_t budget, largest_budget, cuts;
    int32_t found_lengths[WALK_MAX_FINDS];
} walk;

static throng_puzzle_board propose(walk *state)
{
    const throng_puzzle_kind *kind = state->solver->kind;
    throng_puzzle_board board = state->board;
    if (state->length > 0 && kind->reverse_moves &&
        random_chance(&state->random, REVERSE_MOVE_CHANCE)) {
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

static int32_t try_board(walk *state, const throng_puzzle_board *board, uint32_t max_length)
{
    int32_t length = search_length(state->solver, board, max_length, state->budget);
    bool was_cut =
        length == THRONG_PUZZLE_UNKNOWN && state->solver->boards.nodes.count > state->budget;
    state->cuts = was_cut ? state->cuts + 1 : 0;
    if (state->cuts == CUTS_BEFORE_DOUBLING) {
        state->budget = MIN(2 * state->budget, state->largest_budget);
        state->cuts = 0;
    }
    return length;
}

static void record(walk *state, walk_finds *finds)
{
    if (state->length < (int32_t)state->setup->min_length || finds->count == WALK_MAX_FINDS)
        return;
    for (uint32_t find = 0; find < finds->count; find++) {
        if (state->found_lengths[find] == state->length)
            return;
    }
    /* This budget found a puzzle, so it stops growing: a larger one could make this walk delay the
       whole round. */
    state->largest_budget = state->budget;
    state->found_lengths[finds->count] = state->length;
    finds->boards[finds->count++] = state->board;
}

void walk_run(throng_puzzle_solver *solver, const throng_puzzle_setup *setup, bool wants_unique,
              rng random, walk_finds *finds)
{
    const throng_puzzle_kind *kind = solver->kind;
    walk state = {.solver = solver, .setup = setup, .random = random, .length = -1};
    /* Where all solutions are equally long, a small budget would only pick out the easy boards. */
    state.budget = kind->same_length ? LARGEST_BUDGET : FIRST_BUDGET;
    state.largest_budget = LARGEST_BUDGET;
    uint32_t max_length = setup->max_length ? setup->max_length : INT32_MAX;
    finds->count = 0;
    solver_begin(solver);
    for (uint32_t idle = 0; idle < PATIENCE && !solver->out_of_time; idle++) {
        throng_puzzle_board board = propose(&state);
        int32_t length = try_board(&state, &board, max_length);
        /* Steps that keep the length carry the walk across plateaus. */
        if (length < MAX(state.length, 1) || length > (int32_t)max_length)
            continue;
        if (length > state.length)
            idle = 0;
        state.board = board;
        state.length = length;
        if (wants_unique && kind->same_length && kind->reverse_moves &&
            !regrow_unique(solver, &state.random, &state.board))
            return;
        record(&state, finds);
        if (length == (int32_t)max_length || kind->same_length)
            return;
    }
}
