#include "content/puzzle/regrow.h"

#include "content/puzzle/kind.h"

#include <glib.h>

/* After this many dead ends it gives up: the boards left to try are much like those that failed. */
enum { MAX_DEAD_ENDS = 16 };

typedef struct growth {
    throng_puzzle_solver *solver;
    rng *random;
    uint32_t dead_ends;
    throng_puzzle_board result;
} growth;

/* Whether every move from `board` loses, but those that lead to `winner`. */
static bool has_one_way(throng_puzzle_solver *solver, const throng_puzzle_board *board,
                        const throng_puzzle_board *winner)
{
    throng_puzzle_step steps[THRONG_PUZZLE_MAX_MOVES];
    uint32_t count = solver->kind->moves(board, steps);
    for (const throng_puzzle_step *step = steps; step < steps + count; step++) {
        if (kind_compare(solver->kind, &step->board, winner) != 0 &&
            search_length(solver, &step->board, UINT32_MAX, UINT32_MAX) != THRONG_PUZZLE_UNSOLVABLE)
            return false;
    }
    return true;
}

static bool grow(growth *state, const throng_puzzle_board *board, uint32_t moves_to_add)
{
    if (moves_to_add == 0) {
        state->result = *board;
        return true;
    }
    const throng_puzzle_kind *kind = state->solver->kind;
    g_autofree throng_puzzle_step *steps = g_new(throng_puzzle_step, THRONG_PUZZLE_MAX_MOVES);
    uint32_t count = kind->reverse_moves(board, steps);
    while (count > 0 && state->dead_ends < MAX_DEAD_ENDS) {
        throng_puzzle_step *chosen = &steps[random_below(state->random, count)];
        /* The last move may be played in several ways. */
        bool is_unique = kind->is_goal(board) || has_one_way(state->solver, &chosen->board, board);
        if (is_unique && grow(state, &chosen->board, moves_to_add - 1))
            return true;
        *chosen = steps[--count];
    }
    state->dead_ends++;
    return false;
}

bool regrow_unique(throng_puzzle_solver *solver, rng *random, throng_puzzle_board *board)
{
    int32_t length = search_solutions(solver, board);
    if (length < 0)
        return false;
    throng_puzzle_board end = graph_board(&solver->boards, solver->boards.expanded);
    growth state = {.solver = solver, .random = random};
    if (!grow(&state, &end, length))
        return false;
    *board = state.result;
    return true;
}
