/* A board of up to 8 by 8 cells as one word: a byte for each row, from the top, and a bit for each
   column, from the left. A "square" is the number of one bit. */
#pragma once

#include <throng/puzzle.h>

typedef uint64_t bitboard;

enum { BITBOARD_SIDE = 8, BITBOARD_SQUARES = 64, BITBOARD_SYMMETRIES = 8 };

#define FIRST_COLUMN 0x0101010101010101ULL

/* Gives `square` each set square of `set` in turn, lowest first. */
#define FOR_EACH_SQUARE(square, set)                                                               \
    for (bitboard left_##square = (set), square;                                                   \
         left_##square && ((square) = lowest_square(left_##square), true);                         \
         left_##square &= left_##square - 1)

static inline bitboard square_bit(uint32_t square)
{
    return 1ULL << square;
}

static inline uint32_t lowest_square(bitboard set)
{
    return __builtin_ctzll(set);
}

static inline uint32_t highest_square(bitboard set)
{
    return 63 - __builtin_clzll(set);
}

static inline uint32_t square_count(bitboard set)
{
    return __builtin_popcountll(set);
}

static inline bitboard row_through(uint32_t square)
{
    return 0xffULL << (square & 56);
}

static inline bitboard column_through(uint32_t square)
{
    return FIRST_COLUMN << (square & 7);
}

static inline bitboard squares_below(uint32_t square)
{
    return square_bit(square) - 1;
}

static inline bitboard squares_above(uint32_t square)
{
    return ~1ULL << square;
}

static inline bitboard bitboard_rectangle(uint32_t rows, uint32_t columns)
{
    return (FIRST_COLUMN * squares_below(columns)) >> (BITBOARD_SIDE * (BITBOARD_SIDE - rows));
}

static inline uint8_t square_to_cell(uint32_t square)
{
    return THRONG_PUZZLE_CELL(square / BITBOARD_SIDE, square % BITBOARD_SIDE);
}

/* Empty if the cell lies outside 8 by 8. */
static inline bitboard cell_bit(uint32_t cell)
{
    uint32_t row = cell / THRONG_PUZZLE_MAX_SIDE;
    uint32_t column = cell % THRONG_PUZZLE_MAX_SIDE;
    if (row >= BITBOARD_SIDE || column >= BITBOARD_SIDE)
        return 0;
    return square_bit(row * BITBOARD_SIDE + column);
}

static inline bitboard bitboard_flip_rows(bitboard set, uint32_t rows)
{
    return __builtin_bswap64(set) >> (BITBOARD_SIDE * (BITBOARD_SIDE - rows));
}

/* Exchanges each bit of `mask` with the one `distance` above it. */
static inline bitboard swap_bits(bitboard set, bitboard mask, uint32_t distance)
{
    bitboard differing = (set ^ (set >> distance)) & mask;
    return set ^ differing ^ (differing << distance);
}

static inline bitboard bitboard_flip_columns(bitboard set, uint32_t columns)
{
    set = swap_bits(set, 0x5555555555555555, 1);
    set = swap_bits(set, 0x3333333333333333, 2);
    set = swap_bits(set, 0x0f0f0f0f0f0f0f0f, 4);
    return set >> (BITBOARD_SIDE - columns);
}

static inline bitboard bitboard_transpose(bitboard set)
{
    set = swap_bits(set, 0x00aa00aa00aa00aa, 7);
    set = swap_bits(set, 0x0000cccc0000cccc, 14);
    return swap_bits(set, 0x00000000f0f0f0f0, 28);
}

/* Symmetries 0 to 3 suit any rectangle; 4 to 7 need a square. */
static inline bitboard bitboard_transform(bitboard set, uint32_t symmetry, uint32_t rows,
                                          uint32_t columns)
{
    if (symmetry & 1)
        set = bitboard_flip_columns(set, columns);
    if (symmetry & 2)
        set = bitboard_flip_rows(set, rows);
    return symmetry & 4 ? bitboard_transpose(set) : set;
}

/* One square of a set that is not empty. */
static inline bitboard bitboard_pick(bitboard set, uint64_t *seed)
{
    for (uint32_t skip = throng_puzzle_random(seed, square_count(set)); skip > 0; skip--)
        set &= set - 1;
    return set & -set;
}

static inline bitboard bitboard_pick_many(bitboard set, uint32_t count, uint64_t *seed)
{
    bitboard picked = 0;
    for (; count > 0; count--)
        picked |= bitboard_pick(set & ~picked, seed);
    return picked;
}

static inline void bitboard_paint(bitboard set, char character, throng_puzzle_grid *grid)
{
    FOR_EACH_SQUARE (square, set)
        grid->cells[square / BITBOARD_SIDE][square % BITBOARD_SIDE] = character;
}
