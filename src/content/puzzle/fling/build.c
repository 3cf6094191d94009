/* A board is solvable if some fling leads to a solvable board. Only flings of near balls are tried:
   those of far balls are the same on the turned board, and come from merging with the transpose.

   A fling that leaves the far half alone does the same whatever that half holds, so it adds a whole
   row of the layer below to a row of this one. A fling that crosses the middle changes the far half
   too, but in the same way for every near half. So for each column of the board, the layer below
   is first copied with its matrix columns reordered by that change. Those flings then add whole
   rows as well. */
#include "content/puzzle/fling/build.h"

#include "base/parallel.h"

#include <glib.h>

enum {
    MIDDLE = (HALF_ROWS - 1) * BITBOARD_SIDE,
    WORDS_PER_TASK = 1 << 14,
    FAR_WORDS_PER_TASK = 64,
    MOST_BALLS_OF_SMALL_LAYER = 6,
};

typedef uint64_t vector __attribute__((vector_size(32), aligned(8), may_alias));

/* What a ball that crosses the middle in one column meets, as a mask over the far halves. */
typedef struct far_column {
    uint64_t *empty;    /* No ball. */
    uint64_t *touching; /* A ball at the very middle, so that it stops in the near half. */
    uint64_t *apart;    /* Balls further on. */
    uint64_t *any;      /* Either of those two. */
} far_column;

enum { MASKS_PER_COLUMN = 4 };

/* The work on one matrix. */
typedef struct pass {
    const table_job *job;
    const fling_index *index;
    uint32_t threads;
    uint32_t near_balls, far_balls;
    bit_matrix matrix;
    bit_matrix one_less_near; /* In the layer below. */
    uint64_t rows_per_task;
    far_column columns[FLING_COLUMNS];

    /* For the flings that cross the middle in one column: */
    uint32_t column;
    uint32_t *far_after;   /* The rank that each far half gets. */
    uint32_t *near_passed; /* For a near half with a ball at the middle, its rank without that. */
    bit_matrix crossed;    /* Solvable after the crossing: by the near half without that ball. */
} pass;

static uint64_t count_scratch_words(const fling_index *index, uint32_t near_balls,
                                    uint32_t far_balls)
{
    uint64_t row_words = bit_matrix_words(half_count(index, far_balls));
    uint64_t masks = (uint64_t)FLING_COLUMNS * MASKS_PER_COLUMN * row_words;
    if (far_balls == 0)
        return masks;
    uint64_t ranks = half_count(index, far_balls) + half_count(index, near_balls);
    return masks + half_count(index, near_balls - 1) * row_words + (ranks + 1) / 2;
}

double fling_scratch_bytes(const fling_index *index, uint32_t balls)
{
    uint64_t most = 0;
    for (uint32_t near = 1; near <= balls; near++)
        most = MAX(most, count_scratch_words(index, near, balls - near));
    return (double)most * sizeof(uint64_t);
}

static void share_out_scratch(pass *work, uint64_t *scratch)
{
    uint64_t words = work->matrix.row_words;
    for (uint32_t column = 0; column < FLING_COLUMNS; column++) {
        work->columns[column] = (far_column){.empty = scratch,
                                             .touching = scratch + words,
                                             .apart = scratch + 2 * words,
                                             .any = scratch + 3 * words};
        scratch += MASKS_PER_COLUMN * words;
    }
    if (work->far_balls == 0)
        return;
    work->crossed = work->one_less_near;
    work->crossed.words = scratch;
    work->far_after = (uint32_t *)(scratch + work->crossed.rows * words);
    work->near_passed = work->far_after + half_count(work->index, work->far_balls);
}

static uint64_t count_far_tasks(const pass *work)
{
    return (work->matrix.row_words - 1) / FAR_WORDS_PER_TASK + 1;
}

/* The far halves of one word of a row. Returns how many there are. */
KERNEL_INLINE uint32_t list_far_halves(const pass *work, uint64_t word, uint64_t *subset,
                                       half *halves)
{
    uint32_t count = MIN(64, half_count(work->index, work->far_balls) - word * 64);
    for (uint32_t bit = 0; bit < count; bit++) {
        halves[bit] = half_from_subset(*subset);
        *subset = *subset ? subset_next(*subset) : 0;
    }
    return count;
}

KERNEL_INLINE void mask_far_halves(void *context, G_GNUC_UNUSED uint32_t worker, uint64_t task)
{
    pass *work = context;
    uint64_t first = task * FAR_WORDS_PER_TASK;
    uint64_t subset = subset_unrank(&work->index->binomials, work->far_balls, first * 64);
    for (uint64_t word = first; word < MIN(first + FAR_WORDS_PER_TASK, work->matrix.row_words);
         word++) {
        half halves[64];
        uint32_t count = list_far_halves(work, word, &subset, halves);
        for (uint32_t column = 0; column < FLING_COLUMNS; column++) {
            uint64_t any = 0;
            uint64_t touching = 0;
            for (uint32_t bit = 0; bit < count; bit++) {
                any |= (uint64_t)((halves[bit] & column_through(column)) != 0) << bit;
                touching |= (uint64_t)(halves[bit] >> (MIDDLE + column) & 1) << bit;
            }
            far_column *meets = &work->columns[column];
            meets->any[word] = any;
            meets->touching[word] = touching;
            meets->apart[word] = any & ~touching;
            meets->empty[word] = ~any;
        }
    }
}
KERNEL(mask_far_halves)

KERNEL_INLINE void rank_far_halves(void *context, G_GNUC_UNUSED uint32_t worker, uint64_t task)
{
    pass *work = context;
    uint64_t first = task * FAR_WORDS_PER_TASK;
    uint64_t subset = subset_unrank(&work->index->binomials, work->far_balls, first * 64);
    for (uint64_t word = first; word < MIN(first + FAR_WORDS_PER_TASK, work->matrix.row_words);
         word++) {
        half halves[64];
        list_far_halves(work, word, &subset, halves);
        FOR_EACH_SQUARE (bit, work->columns[work->column].any[word]) {
            /* The line steps towards the middle, and a ball already there drops out of the half. */
            half line = halves[bit] & column_through(work->column);
            half after = (halves[bit] ^ line) | (half)(line << BITBOARD_SIDE);
            work->far_after[word * 64 + bit] = half_rank(work->index, after);
        }
    }
}
KERNEL(rank_far_halves)

/* The row being filled. Passed by value, so that a constant width reaches the innermost loop. */
typedef struct open_row {
    uint64_t *words;
    uint64_t width;
    const fling_index *index;
    const uint64_t *source; /* The matrix that its flings lead to, which is as wide. */
} open_row;

/* `mask` may be NULL. */
KERNEL_INLINE void add_row(open_row row, half near_after, const uint64_t *mask)
{
    const uint64_t *after = row.source + half_rank(row.index, near_after) * row.width;
    uint64_t word = 0;
    for (; word + 4 <= row.width; word += 4) {
        vector bits = *(const vector *)(after + word);
        if (mask)
            bits &= *(const vector *)(mask + word);
        *(vector *)(row.words + word) |= bits;
    }
    for (; word < row.width; word++)
        row.words[word] |= mask ? after[word] & mask[word] : after[word];
}

KERNEL_INLINE void add_near_flings(const pass *work, half near, open_row row)
{
    /* The balls with another further along their line, but not in the very next cell. */
    half in_rows = (near >> 2 & 0x3f3f3f3f) | (near >> 3 & 0x1f1f1f1f);
    in_rows |= (in_rows >> 2 & 0x3f3f3f3f) | (in_rows >> 3 & 0x1f1f1f1f);
    half in_columns = near >> 2 * BITBOARD_SIDE | near >> 3 * BITBOARD_SIDE;
    FOR_EACH_SQUARE (ball, near & in_rows & ~(near >> 1)) {
        half right = near & row_through(ball) & squares_above(ball);
        half left = (near & row_through(ball)) ^ right;
        add_row(row, fling_forwards(near, ball, right, 1), NULL);
        add_row(row, fling_backwards(near, lowest_square(right), left, 1), NULL);
    }
    FOR_EACH_SQUARE (ball, near & in_columns & ~(near >> BITBOARD_SIDE)) {
        half below = near & column_through(ball) & squares_above(ball);
        half above = (near & column_through(ball)) ^ below;
        add_row(row, fling_backwards(near, lowest_square(below), above, BITBOARD_SIDE), NULL);
        add_row(row, fling_forwards(near, ball, below, BITBOARD_SIDE),
                work->columns[ball % BITBOARD_SIDE].empty);
    }
}

KERNEL_INLINE void add_crossing_flings(const pass *work, half near, open_row row)
{
    const far_column *meets = &work->columns[work->column];
    half line = near & column_through(work->column);
    FOR_EACH_SQUARE (ball, line & ~(line >> BITBOARD_SIDE)) {
        half passed = fling_forwards(near, ball, line & squares_above(ball), BITBOARD_SIDE);
        /* A ball at the middle cannot be flung at its neighbour across it. */
        add_row(row, passed, ball >= MIDDLE ? meets->apart : meets->any);
    }
}

KERNEL_INLINE void fill_rows_of_width(const pass *work, uint64_t task, bool crossing,
                                      uint64_t width)
{
    uint64_t first = task * work->rows_per_task;
    uint64_t end = MIN(first + work->rows_per_task, work->matrix.rows);
    uint64_t subset = subset_unrank(&work->index->binomials, work->near_balls, first);
    open_row row = {.words = bit_matrix_row(work->matrix, first),
                    .width = width,
                    .index = work->index,
                    .source = crossing ? work->crossed.words : work->one_less_near.words};
    for (uint64_t rank = first; rank < end; rank++) {
        if (crossing)
            add_crossing_flings(work, half_from_subset(subset), row);
        else
            add_near_flings(work, half_from_subset(subset), row);
        subset = subset_next(subset);
        row.words += width;
    }
}

/* Most rows are one word wide, although they hold few of the boards. They get their own code. */
KERNEL_INLINE void fill_rows(const pass *work, uint64_t task, bool crossing)
{
    if (work->matrix.row_words == 1)
        fill_rows_of_width(work, task, crossing, 1);
    else
        fill_rows_of_width(work, task, crossing, work->matrix.row_words);
}

KERNEL_INLINE void fill_near(void *context, G_GNUC_UNUSED uint32_t worker, uint64_t task)
{
    fill_rows(context, task, false);
}
KERNEL(fill_near)

KERNEL_INLINE void fill_crossing(void *context, G_GNUC_UNUSED uint32_t worker, uint64_t task)
{
    fill_rows(context, task, true);
}
KERNEL(fill_crossing)

static uint64_t count_row_tasks(const pass *work)
{
    return (work->matrix.rows - 1) / work->rows_per_task + 1;
}

/* Halves with the same middle row have successive ranks, in the order of their other rows. */
static void rank_passed_halves(const pass *work)
{
    const fling_index *index = work->index;
    uint32_t ball = 1U << work->column;
    for (uint32_t middle = 0; middle < ROW_PATTERNS; middle++) {
        uint32_t others = work->near_balls - square_count(middle);
        if (others > HALF_CELLS - FLING_COLUMNS)
            continue;
        half lowest = middle << MIDDLE | half_from_subset(squares_below(others));
        uint32_t *passed = work->near_passed + half_rank(index, lowest);
        uint32_t first = half_rank(index, lowest & ~(ball << MIDDLE));
        uint64_t count = index->binomials.choose[others][HALF_CELLS - FLING_COLUMNS];
        for (uint32_t at = 0; at < count; at++)
            passed[at] = middle & ball ? first + at : BIT_MATRIX_NO_ROW;
    }
}

static void cross_in_column(pass *work)
{
    const throng_puzzle_table *table = work->job->table;
    const far_column *meets = &work->columns[work->column];
    parallel_run(work->threads, count_far_tasks(work), rank_far_halves_kernel(), work);
    rank_passed_halves(work);
    /* The flung ball goes on into the far half, */
    bit_gather apart = {.into = work->crossed,
                        .mask = meets->apart,
                        .transposed = fling_matrix(table, work->far_balls, work->near_balls - 1),
                        .source_rows = work->far_after,
                        .source_columns = work->crossed.rows};
    bit_matrix_gather(&apart, work->threads);
    /* or it stops at the middle of the near one. */
    bit_gather touching = {.into = work->crossed,
                           .mask = meets->touching,
                           .transposed = fling_matrix(table, work->far_balls - 1, work->near_balls),
                           .source_rows = work->far_after,
                           .source_columns = work->matrix.rows,
                           .into_rows = work->near_passed};
    bit_matrix_gather(&touching, work->threads);
    parallel_run(work->threads, count_row_tasks(work), fill_crossing_kernel(), work);
}

static void fill_matrix(const table_job *job, uint32_t near_balls, uint32_t far_balls,
                        uint64_t *scratch, uint32_t threads)
{
    pass work = {.job = job,
                 .index = job->table->index,
                 .threads = threads,
                 .near_balls = near_balls,
                 .far_balls = far_balls,
                 .matrix = fling_matrix(job->table, near_balls, far_balls),
                 .one_less_near = fling_matrix(job->table, near_balls - 1, far_balls)};
    work.rows_per_task = WORDS_PER_TASK / (work.matrix.row_words + 8) + 1;
    share_out_scratch(&work, scratch);
    parallel_run(threads, count_far_tasks(&work), mask_far_halves_kernel(), &work);
    parallel_run(threads, count_row_tasks(&work), fill_near_kernel(), &work);
    for (work.column = 0; far_balls > 0 && work.column < FLING_COLUMNS; work.column++)
        cross_in_column(&work);
}

/* The work on one layer. A small one gives each thread whole matrices, since their steps are too
   short to share. A large one shares each step, and so needs scratch for only one matrix. */
typedef struct layer_work {
    const table_job *job;
    uint32_t balls;
    uint32_t threads_per_matrix;
    uint64_t *scratch;
    uint64_t scratch_words; /* For each worker. */
    _Atomic uint64_t solvable;
} layer_work;

/* The narrowest matrices go first, since they take the longest in a small layer. */
static void fill_one_matrix(void *context, uint32_t worker, uint64_t task)
{
    const layer_work *work = context;
    uint32_t near = task % 2 ? task / 2 + 1 : work->balls - task / 2;
    fill_matrix(work->job, near, work->balls - near, work->scratch + worker * work->scratch_words,
                work->threads_per_matrix);
    /* Merging takes the last fifth of the time. */
    if (worker == 0)
        table_report(work->job, 0.8 * (double)(task + 1) / work->balls);
}

static void merge_with_turned(void *context, G_GNUC_UNUSED uint32_t worker, uint64_t far)
{
    layer_work *work = context;
    const throng_puzzle_table *table = work->job->table;
    work->solvable += bit_matrix_merge_transposes(fling_matrix(table, work->balls - far, far),
                                                  fling_matrix(table, far, work->balls - far),
                                                  work->threads_per_matrix);
}

static bool fill_layer(table_job *job, uint32_t balls, throng_error *error)
{
    bool is_small = balls <= MOST_BALLS_OF_SMALL_LAYER;
    uint32_t matrices_at_once = is_small ? MIN(job->options.threads, balls) : 1;
    uint64_t scratch_bytes = (uint64_t)fling_scratch_bytes(job->table->index, balls);
    g_autofree uint64_t *scratch = table_allocate(matrices_at_once * scratch_bytes, error);
    if (!scratch)
        return false;
    layer_work work = {.job = job,
                       .balls = balls,
                       .threads_per_matrix = is_small ? 1 : job->options.threads,
                       .scratch = scratch,
                       .scratch_words = scratch_bytes / sizeof *scratch};
    parallel_run(matrices_at_once, balls, fill_one_matrix, &work);
    parallel_run(matrices_at_once, balls / 2 + 1, merge_with_turned, &work);
    job->table->layers[balls].census.by_length[balls - 2] = work.solvable;
    return true;
}

bool fling_build(table_job *job, uint32_t balls, throng_error *error)
{
    if (!table_allocate_layer(job, balls, error))
        return false;
    if (balls > 2)
        return fill_layer(job, balls, error);

    /* The layer of one ball is all solved, and no part of the table: lend one for this call. */
    uint64_t all_solved[1 + HALF_CELLS] = {squares_below(HALF_CELLS)};
    for (uint32_t near = 0; near < HALF_CELLS; near++)
        all_solved[1 + near] = 1;
    job->table->layers[1].data = (uint8_t *)all_solved;
    bool filled = fill_layer(job, balls, error);
    job->table->layers[1].data = NULL;
    return filled;
}
