/* Fling! tables, Sturtevant's endgame database: one bit a board, set if it is solvable. */
#include "content/puzzle/fling/build.h"

#include <glib.h>

static void *create_index(G_GNUC_UNUSED const throng_puzzle_setup *setup,
                          G_GNUC_UNUSED throng_error *error)
{
    fling_index *index = g_new0(fling_index, 1);
    fling_index_fill(index);
    return index;
}

static layer_plan plan(const throng_puzzle_table *table, uint32_t balls)
{
    const fling_index *index = table->index;
    return (layer_plan){.positions = (double)index->binomials.choose[balls][FLING_CELLS],
                        .bytes = (double)index->offsets[balls][balls + 1] * sizeof(uint64_t),
                        .scratch_bytes = fling_scratch_bytes(index, balls)};
}

static int32_t entry_length(const throng_puzzle_table *table, uint32_t balls, uint64_t entry)
{
    bool solvable = table->layers[balls].data[entry / 8] >> entry % 8 & 1;
    return solvable ? (int32_t)balls - 1 : THRONG_PUZZLE_UNSOLVABLE;
}

static int32_t look_up(const throng_puzzle_table *table, const throng_puzzle_board *board)
{
    const fling_index *index = table->index;
    uint32_t balls = square_count(board->words[0]);
    if (!table->layers[balls].data)
        return THRONG_PUZZLE_UNKNOWN;
    half near = (half)board->words[0];
    half far = (half)bitboard_flip_rows(board->words[0], FLING_ROWS);
    uint64_t row_words = bit_matrix_words(half_count(index, square_count(far)));
    uint64_t row = index->offsets[balls][square_count(near)] + half_rank(index, near) * row_words;
    return entry_length(table, balls, row * 64 + half_rank(index, far));
}

static void entry_board(const throng_puzzle_table *table, uint32_t balls, uint64_t entry,
                        G_GNUC_UNUSED rng *random, throng_puzzle_board *board)
{
    const fling_index *index = table->index;
    uint32_t near_balls = 0;
    while (index->offsets[balls][near_balls + 1] * 64 <= entry)
        near_balls++;
    uint32_t far_balls = balls - near_balls;
    uint64_t place = entry - index->offsets[balls][near_balls] * 64;
    uint64_t row_bits = bit_matrix_words(half_count(index, far_balls)) * 64;
    half near = half_from_subset(subset_unrank(&index->binomials, near_balls, place / row_bits));
    half far = half_from_subset(subset_unrank(&index->binomials, far_balls, place % row_bits));
    board->words[0] = near | bitboard_flip_rows(far, FLING_ROWS);
}

const table_method fling_table_method = {
    .stacked = true,
    .needs_data = true,
    .entries_per_byte = 8,
    .create_index = create_index,
    .plan = plan,
    .build = fling_build,
    .look_up = look_up,
    .entry_length = entry_length,
    .entry_board = entry_board,
};
