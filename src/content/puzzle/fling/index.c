#include "content/puzzle/fling/index.h"

#include "base/memory.h"

/* Two rows rank as they do without their last ball, plus that ball's share. */
static void rank_pairs(const binomials *table, const uint8_t *count_cells, uint32_t earlier_balls,
                       uint32_t earlier_cells, uint32_t *ranks)
{
    for (uint32_t last = 0; last < PAIR_CELLS; last++) {
        half ball = half_from_subset(square_bit(last));
        for (uint32_t cells = 0; cells < square_bit(last); cells++) {
            half rest = half_from_subset(cells);
            uint32_t count = earlier_balls + count_cells[cells] + 1;
            ranks[rest | ball] = ranks[rest] + table->choose[count][earlier_cells + last];
        }
    }
}

void fling_index_fill(fling_index *index)
{
    binomials_fill(&index->binomials);
    uint8_t count_cells[1 << PAIR_CELLS] = {0};
    for (uint32_t cells = 1; cells < COUNT_OF(count_cells); cells++)
        count_cells[cells] = count_cells[cells / 2] + cells % 2;
    rank_pairs(&index->binomials, count_cells, 0, 0, index->first_ranks);
    for (uint32_t earlier = 0; earlier <= PAIR_CELLS; earlier++)
        rank_pairs(&index->binomials, count_cells, earlier, PAIR_CELLS,
                   index->second_ranks[earlier]);
    for (uint32_t balls = 0; balls <= FLING_CELLS; balls++) {
        uint64_t *offsets = index->offsets[balls];
        offsets[0] = 0;
        for (uint32_t near = 0; near <= balls; near++)
            offsets[near + 1] =
                offsets[near] +
                half_count(index, near) * bit_matrix_words(half_count(index, balls - near));
    }
}
