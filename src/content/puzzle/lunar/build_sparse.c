/* Breadth-first search back from the goal, over one of each set of symmetric boards. */
#include "base/error.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "content/puzzle/lunar/build.h"
#include "content/puzzle/lunar/predecessors.h"

#include <glib.h>
#include <stdatomic.h>

enum { CHUNK_POSITIONS = 2048, BATCH_POSITIONS = 256 };

/* A frontier is a list of these, and each is one task. */
typedef struct chunk {
    uint32_t count;
    bitboard helpers[CHUNK_POSITIONS];
    uint8_t homes[CHUNK_POSITIONS];
} chunk;

typedef struct searcher {
    _Alignas(64) uint64_t found; /* Counting every image. */
    GPtrArray *chunks;
    chunk *open;
} searcher;

typedef struct search {
    const lunar_index *index;
    uint32_t helper_count;
    uint64_t stride;
    _Atomic uint64_t
        *seen;        /* A bit for each entry: an eighth of the layer, so it stays in cache. */
    uint8_t *entries; /* NULL if only counting. */
    uint32_t length;
    GPtrArray *frontier;
    searcher searchers[PARALLEL_MAX_THREADS];
} search;

/* Candidates wait here, so that each stage is a tight loop and their cache misses overlap. */
typedef struct batch {
    uint32_t count;
    lunar_position positions[BATCH_POSITIONS + THRONG_PUZZLE_MAX_MOVES];
    uint64_t entries[BATCH_POSITIONS + THRONG_PUZZLE_MAX_MOVES];
} batch;

double lunar_sparse_scratch_bytes(double entries)
{
    /* Two successive frontiers hold under half of the entries, at nine bytes each. */
    return entries * (1.0 / 8 + 4.5);
}

KERNEL_INLINE uint64_t entry_of(const search *state, lunar_position place)
{
    return place.home * state->stride + lunar_index_rank(state->index, place.home, place.helpers);
}

KERNEL_INLINE bool is_seen(const search *state, uint64_t entry)
{
    return atomic_load_explicit(&state->seen[entry / 64], memory_order_relaxed) >> entry % 64 & 1;
}

/* Returns true for the one caller that was first. */
KERNEL_INLINE bool claim(search *state, uint64_t entry)
{
    uint64_t bit = 1ULL << entry % 64;
    return !(atomic_fetch_or_explicit(&state->seen[entry / 64], bit, memory_order_relaxed) & bit);
}

KERNEL_INLINE void add_to_frontier(searcher *own, lunar_position place)
{
    if (!own->open || own->open->count == CHUNK_POSITIONS) {
        own->open = g_new(chunk, 1);
        own->open->count = 0;
        g_ptr_array_add(own->chunks, own->open);
    }
    own->open->helpers[own->open->count] = place.helpers;
    own->open->homes[own->open->count++] = place.home;
}

KERNEL_INLINE void discover(search *state, searcher *own, lunar_position place, uint64_t entry)
{
    const lunar_home *home = &state->index->homes[place.home];
    uint64_t twin = entry;
    if (home->mirror) {
        bitboard mirrored = lunar_index_transform(state->index, place.helpers, home->mirror);
        twin = entry_of(state, (lunar_position){mirrored, place.home});
    }
    /* Two threads may each hold one of the twins, so the lower entry decides between them. */
    if (!claim(state, MIN(entry, twin)))
        return;
    if (twin != entry)
        claim(state, MAX(entry, twin));
    if (state->entries) {
        state->entries[entry] = state->length + 1;
        state->entries[twin] = state->length + 1;
    }
    own->found += home->images << (twin != entry);
    add_to_frontier(own, place);
}

KERNEL_INLINE void flush(search *state, searcher *own, batch *waiting)
{
    for (uint32_t at = 0; at < waiting->count; at++) {
        waiting->entries[at] = entry_of(state, waiting->positions[at]);
        __builtin_prefetch((const void *)&state->seen[waiting->entries[at] / 64]);
    }
    uint32_t fresh = 0;
    for (uint32_t at = 0; at < waiting->count; at++) {
        waiting->positions[fresh] = waiting->positions[at];
        waiting->entries[fresh] = waiting->entries[at];
        fresh += !is_seen(state, waiting->entries[at]);
    }
    for (uint32_t at = 0; at < fresh; at++)
        discover(state, own, waiting->positions[at], waiting->entries[at]);
    waiting->count = 0;
}

KERNEL_INLINE void expand_chunk(void *context, uint32_t worker, uint64_t task)
{
    search *state = context;
    const chunk *boards = state->frontier->pdata[task];
    batch waiting = {0};
    for (uint32_t at = 0; at < boards->count; at++) {
        lunar_position place = {boards->helpers[at], boards->homes[at]};
        waiting.count += lunar_predecessors(state->index, place, waiting.positions + waiting.count);
        if (waiting.count >= BATCH_POSITIONS || at + 1 == boards->count)
            flush(state, &state->searchers[worker], &waiting);
    }
}
KERNEL(expand_chunk)

/* The square behind the target, as seen from an X in line with it; otherwise none. */
static bitboard find_stopper(const lunar_index *index, uint32_t x, bitboard *path)
{
    uint32_t target = index->target;
    bool vertical = column_through(target) & square_bit(x);
    bitboard line = (vertical ? column_through(target) : row_through(target)) & index->area;
    uint32_t stride = vertical ? BITBOARD_SIDE : 1;
    *path = line & ~squares_below(MIN(x, target)) & ~squares_above(MAX(x, target));
    if (!(line & square_bit(x)))
        return 0;
    return line & (x < target ? square_bit(target) << stride : square_bit(target) >> stride);
}

/* Finds the boards of length 1 for one home: a stopper, a clear path, and the rest anywhere. */
KERNEL_INLINE void seed_home(void *context, uint32_t worker, uint64_t home)
{
    search *state = context;
    const lunar_index *index = state->index;
    bitboard path;
    bitboard stopper = find_stopper(index, index->homes[home].square, &path);
    if (!stopper)
        return;
    bitboard places[BITBOARD_SQUARES];
    uint32_t place_count = 0;
    FOR_EACH_SQUARE (square, index->area & ~path & ~stopper)
        places[place_count++] = square_bit(square);

    uint32_t loose = state->helper_count - 1;
    uint64_t subset = squares_below(loose);
    batch waiting = {0};
    for (uint64_t left = index->binomials.choose[loose][place_count]; left > 0; left--) {
        bitboard helpers = stopper;
        FOR_EACH_SQUARE (member, subset)
            helpers |= places[member];
        waiting.positions[waiting.count++] = (lunar_position){helpers, home};
        if (waiting.count == BATCH_POSITIONS || left == 1)
            flush(state, &state->searchers[worker], &waiting);
        if (left > 1)
            subset = subset_next(subset);
    }
}
KERNEL(seed_home)

/* Makes what the threads found the new frontier, and returns its count of boards. */
static uint64_t gather(search *state, uint32_t threads)
{
    uint64_t found = 0;
    g_ptr_array_set_size(state->frontier, 0);
    for (searcher *each = state->searchers; each < state->searchers + threads; each++) {
        found += each->found;
        g_ptr_array_extend_and_steal(state->frontier, each->chunks);
        *each = (searcher){0};
    }
    return found;
}

bool lunar_build_sparse(table_job *job, uint32_t pins, throng_error *error)
{
    const lunar_index *index = job->table->index;
    table_layer *layer = &job->table->layers[pins];
    uint64_t stride = lunar_index_stride(index, pins - 1);
    g_autofree void *seen = table_allocate((index->home_count * stride / 64 + 1) * 8, error);
    if (!seen || !table_allocate_layer(job, pins, error))
        return false;
    g_autoptr(GPtrArray) frontier = g_ptr_array_new_with_free_func(g_free);
    search state = {.index = index,
                    .helper_count = pins - 1,
                    .stride = stride,
                    .seen = seen,
                    .entries = layer->data,
                    .frontier = frontier};

    uint32_t threads = job->options.threads;
    for (state.length = 1; state.length <= TABLE_MAX_LENGTH; state.length++) {
        for (uint32_t worker = 0; worker < threads; worker++)
            state.searchers[worker].chunks = g_ptr_array_new();
        if (state.length == 1)
            parallel_run(threads, index->home_count, seed_home_kernel(), &state);
        else
            parallel_run(threads, frontier->len, expand_chunk_kernel(), &state);
        layer->census.by_length[state.length - 1] = gather(&state, threads);
        if (frontier->len == 0)
            return true;
        /* The number of lengths is not known ahead; most boards have one of the first twelve. */
        table_report(job, MIN(state.length / 12.0, 1));
    }
    return error_set(error, THRONG_FAILED, "some boards take over %d slides", TABLE_MAX_LENGTH);
}
