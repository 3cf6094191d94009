/* The second half of generating: drop repeats, grade on all threads, filter, hand over in order.
   While the other threads grade one batch, the calling one hands over the last and draws the next.
 */
#pragma once

#include "base/parallel.h"
#include "content/puzzle/solver.h"

#include <glib.h>

typedef struct candidate {
    throng_puzzle_board board;
    throng_puzzle_report *report; /* NULL if it failed the filter. */
    bool is_late;                 /* The deadline cut its grading short. */
} candidate;

typedef ARRAY(candidate) candidate_list;

typedef struct grader {
    const throng_puzzle_kind *kind;
    throng_puzzle_generate_options options;
    formula filter;
    uint64_t deadline_us;
    throng_puzzle_solver *solvers[PARALLEL_MAX_THREADS];
    graph offered; /* Canonical boards, used as a set. */
    candidate_list waiting, in_grading, graded;
    parallel_loop graders;
    uint32_t batch_size;
    uint32_t accepted;
    bool timed_out;
} grader;

/* `options` must have their defaults filled in. Call grader_close either way. */
bool grader_open(grader *grading, const throng_puzzle_kind *kind,
                 const throng_puzzle_generate_options *options, throng_error *error);
void grader_close(grader *grading);

/* Call only with no board waiting. `table` may be NULL. */
void grader_use_table(grader *grading, const throng_puzzle_table *table);

/* The board may wait until the next grader_flush. */
void grader_offer(grader *grading, const throng_puzzle_board *board);
void grader_flush(grader *grading);

static inline bool grader_wants_more(const grader *grading)
{
    return grading->accepted < grading->options.count && !grading->timed_out;
}
