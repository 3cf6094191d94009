/* Counting the shortest solutions, choosing one, and measuring it. */
#include "content/puzzle/kind.h"
#include "content/puzzle/notation.h"
#include "content/puzzle/solver.h"

#include <float.h>
#include <glib.h>

enum { CELL_COUNT = THRONG_PUZZLE_MAX_SIDE * THRONG_PUZZLE_MAX_SIDE };

/* How many shortest solutions go on along this edge. */
static double ways_along(const throng_puzzle_solver *solver, uint32_t node, const graph_edge *edge)
{
    const graph_node *nodes = solver->boards.nodes.items;
    return nodes[edge->node].depth == nodes[node].depth + 1 ? solver->ways.items[edge->node] : 0;
}

static void count_ways(throng_puzzle_solver *solver, uint32_t length)
{
    const graph *boards = &solver->boards;
    ARRAY_RESERVE(solver->ways, boards->nodes.count);
    for (uint32_t node = boards->nodes.count; node-- > 0;) {
        uint32_t depth = boards->nodes.items[node].depth;
        double ways = 0;
        if (depth == length) {
            throng_puzzle_board board = graph_board(boards, node);
            ways = solver->kind->is_goal(&board);
        } else if (depth < length) {
            FOR_EACH_EDGE (edge, boards, node)
                ways += ways_along(solver, node, edge);
        }
        solver->ways.items[node] = MIN(ways, DBL_MAX);
    }
}

/* Compares the boards as `symmetry` turns them. With the one that makes the puzzle canonical, a
   rotated puzzle gets the rotated solution, and so the same metrics. */
static bool is_preferred(const throng_puzzle_solver *solver, uint32_t symmetry, uint32_t node,
                         uint32_t rival)
{
    throng_puzzle_board first =
        kind_image(solver->kind, graph_board(&solver->boards, node), symmetry);
    throng_puzzle_board second =
        kind_image(solver->kind, graph_board(&solver->boards, rival), symmetry);
    return kind_compare(solver->kind, &first, &second) < 0;
}

/* Sets `forks` if shortest solutions go on to different boards. */
static graph_edge choose_edge(const throng_puzzle_solver *solver, uint32_t symmetry, uint32_t node,
                              bool *forks)
{
    graph_edge chosen = {0}; /* No solution returns to node 0. */
    FOR_EACH_EDGE (edge, &solver->boards, node) {
        if (ways_along(solver, node, edge) == 0 || edge->node == chosen.node)
            continue;
        *forks |= chosen.node != 0;
        if (!chosen.node || is_preferred(solver, symmetry, edge->node, chosen.node))
            chosen = *edge;
    }
    return chosen;
}

/* The pieces that the player has moved. */
typedef struct used_pieces {
    uint32_t count;
    uint32_t on_board;
    uint8_t cells[CELL_COUNT];
} used_pieces;

static void note_move(const throng_puzzle_solver *solver, uint32_t node, throng_puzzle_move move,
                      used_pieces *used)
{
    if (!memchr(used->cells, move.from, used->on_board) && used->on_board < CELL_COUNT) {
        used->cells[used->on_board++] = move.from;
        used->count++;
    }
    throng_puzzle_board board = graph_board(&solver->boards, node);
    uint32_t kept = 0;
    for (uint32_t piece = 0; piece < used->on_board; piece++) {
        int32_t cell = used->cells[piece];
        if (solver->kind->follow)
            cell = solver->kind->follow(&board, move, cell);
        else if (cell == move.from)
            cell = move.to;
        if (cell >= 0)
            used->cells[kept++] = cell;
    }
    used->on_board = kept;
}

static void measure_moves(throng_puzzle_solver *solver)
{
    const throng_puzzle_move *moves = solver->solution.items;
    uint32_t directions = 0;
    uint32_t skill_moves = 0;
    uint32_t run = 0;
    uint32_t longest_run = 0;
    for (uint32_t index = 0; index < solver->solution.count; index++) {
        directions |= 1U << move_direction(moves[index]);
        run = index > 0 && moves[index].from == moves[index - 1].to ? run + 1 : 1;
        skill_moves += run == 2;
        longest_run = MAX(longest_run, run);
    }
    solver_set(solver, METRIC_DIRECTIONS_USED, __builtin_popcount(directions));
    solver_set(solver, METRIC_SKILL_MOVES, skill_moves);
    solver_set(solver, METRIC_LONGEST_RUN, longest_run);
}

void solution_measure(throng_puzzle_solver *solver, uint32_t length)
{
    count_ways(solver, length);
    uint32_t symmetry = kind_canonical_symmetry(solver->kind, graph_board(&solver->boards, 0));
    used_pieces used = {0};
    bool unique = true;
    for (uint32_t node = 0; solver->solution.count < length;) {
        bool forks = false;
        graph_edge edge = choose_edge(solver, symmetry, node, &forks);
        *ARRAY_PUSH(solver->solution) = edge.move;
        note_move(solver, node, edge.move, &used);
        /* The last move does not count: in Fling! either of the last two balls can take it. */
        unique &= !forks || solver->solution.count == length;
        node = edge.node;
    }
    solver_set(solver, METRIC_LENGTH, length);
    solver_set(solver, METRIC_ALTERNATIVES, solver->ways.items[0]);
    solver_set(solver, METRIC_UNIQUE, unique);
    solver_set(solver, METRIC_PIECES_USED, used.count);
    measure_moves(solver);
}
