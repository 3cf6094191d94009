/* Lunar Lockout. A pin slides along its row or column until another pin stops it; the edge stops
   nothing. An X that stops on the target leaves the board, and the puzzle is solved when all have.
 */
#pragma once

#include "content/puzzle/bitboard.h"
#include "content/puzzle/kind.h"

enum { LUNAR_MIN_SIDE = 3, LUNAR_MAX_SIDE = 8 };

typedef struct lunar_board {
    bitboard pins;   /* Helpers and Xs. */
    bitboard marked; /* The Xs. */
    uint32_t side;
    uint32_t target; /* A square. */
} lunar_board;

static inline lunar_board lunar_unpack(const throng_puzzle_board *board)
{
    return (lunar_board){.pins = board->words[0],
                         .marked = board->words[1],
                         .side = (uint32_t)(board->words[2] >> 32),
                         .target = (uint32_t)board->words[2]};
}

static inline void lunar_pack(lunar_board lunar, throng_puzzle_board *board)
{
    board->words[0] = lunar.pins;
    board->words[1] = lunar.marked;
    board->words[2] = (uint64_t)lunar.side << 32 | lunar.target;
}

/* The centre; on an even side, the top left of the four middle squares. */
static inline uint32_t lunar_default_target(uint32_t side)
{
    return (side - 1) / 2 * (BITBOARD_SIDE + 1);
}

/* The squares that the pin at `square` may have slid from. */
static inline bitboard lunar_origins(bitboard pins, uint32_t square, bitboard area)
{
    bitboard origins = 0;
    bitboard pin = square_bit(square);
    for (int vertical = 0; vertical <= 1; vertical++) {
        bitboard line = (vertical ? column_through(square) : row_through(square)) & area;
        uint32_t stride = vertical ? BITBOARD_SIDE : 1;
        bitboard others = pins & line;

        bitboard after = line & squares_above(square);
        bitboard free_after = after & ~pins & ((pins & after) - 1);
        bitboard before = line & squares_below(square);
        bitboard free_before = before & ~pins & (~0ULL << highest_square((pins & before) | 1));

        /* It came from the side opposite to the pin that stopped it. */
        origins |= others & (pin >> stride) ? free_after : 0;
        origins |= others & (pin << stride) ? free_before : 0;
    }
    return origins;
}
