/* Reverse moves among the boards of an index. */
#pragma once

#include "base/parallel.h"
#include "content/puzzle/lunar/index.h"

/* A board with its X at home. */
typedef struct lunar_position {
    bitboard helpers;
    uint32_t home;
} lunar_position;

/* The pins that have a neighbour on one side and room on the other: only these can have slid. */
KERNEL_INLINE bitboard lunar_stopped_pins(bitboard pins, bitboard area)
{
    bitboard room = area & ~pins;
    return pins & ((pins << 1 & room >> 1) | (pins >> 1 & room << 1) |
                   (pins << BITBOARD_SIDE & room >> BITBOARD_SIDE) |
                   (pins >> BITBOARD_SIDE & room << BITBOARD_SIDE));
}

/* Returns how many it wrote, at most THRONG_PUZZLE_MAX_MOVES. */
KERNEL_INLINE uint32_t lunar_predecessors(const lunar_index *index, lunar_position place,
                                          lunar_position *earlier)
{
    uint32_t x = index->homes[place.home].square;
    bitboard pins = place.helpers | square_bit(x);
    bitboard stopped = lunar_stopped_pins(pins, index->area);
    uint32_t count = 0;
    FOR_EACH_SQUARE (helper, stopped & place.helpers) {
        bitboard others = place.helpers ^ square_bit(helper);
        FOR_EACH_SQUARE (origin, lunar_origins(pins, helper, index->area))
            earlier[count++] = (lunar_position){others | square_bit(origin), place.home};
    }
    if (stopped & square_bit(x)) {
        FOR_EACH_SQUARE (origin, lunar_origins(pins, x, index->area) & ~square_bit(index->target)) {
            bitboard helpers = lunar_index_transform(index, place.helpers, index->way_home[origin]);
            earlier[count++] = (lunar_position){helpers, index->home_of[origin]};
        }
    }
    return count;
}
