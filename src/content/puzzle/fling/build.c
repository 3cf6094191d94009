/* A board is solvable if some fling leads to a solvable board. Only flings of near balls are tried:
   those of far balls are the same on the turned board, and come from merging with the transpose.

   A fling that leaves the far half alone does the same whatever that half holds, so it adds a whole
   row of the layer below to a row of this one. These go first, and settle most boards. A fling that
   crosses the middle and hits a ball there is tried board by board, on those still unsolved. */
#include "content/puzzle/fling/build.h"

#include "base/parallel.h"

#include <glib.h>

enum {
    MIDDLE = (HALF_ROWS - 1) * BITBOARD_SIDE,
    WORDS_PER_TASK = 1 << 14,
    FAR_WORDS_PER_TASK = 64
};

typedef uint64_t vector __attribute__((vector_size(32), aligned(8), may_alias));

/* What a ball that crosses the middle in one column meets, as a mask over the far halves. */
typedef struct far_column {
    uint64_t *empty;    /* No ball. */
    uint64_t *touching; /* A ball at the very middle, so that it stops in the near half. */
    uint64_t *apart;    /* Balls further on. */
    uint32_t *ranks_after;
} far_column;

/* The work on one matrix. */
typedef struct pass {
    const table_job *job;
    const fling_index *index;
    uint32_t near_balls, far_balls;
    bit_matrix matrix;
    bit_matrix one_less_near, one_less_far; /* In the layer below. */
    uint64_t rows_per_task;
    far_column columns[FLING_COLUMNS];
    bool crossing; /* The second of the two stages. */
} pass;

static uint64_t far_column_bytes(uint64_t row_words)
{
    return row_words * (3 * sizeof(uint64_t) + 64 * sizeof(uint32_t));
}

double fling_scratch_bytes(const fling_index *index, uint32_t balls)
{
    uint64_t widest = half_count(index, MIN(balls - 1, HALF_CELLS / 2));
    return (double)(FLING_COLUMNS * far_column_bytes(bit_matrix_words(widest)));
}

KERNEL_INLINE void describe_far_halves(void *context, G_GNUC_UNUSED uint32_t worker, uint64_t task)
{
    pass *work = context;
    uint64_t first = task * FAR_WORDS_PER_TASK * 64;
    uint64_t end = MIN(first + FAR_WORDS_PER_TASK * 64, half_count(work->index, work->far_balls));
    uint64_t subset = subset_unrank(&work->index->binomials, work->far_balls, first);
    for (uint64_t rank = first; rank < end; rank++) {
        half far = half_from_subset(subset);
        for (uint32_t column = 0; column < FLING_COLUMNS; column++) {
            far_column *meets = &work->columns[column];
            half line = far & column_through(column);
            uint64_t *mask = line >> MIDDLE ? meets->touching : line ? meets->apart : meets->empty;
            mask[rank / 64] |= 1ULL << rank % 64;
            /* The line steps towards the middle, and a ball already there drops out of the half. */
            if (work->crossing)
                meets->ranks_after[rank] =
                    half_rank(work->index, (far ^ line) | (half)(line << BITBOARD_SIDE));
        }
        subset = subset ? subset_next(subset) : 0;
    }
}
KERNEL(describe_far_halves)

/* `mask` may be NULL. */
KERNEL_INLINE void add_row(const pass *work, uint64_t *row, half near_after, const uint64_t *mask)
{
    const uint64_t *after = bit_matrix_row(work->one_less_near, half_rank(work->index, near_after));
    uint64_t words = work->matrix.row_words;
    uint64_t word = 0;
    for (; word + 4 <= words; word += 4) {
        vector bits = *(const vector *)(after + word);
        if (mask)
            bits &= *(const vector *)(mask + word);
        *(vector *)(row + word) |= bits;
    }
    for (; word < words; word++)
        row[word] |= mask ? after[word] & mask[word] : after[word];
}

KERNEL_INLINE void add_near_flings(const pass *work, half near, uint64_t *row)
{
    FOR_EACH_SQUARE (ball, near) {
        half right = near & row_through(ball) & squares_above(ball);
        if (right && lowest_square(right) != ball + 1) {
            half left = (near & row_through(ball)) ^ right;
            add_row(work, row, fling_forwards(near, ball, right, 1), NULL);
            add_row(work, row, fling_backwards(near, lowest_square(right), left, 1), NULL);
        }
        half below = near & column_through(ball) & squares_above(ball);
        if (below && lowest_square(below) != ball + BITBOARD_SIDE) {
            half above = (near & column_through(ball)) ^ below;
            add_row(work, row, fling_backwards(near, lowest_square(below), above, BITBOARD_SIDE),
                    NULL);
            add_row(work, row, fling_forwards(near, ball, below, BITBOARD_SIDE),
                    work->columns[ball % BITBOARD_SIDE].empty);
        }
    }
}

/* Tries one fling on the unsolved boards of `mask`. `after` is the row that it leads to. */
KERNEL_INLINE void try_boards(const pass *work, uint64_t *row, const uint64_t *mask,
                              const uint32_t *ranks_after, const uint64_t *after)
{
    uint64_t words = work->matrix.row_words;
    for (uint64_t word = 0; word < words; word++) {
        uint64_t solved = row[word];
        FOR_EACH_SQUARE (bit, mask[word] & ~solved) {
            uint32_t rank = ranks_after[word * 64 + bit];
            solved |= (after[rank / 64] >> rank % 64 & 1) << bit;
        }
        row[word] = solved;
    }
}

KERNEL_INLINE void add_crossing_flings(const pass *work, half near, uint64_t *row)
{
    FOR_EACH_SQUARE (ball, near & ~(near >> BITBOARD_SIDE)) {
        uint32_t column = ball % BITBOARD_SIDE;
        const far_column *meets = &work->columns[column];
        half below = near & column_through(ball) & squares_above(ball);
        half passed = fling_forwards(near, ball, below, BITBOARD_SIDE);
        try_boards(work, row, meets->apart, meets->ranks_after,
                   bit_matrix_row(work->one_less_near, half_rank(work->index, passed)));
        if (ball >= MIDDLE)
            continue; /* It would be the neighbour of the ball that it hits. */
        half stopped = passed | square_bit(MIDDLE + column);
        try_boards(work, row, meets->touching, meets->ranks_after,
                   bit_matrix_row(work->one_less_far, half_rank(work->index, stopped)));
    }
}

KERNEL_INLINE void fill_rows(void *context, uint32_t worker, uint64_t task)
{
    const pass *work = context;
    uint64_t first = task * work->rows_per_task;
    uint64_t end = MIN(first + work->rows_per_task, work->matrix.rows);
    uint64_t subset = subset_unrank(&work->index->binomials, work->near_balls, first);
    for (uint64_t rank = first; rank < end; rank++, subset = subset_next(subset)) {
        uint64_t *row = bit_matrix_row(work->matrix, rank);
        if (work->crossing)
            add_crossing_flings(work, half_from_subset(subset), row);
        else
            add_near_flings(work, half_from_subset(subset), row);
    }
    /* The crossing stage takes nearly all the time, so it alone moves the progress. */
    if (worker == 0 && work->crossing) {
        const table_layer *layer = &work->job->table->layers[work->near_balls + work->far_balls];
        uint8_t *reached = (uint8_t *)bit_matrix_row(work->matrix, end);
        table_report(work->job, (double)(reached - layer->data) / (double)layer->bytes);
    }
}
KERNEL(fill_rows)

static bool fill_matrix(const table_job *job, uint32_t near_balls, uint32_t far_balls,
                        bool crossing, throng_error *error)
{
    const throng_puzzle_table *table = job->table;
    pass work = {.job = job,
                 .index = table->index,
                 .near_balls = near_balls,
                 .far_balls = far_balls,
                 .matrix = fling_matrix(table, near_balls, far_balls),
                 .one_less_near = fling_matrix(table, near_balls - 1, far_balls),
                 .crossing = crossing};
    if (crossing)
        work.one_less_far = fling_matrix(table, near_balls, far_balls - 1);
    uint64_t words = work.matrix.row_words;
    g_autofree uint8_t *scratch = table_allocate(FLING_COLUMNS * far_column_bytes(words), error);
    if (!scratch)
        return false;
    for (uint32_t column = 0; column < FLING_COLUMNS; column++) {
        uint64_t *masks = (uint64_t *)(scratch + column * far_column_bytes(words));
        work.columns[column] =
            (far_column){masks, masks + words, masks + 2 * words, (uint32_t *)(masks + 3 * words)};
    }
    uint32_t threads = job->options.threads;
    parallel_run(threads, (words - 1) / FAR_WORDS_PER_TASK + 1, describe_far_halves_kernel(),
                 &work);
    work.rows_per_task = WORDS_PER_TASK / (words + 8) + 1;
    parallel_run(threads, (work.matrix.rows - 1) / work.rows_per_task + 1, fill_rows_kernel(),
                 &work);
    return true;
}

/* Returns the number of solvable boards. */
static uint64_t merge_with_turned(const table_job *job, uint32_t balls)
{
    uint64_t solvable = 0;
    for (uint32_t far = 0; far <= balls / 2; far++)
        solvable += bit_matrix_merge_transposes(fling_matrix(job->table, balls - far, far),
                                                fling_matrix(job->table, far, balls - far),
                                                job->options.threads);
    return solvable;
}

static bool fill_layer(table_job *job, uint32_t balls, throng_error *error)
{
    /* Within one half, a fling takes two balls; across the middle, one on each side. */
    for (uint32_t near = 2; near <= balls; near++) {
        if (!fill_matrix(job, near, balls - near, false, error))
            return false;
    }
    merge_with_turned(job, balls);
    for (uint32_t near = 1; near < balls; near++) {
        if (!fill_matrix(job, near, balls - near, true, error))
            return false;
    }
    job->table->layers[balls].census.by_length[balls - 2] = merge_with_turned(job, balls);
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
