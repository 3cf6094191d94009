#include "content/puzzle/fling/index.h"

#include "base/memory.h"

static uint32_t rank_row(const fling_index *index, uint32_t row, uint32_t earlier, uint32_t pattern)
{
    uint32_t rank = 0;
    FOR_EACH_SQUARE (column, pattern)
        rank += index->binomials.choose[++earlier][row * FLING_COLUMNS + column];
    return rank;
}

void fling_index_fill(fling_index *index)
{
    binomials_fill(&index->binomials);
    for (uint32_t row = 0; row < HALF_ROWS; row++) {
        for (uint32_t earlier = 0; earlier <= row * FLING_COLUMNS; earlier++) {
            for (uint32_t pattern = 0; pattern < ROW_PATTERNS; pattern++)
                index->row_ranks[row][earlier][pattern] = rank_row(index, row, earlier, pattern);
        }
    }
    for (uint32_t balls = 0; balls <= FLING_CELLS; balls++) {
        uint64_t *offsets = index->offsets[balls];
        offsets[0] = 0;
        for (uint32_t near = 0; near <= balls; near++)
            offsets[near + 1] =
                offsets[near] +
                half_count(index, near) * bit_matrix_words(half_count(index, balls - near));
    }
}
