/* Lunar Lockout tables: a byte for each entry of the index. */
#include "base/error.h"
#include "content/puzzle/lunar/build.h"
#include "content/puzzle/lunar/index.h"

#include <glib.h>

/* The dense build takes as long as the sparse one does for about this many positions. */
#define DENSE_WORTH_POSITIONS 15e6

static void *create_index(const throng_puzzle_setup *setup, throng_error *error)
{
    if (setup->marked != 1) {
        error_set(error, THRONG_INVALID, "lunar tables hold boards with one X, not %u",
                  setup->marked);
        return NULL;
    }
    lunar_index *index = g_new(lunar_index, 1);
    lunar_index_fill(index, setup->side, lowest_square(cell_bit(setup->target - 1)));
    return index;
}

static double count_positions(const lunar_index *index, uint32_t pins)
{
    return (index->side * index->side - 1) * (double)lunar_index_stride(index, pins - 1);
}

static bool is_worth_dense(const lunar_index *index, uint32_t pins)
{
    return index->side == CUBE_SIDE && count_positions(index, pins) > DENSE_WORTH_POSITIONS;
}

static layer_plan plan(const throng_puzzle_table *table, uint32_t pins)
{
    const lunar_index *index = table->index;
    double entries = index->home_count * (double)lunar_index_stride(index, pins - 1);
    return (layer_plan){.positions = count_positions(index, pins),
                        .bytes = entries,
                        .scratch_bytes = is_worth_dense(index, pins)
                                             ? lunar_dense_scratch_bytes(index)
                                             : lunar_sparse_scratch_bytes(entries)};
}

static bool build(table_job *job, uint32_t pins, throng_error *error)
{
    for (uint32_t later = pins; later <= job->last_pieces; later++) {
        if (!job->table->layers[later].complete && is_worth_dense(job->table->index, later))
            return lunar_build_dense(job, error);
    }
    return lunar_build_sparse(job, pins, error);
}

static int32_t look_up(const throng_puzzle_table *table, const throng_puzzle_board *board)
{
    const lunar_index *index = table->index;
    lunar_board lunar = lunar_unpack(board);
    uint32_t pins = square_count(lunar.pins);
    bool has_one_x = lunar.marked && !(lunar.marked & (lunar.marked - 1));
    if (!has_one_x || lunar.side != index->side || lunar.target != index->target ||
        !table->layers[pins].data)
        return THRONG_PUZZLE_UNKNOWN;
    uint32_t x = lowest_square(lunar.marked);
    uint32_t home = index->home_of[x];
    bitboard helpers = lunar_index_transform(index, lunar.pins ^ lunar.marked, index->way_home[x]);
    uint64_t first_entry = home * lunar_index_stride(index, pins - 1);
    return table_byte_length(table, pins, first_entry + lunar_index_rank(index, home, helpers));
}

static void entry_board(const throng_puzzle_table *table, uint32_t pins, uint64_t entry,
                        rng *random, throng_puzzle_board *board)
{
    const lunar_index *index = table->index;
    uint64_t stride = lunar_index_stride(index, pins - 1);
    bitboard x = square_bit(index->homes[entry / stride].square);
    uint64_t subset = subset_unrank(&index->binomials, pins - 1, entry % stride);
    bitboard helpers = lunar_index_spread(subset, index->area & ~x);
    lunar_pack(
        (lunar_board){
            .pins = helpers | x, .marked = x, .side = index->side, .target = index->target},
        board);

    throng_puzzle_board image = *board;
    lunar_kind.transform(random_below(random, BITBOARD_SYMMETRIES), &image);
    if (lunar_unpack(&image).target == index->target)
        *board = image;
}

const table_method lunar_table_method = {
    .entries_per_byte = 1,
    .create_index = create_index,
    .plan = plan,
    .build = build,
    .look_up = look_up,
    .entry_length = table_byte_length,
    .entry_board = entry_board,
};
