/* Fling! A ball may be flung at another that is not its neighbour. It stops before that ball, which
   rolls on to the next, and the last one leaves. One ball left wins. A board is one bitboard. */
#pragma once

#include "content/puzzle/bitboard.h"
#include "content/puzzle/kind.h"

enum { FLING_ROWS = 8, FLING_COLUMNS = 7, FLING_CELLS = FLING_ROWS * FLING_COLUMNS };

/* Each ball stops just short of where the next one was. So the flung ball seems to vanish, and all
   the balls `ahead` of it to step back. These two fling towards higher and lower squares. */
static inline bitboard fling_forwards(bitboard balls, uint32_t flung, bitboard ahead,
                                      uint32_t stride)
{
    return (balls ^ square_bit(flung) ^ ahead) | ahead >> stride;
}

static inline bitboard fling_backwards(bitboard balls, uint32_t flung, bitboard ahead,
                                       uint32_t stride)
{
    return (balls ^ square_bit(flung) ^ ahead) | ahead << stride;
}
