#include "content/puzzle/fling/bit_matrix.h"

#include "base/parallel.h"
#include "content/puzzle/bitboard.h"

#include <glib.h>
#include <stdatomic.h>
#include <stdbool.h>

/* A tile is 64 by 64 bits. Eight side by side use the whole of each cache line that they touch. */
enum { TILE = 64, TILES_PER_STRIPE = 8, STRIPE = TILE * TILES_PER_STRIPE };
enum { GATHERED_WORDS = 128 }; /* Of each row, by one task. */

typedef uint64_t vector __attribute__((vector_size(32), aligned(8), may_alias));

typedef struct merge {
    bit_matrix tall, wide;
    _Atomic uint64_t bit_count;
} merge;

/* In every square of twice `span` bits, exchanges the top right quarter with the bottom left. */
KERNEL_INLINE void swap_quarters(uint64_t *tile, uint32_t span, uint64_t low_bits)
{
#pragma GCC unroll 8
    for (uint32_t square = 0; square < TILE; square += 2 * span) {
#pragma GCC unroll 8
        for (uint32_t row = square; row < square + span; row += 4) {
            vector *top = (vector *)(tile + row);
            vector *bottom = (vector *)(tile + row + span);
            vector differing = (*top >> span ^ *bottom) & low_bits;
            *top ^= differing << span;
            *bottom ^= differing;
        }
    }
}

KERNEL_INLINE void transpose(uint64_t *tile)
{
    swap_quarters(tile, 32, 0x00000000ffffffff);
    swap_quarters(tile, 16, 0x0000ffff0000ffff);
    swap_quarters(tile, 8, 0x00ff00ff00ff00ff);
    swap_quarters(tile, 4, 0x0f0f0f0f0f0f0f0f);
    /* The last two rounds exchange bits among the rows of one vector. */
    const vector pairs = {0x3333333333333333, 0x3333333333333333, 0, 0};
    const vector singles = {0x5555555555555555, 0, 0x5555555555555555, 0};
    for (vector *rows = (vector *)tile; rows < (vector *)(tile + TILE); rows++) {
        vector differing = (*rows >> 2 ^ __builtin_shufflevector(*rows, *rows, 2, 3, 0, 1)) & pairs;
        *rows ^= differing << 2 | __builtin_shufflevector(differing, differing, 2, 3, 0, 1);
        differing = (*rows >> 1 ^ __builtin_shufflevector(*rows, *rows, 1, 0, 3, 2)) & singles;
        *rows ^= differing << 1 | __builtin_shufflevector(differing, differing, 1, 0, 3, 2);
    }
}

/* Returns the number of bits in the merged tile. */
KERNEL_INLINE uint64_t merge_tile(bit_matrix tall, bit_matrix wide, uint64_t down, uint64_t across)
{
    uint64_t *in_tall = bit_matrix_row(tall, down * TILE) + across;
    uint64_t *in_wide = bit_matrix_row(wide, across * TILE) + down;
    uint32_t tall_rows = MIN(TILE, tall.rows - down * TILE);
    uint32_t wide_rows = MIN(TILE, wide.rows - across * TILE);
    uint64_t tile[TILE] = {0};
    uint64_t bit_count = 0;
    for (uint32_t row = 0; row < tall_rows; row++)
        tile[row] = in_tall[row * tall.row_words];
    transpose(tile);
    for (uint32_t row = 0; row < wide_rows; row++) {
        tile[row] |= in_wide[row * wide.row_words];
        in_wide[row * wide.row_words] = tile[row];
        bit_count += __builtin_popcountll(tile[row]);
    }
    transpose(tile);
    for (uint32_t row = 0; row < tall_rows; row++)
        in_tall[row * tall.row_words] = tile[row];
    return bit_count;
}

KERNEL_INLINE void merge_stripe(void *context, G_GNUC_UNUSED uint32_t worker, uint64_t stripe)
{
    merge *work = context;
    bool is_one_matrix = work->tall.words == work->wide.words;
    uint64_t first = stripe * TILES_PER_STRIPE;
    uint64_t end = MIN(first + TILES_PER_STRIPE, work->wide.row_words);
    uint64_t bit_count = 0;
    for (uint64_t across = is_one_matrix ? first : 0; across < work->tall.row_words; across++) {
        for (uint64_t down = first; down < end && !(is_one_matrix && down > across); down++) {
            uint64_t copies = is_one_matrix && down == across ? 1 : 2;
            bit_count += copies * merge_tile(work->tall, work->wide, down, across);
        }
    }
    work->bit_count += bit_count;
}
KERNEL(merge_stripe)

uint64_t bit_matrix_merge_transposes(bit_matrix tall, bit_matrix wide, uint32_t threads)
{
    merge work = {.tall = tall, .wide = wide};
    uint64_t stripes = (wide.row_words + TILES_PER_STRIPE - 1) / TILES_PER_STRIPE;
    parallel_run(threads, stripes, merge_stripe_kernel(), &work);
    return work.bit_count;
}

KERNEL_INLINE void gather_tile(const bit_gather *work, uint64_t word, uint64_t source_word,
                               uint64_t *const *rows)
{
    uint64_t mask = work->mask[word];
    const uint32_t *source_rows = work->source_rows + word * TILE;
    const uint64_t *source = work->transposed.words + source_word;
    uint64_t source_row_words = work->transposed.row_words;
    uint64_t tile[TILE] = {0};
    FOR_EACH_SQUARE (column, mask)
        tile[column] = source[source_rows[column] * source_row_words];
    transpose(tile);
    for (uint32_t row = 0; row < TILE; row++) {
        if (rows[row])
            rows[row][word] = (rows[row][word] & ~mask) | tile[row];
    }
}

static uint64_t count_gathered_spans(const bit_gather *work)
{
    return (work->into.row_words + GATHERED_WORDS - 1) / GATHERED_WORDS;
}

KERNEL_INLINE void gather_stripe(void *context, G_GNUC_UNUSED uint32_t worker, uint64_t task)
{
    const bit_gather *work = context;
    uint64_t first_column = task / count_gathered_spans(work) * STRIPE;
    uint64_t *rows[STRIPE] = {0};
    uint64_t used_tiles = 0;
    for (uint64_t at = 0; at < MIN(STRIPE, work->source_columns - first_column); at++) {
        uint64_t row = work->into_rows ? work->into_rows[first_column + at] : first_column + at;
        if (row == BIT_MATRIX_NO_ROW)
            continue;
        rows[at] = bit_matrix_row(work->into, row);
        used_tiles |= 1U << at / TILE;
    }
    uint64_t first = task % count_gathered_spans(work) * GATHERED_WORDS;
    for (uint64_t word = first; word < MIN(first + GATHERED_WORDS, work->into.row_words); word++) {
        FOR_EACH_SQUARE (tile, work->mask[word] ? used_tiles : 0)
            gather_tile(work, word, first_column / TILE + tile, rows + tile * TILE);
    }
}
KERNEL(gather_stripe)

void bit_matrix_gather(const bit_gather *work, uint32_t threads)
{
    uint64_t stripes = (work->source_columns + STRIPE - 1) / STRIPE;
    parallel_run(threads, stripes * count_gathered_spans(work), gather_stripe_kernel(),
                 (void *)work);
}
