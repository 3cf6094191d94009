#include "content/puzzle/lunar/index.h"

static uint32_t image_of(const lunar_index *index, uint32_t square, uint32_t symmetry)
{
    return lowest_square(lunar_index_transform(index, square_bit(square), symmetry));
}

static void add_home(lunar_index *index, uint32_t square)
{
    lunar_home *home = &index->homes[index->home_count++];
    home->square = square;
    uint32_t order = 0;
    FOR_EACH_SQUARE (other, index->area & ~square_bit(square))
        home->order[other] = order++;
}

void lunar_index_fill(lunar_index *index, uint32_t side, uint32_t target)
{
    *index = (lunar_index){.side = side, .target = target, .area = bitboard_rectangle(side, side)};
    binomials_fill(&index->binomials);
    FOR_EACH_SQUARE (square, index->area & ~square_bit(target)) {
        uint32_t lowest = square;
        uint32_t mirror = 0;
        for (uint32_t symmetry = 1; symmetry < BITBOARD_SYMMETRIES; symmetry++) {
            if (image_of(index, target, symmetry) != target)
                continue;
            uint32_t image = image_of(index, square, symmetry);
            if (image == square)
                mirror = symmetry;
            if (image < lowest) {
                lowest = image;
                index->way_home[square] = symmetry;
            }
        }
        if (lowest == square) {
            index->home_of[square] = index->home_count;
            add_home(index, square);
            index->homes[index->home_of[square]].mirror = mirror;
        }
        index->home_of[square] = index->home_of[lowest];
        index->homes[index->home_of[square]].images++;
    }
}

bitboard lunar_index_spread(uint64_t subset, bitboard places)
{
    bitboard picked = 0;
    for (; subset; subset >>= 1, places &= places - 1)
        picked |= places & -places & -(subset & 1);
    return picked;
}
