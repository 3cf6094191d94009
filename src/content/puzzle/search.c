/* Breadth-first search forwards from one board, within the solver's limits. */
#include "base/clock.h"
#include "content/puzzle/solver.h"
#include "content/puzzle/table.h"

#include <glib.h>

enum {
    STEPS_PER_CLOCK_CHECK = 256,
    /* Bytes for each board beyond its words: a node, up to eight hash slots, and what the later
       stages keep. */
    BYTES_PER_NODE = sizeof(graph_node) + 32 + 24,
    BYTES_PER_EDGE = sizeof(graph_edge) + sizeof(uint32_t),
    MAX_ITEMS = 1 << 28, /* Of nodes or edges, so that every array's count fits 32 bits. */
};

static bool has_room(throng_puzzle_solver *solver)
{
    solver->explored++;
    if (++solver->unchecked_steps >= STEPS_PER_CLOCK_CHECK) {
        solver->unchecked_steps = 0;
        solver->out_of_time = clock_monotonic_us() > solver->deadline_us;
    }
    const graph *boards = &solver->boards;
    uint64_t bytes = (uint64_t)boards->nodes.count * BYTES_PER_NODE +
                     (uint64_t)boards->words.count * sizeof(uint64_t) +
                     (uint64_t)boards->edges.count * BYTES_PER_EDGE;
    /* An array may hold half as much again in reserve. */
    return !solver->out_of_time && bytes + bytes / 2 < solver->memory_limit_bytes &&
           MAX(boards->nodes.count, boards->edges.count) < MAX_ITEMS;
}

static inline int32_t known_length(const throng_puzzle_solver *solver,
                                   const throng_puzzle_board *board)
{
    if (solver->kind->is_goal(board))
        return 0;
    return solver->table ? solver->table->method->look_up(solver->table, board)
                         : THRONG_PUZZLE_UNKNOWN;
}

/* Gives the next node its edges. With `max_length` not negative, leaves out the boards that the
   table shows to be on no solution of that length. */
static void expand(throng_puzzle_solver *solver, const throng_puzzle_board *board,
                   int32_t max_length)
{
    graph *boards = &solver->boards;
    graph_node *node = &boards->nodes.items[boards->expanded++];
    node->first_edge = boards->edges.count;
    int32_t depth = (int32_t)node->depth + 1;
    uint32_t count = solver->kind->moves(board, solver->steps);
    for (const throng_puzzle_step *step = solver->steps; step < solver->steps + count; step++) {
        if (max_length >= 0) {
            int32_t length = known_length(solver, &step->board);
            if (length == THRONG_PUZZLE_UNSOLVABLE || length > max_length - depth)
                continue;
        }
        graph_edge edge = {.node = graph_add(boards, &step->board, depth), .move = step->move};
        *ARRAY_PUSH(boards->edges) = edge;
    }
}

int32_t search_solutions(throng_puzzle_solver *solver, const throng_puzzle_board *board)
{
    graph *boards = &solver->boards;
    graph_start(boards, solver->kind->word_count, board);
    int32_t known = known_length(solver, board);
    if (known == THRONG_PUZZLE_UNSOLVABLE)
        return known;
    int32_t max_length = known >= 0 ? known : solver->table ? INT32_MAX : -1;
    while (boards->expanded < boards->nodes.count) {
        throng_puzzle_board next = graph_board(boards, boards->expanded);
        if (solver->kind->is_goal(&next))
            return (int32_t)boards->nodes.items[boards->expanded].depth;
        if (!has_room(solver))
            return THRONG_PUZZLE_UNKNOWN;
        expand(solver, &next, max_length);
    }
    return THRONG_PUZZLE_UNSOLVABLE;
}

bool search_everything(throng_puzzle_solver *solver, const throng_puzzle_board *board)
{
    graph *boards = &solver->boards;
    /* Without a table nothing was left out, so the search can go on from where it stopped. */
    if (solver->table)
        graph_start(boards, solver->kind->word_count, board);
    while (boards->expanded < boards->nodes.count) {
        if (!has_room(solver))
            return false;
        throng_puzzle_board next = graph_board(boards, boards->expanded);
        expand(solver, &next, -1);
    }
    return true;
}

/* Where any solution will do, going deep first finds one far sooner. */
static bool take_node(throng_puzzle_solver *solver, uint32_t *taken_count, uint32_t *node)
{
    if (*taken_count == solver->boards.nodes.count)
        return false;
    *node = solver->kind->same_length ? solver->stack.items[--solver->stack.count] : *taken_count;
    (*taken_count)++;
    return true;
}

int32_t search_length(throng_puzzle_solver *solver, const throng_puzzle_board *board,
                      uint32_t max_length, uint32_t max_boards)
{
    int32_t known = known_length(solver, board);
    if (known != THRONG_PUZZLE_UNKNOWN)
        return known;
    graph *boards = &solver->boards;
    graph_start(boards, solver->kind->word_count, board);
    solver->stack.count = 0;
    *ARRAY_PUSH(solver->stack) = 0;

    uint32_t best = UINT32_MAX;
    for (uint32_t node, taken_count = 0; take_node(solver, &taken_count, &node);) {
        uint32_t depth = boards->nodes.items[node].depth + 1;
        if (depth >= best)
            break;
        if (depth > max_length || boards->nodes.count > max_boards || !has_room(solver))
            return THRONG_PUZZLE_UNKNOWN;
        throng_puzzle_board next = graph_board(boards, node);
        uint32_t count = solver->kind->moves(&next, solver->steps);
        for (const throng_puzzle_step *step = solver->steps; step < solver->steps + count; step++) {
            known = known_length(solver, &step->board);
            if (known == 0 || (known > 0 && solver->kind->same_length))
                return (int32_t)depth + known;
            if (known > 0)
                best = MIN(best, depth + known);
            uint32_t fresh = boards->nodes.count;
            if (known == THRONG_PUZZLE_UNKNOWN && graph_add(boards, &step->board, depth) == fresh &&
                solver->kind->same_length)
                *ARRAY_PUSH(solver->stack) = fresh;
        }
    }
    return best == UINT32_MAX ? THRONG_PUZZLE_UNSOLVABLE : (int32_t)best;
}
