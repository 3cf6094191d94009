/* Measures of all the boards that a player can reach: which of them can still be won. */
#include "content/puzzle/solver.h"

#include <glib.h>

/* The graph's edges, turned round. Those into node n are sources[starts[n]] up to starts[n + 1]. */
typedef struct reversed_edges {
    uint32_t *starts, *sources;
} reversed_edges;

static reversed_edges reverse_edges(const graph *boards)
{
    reversed_edges reversed = {.starts = g_new0(uint32_t, boards->nodes.count + 1),
                               .sources = g_new(uint32_t, boards->edges.count + 1)};
    for (uint32_t edge = 0; edge < boards->edges.count; edge++)
        reversed.starts[boards->edges.items[edge].node]++;
    for (uint32_t node = 0; node < boards->nodes.count; node++)
        reversed.starts[node + 1] += reversed.starts[node];
    for (uint32_t node = 0; node < boards->nodes.count; node++) {
        FOR_EACH_EDGE (edge, boards, node)
            reversed.sources[--reversed.starts[edge->node]] = node;
    }
    return reversed;
}

/* Returns how many boards are solvable. */
static uint32_t find_lengths(const throng_puzzle_solver *solver, int32_t *lengths)
{
    const graph *boards = &solver->boards;
    g_autofree uint32_t *queue = g_new(uint32_t, boards->nodes.count);
    uint32_t queued = 0;
    for (uint32_t node = 0; node < boards->nodes.count; node++) {
        throng_puzzle_board board = graph_board(boards, node);
        lengths[node] = solver->kind->is_goal(&board) ? 0 : THRONG_PUZZLE_UNSOLVABLE;
        if (lengths[node] == 0)
            queue[queued++] = node;
    }
    reversed_edges reversed = reverse_edges(boards);
    for (uint32_t taken = 0; taken < queued; taken++) {
        uint32_t node = queue[taken];
        for (uint32_t at = reversed.starts[node]; at < reversed.starts[node + 1]; at++) {
            uint32_t source = reversed.sources[at];
            if (lengths[source] == THRONG_PUZZLE_UNSOLVABLE) {
                lengths[source] = lengths[node] + 1;
                queue[queued++] = source;
            }
        }
    }
    g_free(reversed.starts);
    g_free(reversed.sources);
    return queued;
}

void space_measure(throng_puzzle_solver *solver)
{
    const graph *boards = &solver->boards;
    g_autofree int32_t *lengths = g_new(int32_t, boards->nodes.count);
    uint32_t solvable = find_lengths(solver, lengths);
    uint32_t winning = 0;
    FOR_EACH_EDGE (edge, boards, 0) {
        solver->first_moves[solver->report.first_move_count++] =
            (throng_puzzle_first_move){.move = edge->move, .length = lengths[edge->node]};
        winning += lengths[edge->node] >= 0;
    }
    solver_set(solver, METRIC_WINNING_CHOICES, winning);
    solver_set(solver, METRIC_REACHABLE, boards->nodes.count);
    solver_set(solver, METRIC_DEAD_END_SHARE,
               (double)(boards->nodes.count - solvable) / boards->nodes.count);
}
