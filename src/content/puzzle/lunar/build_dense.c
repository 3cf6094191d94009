/* Breadth-first search over the cubes of cube.h. While the frontier is thick, every block pulls in
   the boards that have a slide into it, and writes only to itself. That costs the same however few
   they are, so a thin frontier pushes to its predecessors one by one instead. */
#include "content/puzzle/lunar/build.h"
#include "content/puzzle/lunar/cube.h"
#include "content/puzzle/lunar/predecessors.h"

#include <glib.h>

enum { MAX_PINS = 25, MAX_HOMES = 24, CUBE_WORDS = CUBE_MAX_BLOCKS * CUBE_BLOCK_WORDS };

/* Up to this many boards, images included, pushing is the quicker. */
enum { THIN_FRONTIER = 600000 };

typedef uint32_t vector __attribute__((vector_size(4 * CUBE_LANES), aligned(4), may_alias));

/* The boards of one length. It is never cleared: what an earlier length left in it has been seen,
   and is dropped with the other repeats. */
typedef struct frontier {
    bool has_boards[MAX_HOMES][CUBE_MAX_BLOCKS];
    uint32_t margin[CUBE_LANES]; /* A slide reads a little past either end of a cube. */
    uint32_t words[];
} frontier;

typedef struct tally {
    _Alignas(64) uint64_t by_pins[MAX_PINS + 2];
} tally;

typedef struct search {
    const lunar_index *index;
    const cube *cubes;
    uint32_t length;
    frontier *last, *next;
    uint32_t *seen;
    bool keeps_data;
    uint8_t *layers[MAX_PINS + 1]; /* Those to fill. */
    tally tallies[PARALLEL_MAX_THREADS];
} search;

double lunar_dense_scratch_bytes(uint32_t home_count)
{
    return 3.0 * home_count * CUBE_WORDS * sizeof(uint32_t);
}

KERNEL_INLINE bool block_allows(cube_part part, uint32_t block)
{
    return (block & part.fixed / CUBE_BLOCK_WORDS) == part.wanted / CUBE_BLOCK_WORDS;
}

/* The next number that has only digits of `free`; 0 after the last. */
KERNEL_INLINE uint32_t next_within(uint32_t number, uint32_t free)
{
    return (number - free) & free;
}

KERNEL_INLINE void pull_slide(const cube_slide *slide, const uint32_t *last, uint32_t *found)
{
    uint32_t vector_digits = (CUBE_BLOCK_WORDS - 1) & ~(CUBE_LANES - 1);
    uint32_t free = vector_digits & ~slide->part.fixed;
    uint32_t first = vector_digits & slide->part.wanted;
    const uint32_t *after = last + first + slide->word_offset;
    uint32_t *before = found + first;
    vector lanes = *(const vector *)slide->lanes;
    uint32_t left = slide->shift_left;
    uint32_t right = slide->shift_right;
    uint32_t word = 0;
    do {
        *(vector *)(before + word) |= *(const vector *)(after + word) << left >> right & lanes;
        word = next_within(word, free);
    } while (word);
}

KERNEL_INLINE void pull_x_slide(const search *state, const cube_x_slide *slide, uint32_t block,
                                uint32_t *found)
{
    if (slide->wins != (state->length == 1))
        return;
    uint32_t free = (CUBE_BLOCK_WORDS - 1) & ~slide->part.fixed;
    uint32_t first = slide->part.wanted % CUBE_BLOCK_WORDS;
    const uint32_t *last =
        state->last->words + slide->home * CUBE_WORDS + slide->block_addresses[block];
    uint32_t word = 0;
    do {
        uint32_t after = last[slide->word_addresses[first + word]];
        if (slide->wins)
            found[first + word] |= slide->part.bits;
        else if (after)
            found[first + word] |=
                slide->bits_before[0][after & 255] | slide->bits_before[1][after >> 8 & 255] |
                slide->bits_before[2][after >> 16 & 255] | slide->bits_before[3][after >> 24];
        word = next_within(word, free);
    } while (word);
}

KERNEL_INLINE void store_lengths(const search *state, uint32_t home, uint32_t word, uint32_t bits)
{
    const cube *shape = &state->cubes[home];
    bitboard outer = cube_helpers(shape, word << CUBE_WORD_DIGITS);
    FOR_EACH_SQUARE (bit, bits) {
        uint32_t helper_count = square_count(word) + square_count(bit);
        uint8_t *layer = state->layers[helper_count + 1];
        if (!layer)
            continue;
        uint64_t rank = lunar_index_rank(state->index, home, outer | cube_helpers(shape, bit));
        layer[home * lunar_index_stride(state->index, helper_count) + rank] = state->length + 1;
    }
}

KERNEL_INLINE void count_boards(uint32_t word, uint32_t bits, uint32_t *by_helpers)
{
    /* The bits of a word whose own addresses hold 0, 1, ... 5 helpers. */
    static const uint32_t with_helpers[] = {0x00000001, 0x00010116, 0x01161668,
                                            0x16686880, 0x68808000, 0x80000000};
    by_helpers += square_count(word);
#pragma GCC unroll 6
    for (uint32_t helpers = 0; helpers <= CUBE_WORD_DIGITS; helpers++)
        by_helpers[helpers] += square_count(bits & with_helpers[helpers]);
}

KERNEL_INLINE bool is_zero(const uint32_t *words)
{
    uint64_t pairs[CUBE_LANES / 2];
    memcpy(pairs, words, sizeof pairs);
    return !(pairs[0] | pairs[1] | pairs[2] | pairs[3]);
}

/* Keeps and counts those boards of a block of the next frontier that are new. */
KERNEL_INLINE void settle(search *state, uint32_t worker, uint32_t home, uint32_t block)
{
    uint32_t first = block * CUBE_BLOCK_WORDS;
    uint32_t *found = state->next->words + home * CUBE_WORDS + first;
    uint32_t *seen = state->seen + home * CUBE_WORDS + first;
    uint32_t real_bits = state->cubes[home].real_bits;
    uint32_t by_helpers[MAX_PINS + 1] = {0};
    bool any = false;
    for (uint32_t word = 0; word < CUBE_BLOCK_WORDS; word += CUBE_LANES) {
        vector fresh = *(vector *)(found + word) & ~*(vector *)(seen + word) & real_bits;
        *(vector *)(found + word) = fresh;
        if (is_zero(found + word))
            continue;
        any = true;
        *(vector *)(seen + word) |= fresh;
        for (uint32_t lane = word; lane < word + CUBE_LANES; lane++) {
            count_boards(first + lane, found[lane], by_helpers);
            if (state->keeps_data && found[lane])
                store_lengths(state, home, first + lane, found[lane]);
        }
    }
    for (uint32_t helpers = 0; helpers <= MAX_PINS; helpers++)
        state->tallies[worker].by_pins[helpers + 1] +=
            (uint64_t)by_helpers[helpers] * state->index->homes[home].images;
    state->next->has_boards[home][block] = any;
}

KERNEL_INLINE void pull_block(void *context, uint32_t worker, uint64_t task)
{
    search *state = context;
    uint32_t home = task / CUBE_MAX_BLOCKS;
    uint32_t block = task % CUBE_MAX_BLOCKS;
    const cube *shape = &state->cubes[home];
    if (block >= shape->block_count)
        return;
    uint32_t *found = state->next->words + task * CUBE_BLOCK_WORDS;
    const uint32_t *last = state->last->words + task * CUBE_BLOCK_WORDS;
    for (uint32_t at = 0; at < shape->slide_count; at++) {
        const cube_slide *slide = &shape->slides[at];
        if (block_allows(slide->part, block) &&
            state->last->has_boards[home][block ^ slide->block_change])
            pull_slide(slide, last, found);
    }
    for (uint32_t at = 0; at < shape->x_slide_count; at++) {
        if (block_allows(shape->x_slides[at].part, block))
            pull_x_slide(state, &shape->x_slides[at], block, found);
    }
    settle(state, worker, home, block);
}
KERNEL(pull_block)

KERNEL_INLINE void mark(search *state, uint32_t home, bitboard helpers)
{
    uint32_t address = cube_address(&state->cubes[home], helpers);
    uint32_t word = address >> CUBE_WORD_DIGITS;
    __atomic_fetch_or(&state->next->words[home * CUBE_WORDS + word], 1U << address % 32,
                      __ATOMIC_RELAXED);
    __atomic_store_n(&state->next->has_boards[home][word / CUBE_BLOCK_WORDS], true,
                     __ATOMIC_RELAXED);
}

KERNEL_INLINE void push_board(search *state, uint32_t home, uint32_t address)
{
    lunar_position earlier[THRONG_PUZZLE_MAX_MOVES];
    lunar_position place = {cube_helpers(&state->cubes[home], address), home};
    uint32_t count = lunar_predecessors(state->index, place, earlier);
    for (const lunar_position *each = earlier; each < earlier + count; each++) {
        /* The cube of a home on an axis holds mirror images apart, so both must be told. */
        uint32_t mirror = state->index->homes[each->home].mirror;
        mark(state, each->home, each->helpers);
        if (mirror)
            mark(state, each->home, lunar_index_transform(state->index, each->helpers, mirror));
    }
}

KERNEL_INLINE void push_block(void *context, G_GNUC_UNUSED uint32_t worker, uint64_t task)
{
    search *state = context;
    uint32_t home = task / CUBE_MAX_BLOCKS;
    uint32_t block = task % CUBE_MAX_BLOCKS;
    if (!state->last->has_boards[home][block])
        return;
    const uint32_t *last = state->last->words + home * CUBE_WORDS;
    for (uint32_t first = block * CUBE_BLOCK_WORDS; first < (block + 1) * CUBE_BLOCK_WORDS;
         first += CUBE_LANES) {
        if (is_zero(last + first))
            continue;
        for (uint32_t word = first; word < first + CUBE_LANES; word++) {
            FOR_EACH_SQUARE (bit, last[word])
                push_board(state, home, word << CUBE_WORD_DIGITS | bit);
        }
    }
}
KERNEL(push_block)

KERNEL_INLINE void settle_block(void *context, uint32_t worker, uint64_t task)
{
    search *state = context;
    uint32_t home = task / CUBE_MAX_BLOCKS;
    uint32_t block = task % CUBE_MAX_BLOCKS;
    if (state->next->has_boards[home][block])
        settle(state, worker, home, block);
}
KERNEL(settle_block)

static void advance(search *state, uint32_t threads, bool is_thin)
{
    uint32_t blocks = state->index->home_count * CUBE_MAX_BLOCKS;
    if (is_thin) {
        parallel_run(threads, blocks, push_block_kernel(), state);
        parallel_run(threads, blocks, settle_block_kernel(), state);
    } else {
        parallel_run(threads, blocks, pull_block_kernel(), state);
    }
}

static bool is_wanted(const table_job *job, uint32_t pins)
{
    return pins >= job->first_pieces && pins <= job->last_pieces &&
           !job->table->layers[pins].complete;
}

/* Returns how many boards have the length in hand. */
static uint64_t record_length(table_job *job, search *state)
{
    uint64_t found = 0;
    for (uint32_t pins = 0; pins <= MAX_PINS; pins++) {
        table_layer *layer = &job->table->layers[pins];
        for (uint32_t worker = 0; worker < job->options.threads; worker++) {
            found += state->tallies[worker].by_pins[pins];
            if (is_wanted(job, pins))
                layer->census.by_length[state->length - 1] += state->tallies[worker].by_pins[pins];
        }
    }
    memset(state->tallies, 0, sizeof state->tallies);
    return found;
}

bool lunar_build_dense(table_job *job, throng_error *error)
{
    const lunar_index *index = job->table->index;
    uint64_t bytes = (index->home_count * CUBE_WORDS + CUBE_LANES) * sizeof(uint32_t);
    g_autofree frontier *even = table_allocate(sizeof(frontier) + bytes, error);
    g_autofree frontier *odd = table_allocate(sizeof(frontier) + bytes, error);
    g_autofree uint32_t *seen = table_allocate(bytes, error);
    if (!even || !odd || !seen)
        return false;
    g_autofree cube *cubes = cubes_create(index);
    search state = {.index = index, .cubes = cubes, .seen = seen, .keeps_data = job->keeps_data};
    for (uint32_t pins = job->first_pieces; pins <= job->last_pieces; pins++) {
        if (!is_wanted(job, pins))
            continue;
        if (!table_allocate_layer(job, pins, error))
            return false;
        state.layers[pins] = job->table->layers[pins].data;
    }

    for (uint64_t found = UINT64_MAX; found > 0; found = record_length(job, &state)) {
        state.length++;
        state.last = state.length % 2 ? even : odd;
        state.next = state.length % 2 ? odd : even;
        advance(&state, job->options.threads, found <= THIN_FRONTIER);
    }
    for (uint32_t pins = job->first_pieces; pins <= job->last_pieces; pins++)
        job->table->layers[pins].complete = true;
    return true;
}
