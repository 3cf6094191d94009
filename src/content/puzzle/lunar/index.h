/* Numbering the Lunar Lockout boards that have one X.

   The symmetries that keep the target in place take the X to one of a few "homes": 5 squares of 24
   on the usual board. A layer holds, for each home in turn, an entry for each way to place the
   helpers on the other squares. A home on an axis keeps both of two mirror images, so that looking
   a board up needs no comparison. */
#pragma once

#include "content/puzzle/lunar/rules.h"
#include "content/puzzle/subset.h"

typedef struct lunar_home {
    uint8_t square;
    uint8_t images; /* How many squares the X is brought here from. */
    uint8_t mirror; /* The symmetry that keeps both the X and the target in place, or 0. */
    uint8_t order[BITBOARD_SQUARES]; /* Of each other square, among those that helpers may take. */
} lunar_home;

typedef struct lunar_index {
    uint32_t side, target;
    bitboard area;
    uint32_t home_count;
    lunar_home homes[BITBOARD_SQUARES];
    uint8_t home_of[BITBOARD_SQUARES];
    uint8_t way_home[BITBOARD_SQUARES]; /* The symmetry that takes each square to its home. */
    binomials binomials;
} lunar_index;

void lunar_index_fill(lunar_index *index, uint32_t side, uint32_t target);

static inline bitboard lunar_index_transform(const lunar_index *index, bitboard set,
                                             uint32_t symmetry)
{
    return bitboard_transform(set, symmetry, index->side, index->side);
}

/* Entries for each home. */
static inline uint64_t lunar_index_stride(const lunar_index *index, uint32_t helper_count)
{
    return index->binomials.choose[helper_count][index->side * index->side - 1];
}

/* Among the entries of one home. */
static inline uint64_t lunar_index_rank(const lunar_index *index, uint32_t home, bitboard helpers)
{
    const uint8_t *order = index->homes[home].order;
    uint64_t rank = 0;
    uint32_t count = 0;
    FOR_EACH_SQUARE (square, helpers)
        rank += index->binomials.choose[++count][order[square]];
    return rank;
}

/* The squares of `places` that `subset` picks: its bit 0 picks the lowest, and so on. */
bitboard lunar_index_spread(uint64_t subset, bitboard places);
