/* Breadth-first search over the cubes of cube.h. For each length, every block collects the boards
   that have a slide into the last frontier. A block writes only to itself, so threads need no
   locks. */
#include "puzzle/lunar/build.h"
#include "puzzle/lunar/cube.h"
#include "puzzle/parallel.h"

#include <glib.h>

enum { MAX_PINS = 25, MAX_HOMES = 24, CUBE_WORDS = CUBE_MAX_BLOCKS * CUBE_BLOCK_WORDS };

typedef uint32_t vector __attribute__((vector_size(4 * CUBE_LANES), aligned(4), may_alias));

/* The boards of one length. A slide within a vector reads a little past either end of a cube. */
typedef struct frontier {
    bool has_boards[MAX_HOMES][CUBE_MAX_BLOCKS];
    uint32_t margin[CUBE_LANES];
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

/* Keeps the boards of `found` that are new. Returns whether there are any. */
KERNEL_INLINE bool settle(search *state, uint32_t worker, uint32_t home, uint32_t block,
                          uint32_t *found)
{
    uint32_t first = block * CUBE_BLOCK_WORDS;
    uint32_t *seen = state->seen + home * CUBE_WORDS + first;
    uint32_t real_bits = state->cubes[home].real_bits;
    uint32_t by_helpers[MAX_PINS + 1] = {0};
    bool any = false;
    for (uint32_t word = 0; word < CUBE_BLOCK_WORDS; word += CUBE_LANES) {
        vector fresh = *(vector *)(found + word) & ~*(vector *)(seen + word) & real_bits;
        *(vector *)(found + word) = fresh;
        uint64_t pairs[CUBE_LANES / 2];
        memcpy(pairs, &fresh, sizeof pairs);
        if (!(pairs[0] | pairs[1] | pairs[2] | pairs[3]))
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
    return any;
}

KERNEL_INLINE void advance_block(void *context, uint32_t worker, uint64_t task)
{
    search *state = context;
    uint32_t home = task / CUBE_MAX_BLOCKS;
    uint32_t block = task % CUBE_MAX_BLOCKS;
    const cube *shape = &state->cubes[home];
    if (block >= shape->block_count)
        return;
    uint32_t *found = state->next->words + task * CUBE_BLOCK_WORDS;
    const uint32_t *last = state->last->words + task * CUBE_BLOCK_WORDS;
    if (state->next->has_boards[home][block])
        memset(found, 0, CUBE_BLOCK_WORDS * sizeof *found);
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
    state->next->has_boards[home][block] = settle(state, worker, home, block, found);
}
KERNEL(advance_block)

/* Returns whether any board has the length in hand. */
static bool record_length(table_job *job, search *state)
{
    bool any = false;
    for (uint32_t pins = job->first_pieces; pins <= job->last_pieces; pins++) {
        table_layer *layer = &job->table->layers[pins];
        for (uint32_t worker = 0; worker < job->options.threads && !layer->complete; worker++) {
            layer->census.by_length[state->length - 1] += state->tallies[worker].by_pins[pins];
            any |= state->tallies[worker].by_pins[pins] > 0;
        }
    }
    memset(state->tallies, 0, sizeof state->tallies);
    return any;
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
        if (job->table->layers[pins].complete)
            continue;
        if (!table_allocate_layer(job, pins, error))
            return false;
        state.layers[pins] = job->table->layers[pins].data;
    }

    do {
        state.length++;
        state.last = state.length % 2 ? even : odd;
        state.next = state.length % 2 ? odd : even;
        parallel_run(job->options.threads, index->home_count * CUBE_MAX_BLOCKS,
                     advance_block_kernel(), &state);
    } while (record_length(job, &state));

    for (uint32_t pins = job->first_pieces; pins <= job->last_pieces; pins++)
        job->table->layers[pins].complete = true;
    return true;
}
