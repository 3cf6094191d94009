/* Breadth-first search over the cubes of cube.h. While the frontier is thick, every block pulls in
   the boards that have a slide into a solved one, and writes only to itself and its mirror image.
   That costs the same however few they are, so a thin frontier is handed to frontier.h instead. */
#include "base/parallel.h"
#include "content/puzzle/lunar/build.h"
#include "content/puzzle/lunar/frontier.h"

#include <glib.h>

/* Up to this many boards, images included, going board by board is the quicker. */
enum { THIN_FRONTIER = 1500000 };

/* A slide reads a little past either end of a cube. */
enum { MARGIN_WORDS = 2 * CUBE_LANES };

typedef uint32_t vector __attribute__((vector_size(4 * CUBE_LANES), aligned(4), may_alias));

typedef struct tally {
    _Alignas(64) uint64_t by_pins[TABLE_MAX_PIECES + 1];
} tally;

typedef struct search {
    const table_job *job;
    const lunar_index *index;
    const cube *cubes;
    uint32_t length;
    /* The cubes end to end: the boards that are shorter than `length`, and those up to it. */
    uint32_t *shorter, *solved;
    tally *tallies; /* For each worker. */
    frontier *thin;
} search;

double lunar_dense_scratch_bytes(const lunar_index *index)
{
    return 2.0 * (double)cubes_count_words(index, index->home_count) * sizeof(uint32_t) +
           2.0 * THIN_FRONTIER * sizeof(bitboard);
}

/* The next number that has only digits of `free`; 0 after the last. */
KERNEL_INLINE uint32_t next_within(uint32_t number, uint32_t free)
{
    return (number - free) & free;
}

KERNEL_INLINE void pull_shifted(const cube_slide *slide, uint32_t block_words,
                                const uint32_t *shorter, uint32_t *solved, uint32_t left,
                                uint32_t right)
{
    uint32_t vector_digits = (block_words - 1) & ~(CUBE_LANES - 1);
    uint32_t free = vector_digits & ~slide->part.fixed;
    uint32_t first = vector_digits & slide->part.wanted;
    const uint32_t *after = shorter + first + slide->word_offset;
    uint32_t *before = solved + first;
    vector lanes = *(const vector *)slide->part.lanes;
    uint32_t word = 0;
    do {
        *(vector *)(before + word) |= *(const vector *)(after + word) << left >> right & lanes;
        word = next_within(word, free);
    } while (word);
}

/* Shifts are what this loop waits for, and a slide needs one at most. */
KERNEL_INLINE void pull_slide(const cube_slide *slide, uint32_t block_words,
                              const uint32_t *shorter, uint32_t *solved)
{
    if (slide->shift_left)
        pull_shifted(slide, block_words, shorter, solved, slide->shift_left, 0);
    else if (slide->shift_right)
        pull_shifted(slide, block_words, shorter, solved, 0, slide->shift_right);
    else
        pull_shifted(slide, block_words, shorter, solved, 0, 0);
}

KERNEL_INLINE void pull_x_slide(const cube_x_slide *slide, uint32_t block_words,
                                const uint32_t *after, uint32_t *solved)
{
    uint32_t vector_digits = (block_words - 1) & ~(CUBE_LANES - 1);
    uint32_t free = vector_digits & ~slide->part.fixed;
    uint32_t first = vector_digits & slide->part.wanted;
    vector lanes = *(const vector *)slide->part.lanes;
    uint32_t always = slide->wins ? UINT32_MAX : 0;
    size_t places[CUBE_LANES];
    for (uint32_t lane = 0; lane < CUBE_LANES; lane++)
        places[lane] = slide->word_addresses[lane];
    uint32_t word = 0;
    do {
        const uint32_t *from = after + slide->word_addresses[first + word];
        vector bits = {from[0],         from[places[1]], from[places[2]], from[places[3]],
                       from[places[4]], from[places[5]], from[places[6]], from[places[7]]};
        for (const cube_swap *swap = slide->swaps; swap < slide->swaps + slide->swap_count;
             swap++) {
            vector differing = (bits ^ bits >> swap->distance) & swap->mask;
            bits ^= differing ^ differing << swap->distance;
        }
        *(vector *)(solved + first + word) |= (bits | always) & lanes;
        word = next_within(word, free);
    } while (word);
}

KERNEL_INLINE bool block_allows(const cube_part *part, const cube *shape, uint32_t block)
{
    uint32_t block_digits = ~(shape->block_words - 1);
    return (block * shape->block_words & part->fixed) == (part->wanted & block_digits);
}

/* The block's own number if its home has no mirror. */
KERNEL_INLINE uint32_t mirror_of(const search *state, uint32_t home, uint32_t block)
{
    const cube *shape = &state->cubes[home];
    return state->index->homes[home].mirror
               ? shape->mirror.block_addresses[block] / shape->block_words
               : block;
}

/* Counts the boards of one vector, as four pairs of words. */
KERNEL_INLINE void count_boards(const uint64_t *pairs, uint32_t *by_helpers)
{
    /* The bits of a pair whose own addresses hold 0, 1, ... 6 helpers. */
    static const uint64_t with_helpers[] = {
        0x0000000000000001, 0x0000000100010116, 0x0001011601161668, 0x0116166816686880,
        0x1668688068808000, 0x6880800080000000, 0x8000000000000000};
#pragma GCC unroll 9
    for (uint32_t helpers = 0; helpers < 9; helpers++) {
        /* The pairs' own numbers add 0, 1, 1 and 2 helpers. Bits of different counts never meet, so
           those of three pairs share a word. */
        uint64_t first = helpers < 7 ? with_helpers[helpers] : 0;
        uint64_t middle = helpers >= 1 && helpers < 8 ? with_helpers[helpers - 1] : 0;
        uint64_t last = helpers >= 2 ? with_helpers[helpers - 2] : 0;
        by_helpers[helpers] +=
            square_count((pairs[0] & first) | (pairs[1] & middle) | (pairs[3] & last)) +
            square_count(pairs[2] & middle);
    }
}

KERNEL_INLINE void count_block(const search *state, uint32_t worker, uint32_t home, uint32_t block)
{
    const cube *shape = &state->cubes[home];
    uint32_t by_helpers[CUBE_SIDE * CUBE_SIDE + 1] = {0};
    for (uint32_t word = block * shape->block_words; word < (block + 1) * shape->block_words;
         word += CUBE_LANES) {
        vector *solved = (vector *)(state->solved + shape->first_word + word);
        *solved &= shape->real_bits;
        vector fresh = *solved ^ *(const vector *)(state->shorter + shape->first_word + word);
        uint64_t pairs[CUBE_LANES / 2];
        memcpy(pairs, &fresh, sizeof pairs);
        count_boards(pairs, by_helpers + square_count(word));
    }
    uint64_t images = (uint64_t)state->index->homes[home].images
                      << (mirror_of(state, home, block) != block);
    for (uint32_t helpers = 0; helpers < G_N_ELEMENTS(by_helpers); helpers++)
        state->tallies[worker].by_pins[helpers + 1] += by_helpers[helpers] * images;
}

/* Stores the lengths of a block's new boards or, once there is a thin frontier, adds them to that.
 */
KERNEL_INLINE void take_new_boards(const search *state, uint32_t home, uint32_t block)
{
    const cube *shape = &state->cubes[home];
    for (uint32_t word = block * shape->block_words; word < (block + 1) * shape->block_words;
         word++) {
        uint32_t fresh =
            state->solved[shape->first_word + word] ^ state->shorter[shape->first_word + word];
        bitboard outer = fresh ? cube_helpers(shape, word << CUBE_WORD_DIGITS) : 0;
        FOR_EACH_SQUARE (bit, fresh) {
            bitboard helpers = outer | cube_helpers(shape, bit);
            if (state->thin)
                frontier_add(state->thin, home, helpers);
            else
                lunar_store_length(state->job, home, helpers, state->length);
        }
    }
}

KERNEL_INLINE void pull_block(void *context, uint32_t worker, uint64_t task)
{
    const search *state = context;
    uint32_t home = task / CUBE_MAX_BLOCKS;
    uint32_t block = task % CUBE_MAX_BLOCKS;
    const cube *shape = &state->cubes[home];
    if (block >= shape->block_count || mirror_of(state, home, block) < block)
        return;
    uint32_t words = shape->block_words;
    uint32_t *solved = state->solved + shape->first_word + (size_t)block * words;
    const uint32_t *shorter = state->shorter + shape->first_word + (size_t)block * words;
    memcpy(solved, shorter, words * sizeof *solved);
    for (uint32_t at = 0; state->length > 1 && at < shape->slide_count; at++) {
        if (block_allows(&shape->slides[at].part, shape, block))
            pull_slide(&shape->slides[at], words, shorter, solved);
    }
    for (uint32_t at = 0; at < shape->x_slide_count; at++) {
        const cube_x_slide *slide = &shape->x_slides[at];
        if (slide->wins == (state->length == 1) && block_allows(&slide->part, shape, block))
            pull_x_slide(slide, words,
                         state->shorter + state->cubes[slide->home].first_word +
                             slide->block_addresses[block],
                         solved);
    }
    count_block(state, worker, home, block);
    if (state->job->keeps_data)
        take_new_boards(state, home, block);
    if (mirror_of(state, home, block) == block)
        return;
    uint32_t *image = state->solved + shape->first_word + shape->mirror.block_addresses[block];
    memset(image, 0, words * sizeof *image);
    pull_x_slide(&shape->mirror, words, solved, image);
}
KERNEL(pull_block)

KERNEL_INLINE void list_home(void *context, G_GNUC_UNUSED uint32_t worker, uint64_t home)
{
    const search *state = context;
    for (uint32_t block = 0; block < state->cubes[home].block_count; block++) {
        if (mirror_of(state, home, block) >= block)
            take_new_boards(state, home, block);
    }
}
KERNEL(list_home)

/* Finds the boards of the next length, and returns how many they are. */
static uint64_t pull_all(search *state)
{
    uint32_t threads = state->job->options.threads;
    uint32_t *spare = state->shorter;
    state->shorter = state->solved;
    state->solved = spare;
    state->length++;
    memset(state->tallies, 0, threads * sizeof *state->tallies);
    parallel_run(threads, (uint64_t)state->index->home_count * CUBE_MAX_BLOCKS, pull_block_kernel(),
                 state);
    uint64_t found = 0;
    for (uint32_t worker = 0; worker < threads; worker++)
        found += lunar_count_length(state->job, state->tallies[worker].by_pins, state->length);
    return found;
}

static bool search_all(search *state, throng_error *error)
{
    uint64_t found = pull_all(state);
    while (found > THIN_FRONTIER)
        found = pull_all(state);
    frontier_options options = {.job = state->job, .cubes = state->cubes};
    for (uint32_t home = 0; home < state->index->home_count; home++)
        options.seen[home] = state->solved + state->cubes[home].first_word;
    state->thin = frontier_create(&options, state->length);
    parallel_run(state->job->options.threads, state->index->home_count, list_home_kernel(), state);
    bool is_done = frontier_exhaust(state->thin, error);
    frontier_destroy(state->thin);
    return is_done;
}

bool lunar_build_dense(table_job *job, throng_error *error)
{
    const lunar_index *index = job->table->index;
    uint64_t words = cubes_count_words(index, index->home_count) + MARGIN_WORDS;
    g_autofree uint32_t *both =
        table_allocate((2 * words + 2 * MARGIN_WORDS) * sizeof *both, error);
    if (!both)
        return false;
    for (uint32_t pins = job->first_pieces; pins <= job->last_pieces; pins++) {
        if (lunar_is_being_built(job, pins) && !table_allocate_layer(job, pins, error))
            return false;
    }
    /* So that no vector lies across two cache lines. */
    uint32_t *first = both + MARGIN_WORDS + -(uintptr_t)both % 64 / sizeof *both;
    g_autofree cube *cubes = cubes_create(index);
    tally tallies[PARALLEL_MAX_THREADS];
    search state = {.job = job,
                    .index = index,
                    .cubes = cubes,
                    .shorter = first,
                    .solved = first + words,
                    .tallies = tallies};
    if (!search_all(&state, error))
        return false;
    for (uint32_t pins = job->first_pieces; pins <= job->last_pieces; pins++)
        job->table->layers[pins].complete = true;
    return true;
}
