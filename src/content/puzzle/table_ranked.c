/* Tables for any kind that ranks its boards: a byte for each rank, filled one length at a time. */
#include "base/error.h"
#include "base/parallel.h"
#include "content/puzzle/table.h"

#include <glib.h>
#include <stdatomic.h>

enum { RANKS_PER_TASK = 1 << 12 };

typedef struct ranked_build {
    const throng_puzzle_kind *kind;
    throng_puzzle_setup setup;
    _Atomic uint8_t *entries;
    uint64_t count;
    uint8_t entry; /* For the boards of the length in hand. */
    _Atomic uint64_t found;
} ranked_build;

static throng_puzzle_setup setup_with(const throng_puzzle_table *table, uint32_t pieces)
{
    throng_puzzle_setup setup = table->setup;
    setup.pieces = pieces;
    return setup;
}

static layer_plan plan(const throng_puzzle_table *table, uint32_t pieces)
{
    throng_puzzle_setup setup = setup_with(table, pieces);
    double count = (double)table->kind->rank_count(&setup);
    return (layer_plan){.positions = count, .bytes = count};
}

/* Returns 1 if the board is new. */
static uint32_t claim(ranked_build *build, uint64_t rank)
{
    uint8_t unsolved = 0;
    return rank < build->count &&
           atomic_compare_exchange_strong(&build->entries[rank], &unsolved, build->entry);
}

static uint32_t visit(ranked_build *build, uint64_t rank)
{
    const throng_puzzle_kind *kind = build->kind;
    bool backwards = kind->reverse_moves && build->entry > 1;
    uint8_t previous = build->entry - 1;
    if (build->entries[rank] != (backwards ? previous : 0))
        return 0;
    throng_puzzle_board board = {0};
    kind->unrank(&build->setup, rank, &board);
    if (previous == 0)
        return kind->is_goal(&board) && claim(build, rank);

    throng_puzzle_step steps[THRONG_PUZZLE_MAX_MOVES];
    uint32_t count = (backwards ? kind->reverse_moves : kind->moves)(&board, steps);
    uint32_t found = 0;
    for (uint32_t step = 0; step < count; step++) {
        uint64_t other = kind->rank(&build->setup, &steps[step].board);
        if (backwards)
            found += claim(build, other);
        else if (other < build->count && build->entries[other] == previous)
            return claim(build, rank);
    }
    return found;
}

static void visit_ranks(void *context, G_GNUC_UNUSED uint32_t worker, uint64_t task)
{
    ranked_build *build = context;
    uint64_t end = MIN((task + 1) * RANKS_PER_TASK, build->count);
    uint64_t found = 0;
    for (uint64_t rank = task * RANKS_PER_TASK; rank < end; rank++)
        found += visit(build, rank);
    build->found += found;
}

static bool build_layer(table_job *job, uint32_t pieces, throng_error *error)
{
    if (!table_allocate_layer(job, pieces, error))
        return false;
    table_layer *layer = &job->table->layers[pieces];
    ranked_build build = {.kind = job->table->kind,
                          .setup = setup_with(job->table, pieces),
                          .entries = (_Atomic uint8_t *)layer->data,
                          .count = layer->bytes};
    for (uint32_t length = 0; length <= TABLE_MAX_LENGTH; length++) {
        build.entry = length + 1;
        build.found = 0;
        parallel_run(job->options.threads, build.count / RANKS_PER_TASK + 1, visit_ranks, &build);
        if (build.found == 0)
            return true;
        if (length > 0)
            layer->census.by_length[length - 1] = build.found;
    }
    return error_set(error, THRONG_INVALID, "a table holds lengths below %d, and %s has longer",
                     TABLE_MAX_LENGTH, build.kind->name);
}

static int32_t look_up(const throng_puzzle_table *table, const throng_puzzle_board *board)
{
    for (uint32_t pieces = 0; pieces <= TABLE_MAX_PIECES; pieces++) {
        if (!table->layers[pieces].data)
            continue;
        throng_puzzle_setup setup = setup_with(table, pieces);
        uint64_t rank = table->kind->rank(&setup, board);
        if (rank < table->layers[pieces].bytes)
            return table_byte_length(table, pieces, rank);
    }
    return THRONG_PUZZLE_UNKNOWN;
}

static void entry_board(const throng_puzzle_table *table, uint32_t pieces, uint64_t entry,
                        G_GNUC_UNUSED rng *random, throng_puzzle_board *board)
{
    throng_puzzle_setup setup = setup_with(table, pieces);
    table->kind->unrank(&setup, entry, board);
}

const table_method ranked_table_method = {
    .needs_data = true,
    .entries_per_byte = 1,
    .plan = plan,
    .build = build_layer,
    .look_up = look_up,
    .entry_length = table_byte_length,
    .entry_board = entry_board,
};
