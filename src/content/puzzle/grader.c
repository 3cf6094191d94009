#include "content/puzzle/grader.h"

#include "base/clock.h"
#include "base/error.h"
#include "content/puzzle/kind.h"

/* Batches start small, for the first puzzles to come soon, and grow, to keep the threads busy. */
enum { FIRST_BATCH = 16, LARGEST_BATCH = 512, MAX_OFFERED = 1 << 27 };

bool grader_open(grader *grading, const throng_puzzle_kind *kind,
                 const throng_puzzle_generate_options *options, throng_error *error)
{
    *grading = (grader){.kind = kind,
                        .options = *options,
                        .deadline_us = clock_monotonic_us() + options->time_limit_ms * 1000ULL,
                        .batch_size = FIRST_BATCH};
    if (!formula_read_filter(kind, options->filter, &grading->filter, error))
        return error_prefix(error, "filter");
    throng_puzzle_solver_options solving = {.size = sizeof solving,
                                            .time_limit_ms = options->time_limit_ms,
                                            .table = options->table,
                                            .weights = options->weights};
    for (uint32_t worker = 0; worker < options->threads; worker++) {
        grading->solvers[worker] = throng_puzzle_solver_create(kind, &solving, error);
        if (!grading->solvers[worker])
            return false;
        grading->solvers[worker]->latest_deadline_us = grading->deadline_us;
    }
    return true;
}

void grader_close(grader *grading)
{
    for (uint32_t worker = 0; worker < grading->options.threads; worker++) {
        if (grading->solvers[worker] && grading->options.explored)
            *grading->options.explored += grading->solvers[worker]->explored;
        throng_puzzle_solver_destroy(grading->solvers[worker]);
    }
    graph_free(&grading->offered);
    free(grading->waiting.items);
    free(grading->in_grading.items);
    free(grading->graded.items);
}

void grader_use_table(grader *grading, const throng_puzzle_table *table)
{
    for (uint32_t worker = 0; worker < grading->options.threads; worker++)
        grading->solvers[worker]->table = table;
}

static void *append(char **end, const void *items, size_t bytes)
{
    void *copy = *end;
    if (bytes > 0)
        *end = mempcpy(*end, items, bytes);
    return copy;
}

/* In one block, for g_free. The arrays go in order of falling alignment. */
static throng_puzzle_report *copy_report(const throng_puzzle_report *report)
{
    size_t metrics = report->metric_count * sizeof *report->metrics;
    size_t first_moves = report->first_move_count * sizeof *report->first_moves;
    size_t edits = report->edit_count * sizeof *report->edits;
    size_t solution = report->length * sizeof *report->solution;
    size_t runs = report->run_solution_length * sizeof *report->run_solution;
    throng_puzzle_report *copy =
        g_malloc(sizeof *copy + metrics + first_moves + edits + solution + runs);
    *copy = *report;
    char *end = (char *)(copy + 1);
    copy->metrics = append(&end, report->metrics, metrics);
    copy->first_moves = append(&end, report->first_moves, first_moves);
    copy->edits = append(&end, report->edits, edits);
    copy->solution = append(&end, report->solution, solution);
    copy->run_solution = append(&end, report->run_solution, runs);
    return copy;
}

static void grade(void *context, uint32_t worker, uint64_t task)
{
    grader *grading = context;
    throng_puzzle_solver *solver = grading->solvers[worker];
    candidate *puzzle = &grading->in_grading.items[task];
    uint32_t extras = grading->options.extras | grading->filter.extras | solver->weights.extras;
    /* The cheap metrics go first, since a filter often rejects on those alone. */
    uint32_t first_extras = grading->filter.count > 0 ? solver->weights.extras : extras;
    const throng_puzzle_report *report = throng_puzzle_solve(solver, &puzzle->board, first_extras);
    bool passes = formula_passes(&grading->filter, report);
    if (passes && extras != first_extras) {
        report = throng_puzzle_solve(solver, &puzzle->board, extras);
        passes = formula_passes(&grading->filter, report);
    }
    if (solver->out_of_time)
        puzzle->is_late = true;
    else if (passes && report->length > 0)
        puzzle->report = copy_report(report);
}

static void hand_over(grader *grading)
{
    for (uint32_t index = 0; index < grading->graded.count; index++) {
        candidate *puzzle = &grading->graded.items[index];
        /* Nothing after the first late puzzle is handed over, so a run with a longer time limit
           gives the same puzzles first. */
        grading->timed_out |= puzzle->is_late;
        if (puzzle->report && grader_wants_more(grading)) {
            grading->accepted++;
            grading->options.found(grading->options.context, puzzle->report);
        }
        g_free(puzzle->report);
    }
    grading->graded.count = 0;
}

/* Counting the batch that is graded but not yet handed over. */
static bool has_enough(const grader *grading)
{
    uint32_t passed = grading->accepted;
    for (uint32_t index = 0; index < grading->graded.count; index++)
        passed += grading->graded.items[index].report != NULL;
    return passed >= grading->options.count || grading->timed_out;
}

/* Moves each batch one stage on. */
static void advance(grader *grading)
{
    parallel_finish(&grading->graders);
    candidate_list empty = grading->graded;
    grading->graded = grading->in_grading;
    grading->in_grading = grading->waiting;
    grading->waiting = empty;
    if (has_enough(grading))
        grading->in_grading.count = 0;
    parallel_start(&grading->graders, grading->options.threads, grading->in_grading.count, grade,
                   grading);
    hand_over(grading);
    grading->batch_size = MIN(grading->batch_size * 2, LARGEST_BATCH);
}

static bool is_over_limits(const grader *grading)
{
    return clock_monotonic_us() > grading->deadline_us ||
           grading->offered.nodes.count > MAX_OFFERED;
}

void grader_flush(grader *grading)
{
    advance(grading);
    advance(grading);
    grading->timed_out |= is_over_limits(grading);
}

static bool is_new(grader *grading, const throng_puzzle_board *board)
{
    uint32_t symmetry = kind_canonical_symmetry(grading->kind, *board);
    throng_puzzle_board canonical = kind_image(grading->kind, *board, symmetry);
    uint32_t count = grading->offered.nodes.count;
    if (count > 0)
        return graph_add(&grading->offered, &canonical, 0) == count;
    graph_start(&grading->offered, grading->kind->word_count, &canonical);
    return true;
}

void grader_offer(grader *grading, const throng_puzzle_board *board)
{
    if (!is_new(grading, board))
        return;
    *ARRAY_PUSH(grading->waiting) = (candidate){.board = *board};
    /* With no filter, every candidate passes: grade no more than are wanted. */
    uint32_t coming = grading->accepted + grading->in_grading.count + grading->waiting.count;
    bool is_last = !grading->filter.count && coming >= grading->options.count;
    if (!is_last && grading->waiting.count < grading->batch_size)
        return;
    if (is_last || is_over_limits(grading))
        grader_flush(grading);
    else
        advance(grading);
}
