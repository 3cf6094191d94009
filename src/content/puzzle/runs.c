/* The solution in fewest "moves" as Lunar Lockout's cards count them: a run of slides by one piece
   is one move. It is a breadth-first search in which each step is a whole run. */
#include "content/puzzle/solver.h"

#include <glib.h>

enum { CELL_COUNT = THRONG_PUZZLE_MAX_SIDE * THRONG_PUZZLE_MAX_SIDE };

/* One slide of a run. */
typedef struct run_link {
    uint32_t node;
    throng_puzzle_move move;
    int16_t previous; /* The link before it, or -1. */
} run_link;

/* The places that one piece can reach while the others stand still. */
typedef struct run_tree {
    uint32_t count;
    run_link links[CELL_COUNT];
} run_tree;

/* How a node was first reached. */
typedef struct arrival {
    uint32_t source;
    uint8_t piece; /* Its cell at the source. */
    bool reached;
} arrival;

static void grow_tree(const graph *boards, uint32_t node, uint8_t piece, run_tree *tree)
{
    bool visited[CELL_COUNT] = {0};
    visited[piece] = true;
    tree->links[0] = (run_link){.node = node, .move = {.from = piece, .to = piece}, .previous = -1};
    tree->count = 1;
    for (uint32_t taken = 0; taken < tree->count; taken++) {
        run_link link = tree->links[taken];
        FOR_EACH_EDGE (edge, boards, link.node) {
            if (edge->move.from != link.move.to || visited[edge->move.to])
                continue;
            visited[edge->move.to] = true;
            tree->links[tree->count++] =
                (run_link){.node = edge->node, .move = edge->move, .previous = (int16_t)taken};
        }
    }
}

/* Returns the first solved node, or 0 if there is none. */
static uint32_t search_runs(const throng_puzzle_solver *solver, arrival *arrivals)
{
    const graph *boards = &solver->boards;
    g_autofree uint32_t *queue = g_new0(uint32_t, boards->nodes.count);
    arrivals[0].reached = true;
    for (uint32_t taken = 0, queued = 1; taken < queued; taken++) {
        uint32_t node = queue[taken];
        throng_puzzle_board board = graph_board(boards, node);
        if (solver->kind->is_goal(&board))
            return node;
        bool tried[CELL_COUNT] = {0};
        FOR_EACH_EDGE (edge, boards, node) {
            uint8_t piece = edge->move.from;
            if (tried[piece])
                continue;
            tried[piece] = true;
            run_tree tree;
            grow_tree(boards, node, piece, &tree);
            for (const run_link *link = tree.links; link < tree.links + tree.count; link++) {
                if (arrivals[link->node].reached)
                    continue;
                arrivals[link->node] = (arrival){.source = node, .piece = piece, .reached = true};
                queue[queued++] = link->node;
            }
        }
    }
    return 0;
}

void runs_measure(throng_puzzle_solver *solver)
{
    g_autofree arrival *arrivals = g_new0(arrival, solver->boards.nodes.count);
    move_list *moves = &solver->run_solution;
    uint32_t runs = 0;
    for (uint32_t node = search_runs(solver, arrivals); node; node = arrivals[node].source) {
        run_tree tree;
        grow_tree(&solver->boards, arrivals[node].source, arrivals[node].piece, &tree);
        const run_link *link = tree.links;
        while (link + 1 < tree.links + tree.count && link->node != node)
            link++;
        for (; link->previous >= 0; link = &tree.links[link->previous])
            *ARRAY_PUSH(*moves) = link->move;
        runs++;
    }
    for (uint32_t early = 0; early < moves->count / 2; early++) {
        throng_puzzle_move late = moves->items[moves->count - 1 - early];
        moves->items[moves->count - 1 - early] = moves->items[early];
        moves->items[early] = late;
    }
    solver_set(solver, METRIC_MOVES, runs);
}
