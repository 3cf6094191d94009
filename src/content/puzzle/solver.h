/* The solver's state, and the stages of its report. */
#pragma once

#include "content/puzzle/graph.h"
#include "content/puzzle/metrics.h"

typedef ARRAY(throng_puzzle_move) move_list;

struct throng_puzzle_solver {
    const throng_puzzle_kind *kind;
    const throng_puzzle_table *table;
    formula weights;
    uint64_t time_limit_us, memory_limit_bytes;
    uint64_t latest_deadline_us; /* No call runs past this, whatever its own limit. */

    uint64_t explored; /* Boards whose moves it has listed, in all calls. */

    /* The call in hand */
    uint64_t deadline_us;
    bool out_of_time;
    uint32_t unchecked_steps; /* Since the clock was read. */
    graph boards;
    ARRAY(uint32_t) stack;
    ARRAY(double) ways;
    throng_puzzle_step steps[THRONG_PUZZLE_MAX_MOVES];

    /* Its report */
    throng_puzzle_report report;
    metric_list metrics;
    move_list solution, run_solution;
    throng_puzzle_first_move first_moves[THRONG_PUZZLE_MAX_MOVES];
    throng_puzzle_edit edits[THRONG_PUZZLE_MAX_SIDE * THRONG_PUZZLE_MAX_SIDE];
};

static inline void solver_set(throng_puzzle_solver *solver, metric_id metric, double value)
{
    solver->metrics.items[metric].value = value;
}

/* Starts the clock of one call. */
void solver_begin(throng_puzzle_solver *solver);

/* search.c */

/* Fills the graph with every shortest solution, and perhaps more. Returns the board's length.
   If it is solvable, the first node that is not expanded is solved. */
int32_t search_solutions(throng_puzzle_solver *solver, const throng_puzzle_board *board);

/* After search_solutions, fills the graph with every reachable board. False at a limit. */
bool search_everything(throng_puzzle_solver *solver, const throng_puzzle_board *board);

/* The length alone, which is quicker. It is unknown if over `max_length`, or if finding it takes
   more than `max_boards`. */
int32_t search_length(throng_puzzle_solver *solver, const throng_puzzle_board *board,
                      uint32_t max_length, uint32_t max_boards);

/* solution.c: needs the graph of search_solutions. */
void solution_measure(throng_puzzle_solver *solver, uint32_t length);

/* space.c and runs.c: need the graph of search_everything. */
void space_measure(throng_puzzle_solver *solver);
void runs_measure(throng_puzzle_solver *solver);
