/* Putting a report together, the cheapest and most needed parts first: a limit cuts off the rest.
 */
#include "content/puzzle/solver.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/options.h"
#include "content/puzzle/kind.h"
#include "content/puzzle/table.h"

#include <glib.h>
#include <math.h>

enum { DEFAULT_TIME_LIMIT_MS = 10000, DEFAULT_MEMORY_LIMIT_MB = 1024 };

throng_puzzle_solver *throng_puzzle_solver_create(const throng_puzzle_kind *kind,
                                                  const throng_puzzle_solver_options *options,
                                                  throng_error *error)
{
    throng_puzzle_solver_options own;
    formula weights;
    if (!kind_check(kind, error) || !options_copy(&own, sizeof own, options, error) ||
        !formula_read_weights(kind, own.weights, &weights, error))
        return NULL;
    if (own.table && own.table->kind != kind) {
        error_set(error, THRONG_INVALID, "the table is for %s, not for %s", own.table->kind->name,
                  kind->name);
        return NULL;
    }
    throng_puzzle_solver *solver = g_new0(throng_puzzle_solver, 1);
    solver->kind = kind;
    solver->table = own.table;
    solver->weights = weights;
    solver->time_limit_us =
        (own.time_limit_ms ? own.time_limit_ms : DEFAULT_TIME_LIMIT_MS) * 1000ULL;
    solver->memory_limit_bytes =
        (own.memory_limit_mb ? own.memory_limit_mb : DEFAULT_MEMORY_LIMIT_MB) * 1000000ULL;
    solver->latest_deadline_us = UINT64_MAX;
    solver->metrics = metrics_of(kind);
    return solver;
}

void throng_puzzle_solver_destroy(throng_puzzle_solver *solver)
{
    if (!solver)
        return;
    graph_free(&solver->boards);
    free(solver->stack.items);
    free(solver->ways.items);
    free(solver->solution.items);
    free(solver->run_solution.items);
    g_free(solver);
}

void solver_begin(throng_puzzle_solver *solver)
{
    uint64_t now_us = clock_monotonic_us();
    solver->deadline_us = MIN(now_us + solver->time_limit_us, solver->latest_deadline_us);
    solver->out_of_time = now_us > solver->deadline_us;
    solver->solution.count = 0;
    solver->run_solution.count = 0;
    for (metric_id metric = 0; metric < solver->metrics.count; metric++)
        solver_set(solver, metric, NAN);
}

static void measure_board(throng_puzzle_solver *solver, const throng_puzzle_board *board)
{
    solver_set(solver, METRIC_CHOICES, solver->kind->moves(board, solver->steps));
    double values[THRONG_PUZZLE_MAX_OWN_METRICS] = {0};
    if (solver->kind->measure)
        solver->kind->measure(board, values);
    for (metric_id metric = METRIC_OWN; metric < solver->metrics.count; metric++)
        solver_set(solver, metric, values[metric - METRIC_OWN]);
}

/* A piece is spare if the puzzle is just as long without it. */
static void measure_edits(throng_puzzle_solver *solver)
{
    throng_puzzle_report *report = &solver->report;
    uint32_t spare = 0;
    bool is_known = report->length >= 0;
    for (uint32_t cell = 0; cell < G_N_ELEMENTS(solver->edits); cell++) {
        throng_puzzle_board edited = report->board;
        int32_t change = solver->kind->toggle(cell, &edited);
        if (change == 0)
            continue;
        int32_t length = search_length(solver, &edited, UINT32_MAX, UINT32_MAX);
        solver->edits[report->edit_count++] =
            (throng_puzzle_edit){.cell = cell, .adds = change > 0, .length = length};
        if (change < 0) {
            spare += length == report->length;
            is_known &= length != THRONG_PUZZLE_UNKNOWN;
        }
    }
    if (is_known) {
        solver_set(solver, METRIC_SPARE_PIECES, spare);
        solver_set(solver, METRIC_ALL_NEEDED, spare == 0);
    }
}

const throng_puzzle_report *throng_puzzle_solve(throng_puzzle_solver *solver,
                                                const throng_puzzle_board *board, uint32_t extras)
{
    throng_puzzle_report *report = &solver->report;
    extras |= solver->weights.extras;
    *report = (throng_puzzle_report){.board = *board, .extras = extras};
    board = &report->board;
    solver_begin(solver);
    measure_board(solver, board);

    report->length = search_solutions(solver, board);
    if (report->length >= 0)
        solution_measure(solver, report->length);
    if (report->length == THRONG_PUZZLE_UNSOLVABLE)
        solver_set(solver, METRIC_ALTERNATIVES, 0);
    if (extras & THRONG_PUZZLE_SPACE && report->length != THRONG_PUZZLE_UNKNOWN &&
        search_everything(solver, board)) {
        space_measure(solver);
        if (solver->kind->counts_runs && report->length >= 0)
            runs_measure(solver);
    }
    if (extras & THRONG_PUZZLE_EDITS && solver->kind->toggle &&
        report->length != THRONG_PUZZLE_UNKNOWN)
        measure_edits(solver);
    if (report->length >= 0)
        solver_set(solver, METRIC_DIFFICULTY,
                   formula_weigh(&solver->weights, solver->metrics.items));

    report->solution = solver->solution.items;
    report->metrics = solver->metrics.items;
    report->metric_count = solver->metrics.count;
    report->first_moves = solver->first_moves;
    report->edits = solver->edits;
    report->run_solution = solver->run_solution.items;
    report->run_solution_length = solver->run_solution.count;
    return report;
}

int32_t throng_puzzle_hint(throng_puzzle_solver *solver, const throng_puzzle_board *board,
                           throng_puzzle_move *move)
{
    solver_begin(solver);
    int32_t length = search_solutions(solver, board);
    if (length > 0) {
        solution_measure(solver, length);
        *move = solver->solution.items[0];
    }
    return length;
}
