/* Numbering Fling! boards by their halves.

   The near half is the top four rows. The far half is the bottom four, turned over, so that in both
   row 3 lies at the middle. A layer is a bit matrix for each number of near balls, with a row for
   each near half and a column for each far half. Turning the board over transposes the matrix. */
#pragma once

#include "content/puzzle/fling/bit_matrix.h"
#include "content/puzzle/fling/rules.h"
#include "content/puzzle/subset.h"
#include "content/puzzle/table.h"

enum { HALF_ROWS = 4, HALF_CELLS = HALF_ROWS * FLING_COLUMNS, ROW_PATTERNS = 1 << FLING_COLUMNS };

enum { PAIR_CELLS = 2 * FLING_COLUMNS, PAIR_PATTERNS = ROW_PATTERNS << BITBOARD_SIDE };

/* The low four rows of a bitboard. */
typedef uint32_t half;

typedef struct fling_index {
    binomials binomials;
    /* What each pair of rows adds to a half's rank, by its two bytes. For the second pair, that
       depends on the number of balls in the first. */
    uint32_t first_ranks[PAIR_PATTERNS];
    uint32_t second_ranks[PAIR_CELLS + 1][PAIR_PATTERNS];
    /* Where each matrix starts in its layer, in words: by all the balls, and the near ones. */
    uint64_t offsets[FLING_CELLS + 1][FLING_CELLS + 2];
} fling_index;

/* It must be zeroed. */
void fling_index_fill(fling_index *index);

static inline uint64_t half_count(const fling_index *index, uint32_t balls)
{
    return index->binomials.choose[balls][HALF_CELLS];
}

static inline uint32_t half_rank(const fling_index *index, half balls)
{
    uint32_t first = (uint16_t)balls;
    return index->first_ranks[first] + index->second_ranks[square_count(first)][balls >> 16];
}

/* From a subset of the 28 cells, which has no gaps between its rows. */
static inline half half_from_subset(uint64_t subset)
{
    return (subset & 0x7f) | (subset << 1 & 0x7f00) | (subset << 2 & 0x7f0000) |
           (subset << 3 & 0x7f000000);
}

static inline bit_matrix fling_matrix(const throng_puzzle_table *table, uint32_t near_balls,
                                      uint32_t far_balls)
{
    const fling_index *index = table->index;
    uint32_t balls = near_balls + far_balls;
    return (bit_matrix){.words = (uint64_t *)table->layers[balls].data +
                                 index->offsets[balls][near_balls],
                        .rows = half_count(index, near_balls),
                        .row_words = bit_matrix_words(half_count(index, far_balls))};
}
