#include "content/puzzle/subset.h"

#include "base/memory.h"

void binomials_fill(binomials *table)
{
    for (uint32_t k = 0; k < COUNT_OF(table->choose); k++) {
        table->choose[k][0] = k == 0;
        for (uint32_t n = 1; n < COUNT_OF(table->choose[k]); n++)
            table->choose[k][n] =
                k == 0 ? 1 : table->choose[k][n - 1] + table->choose[k - 1][n - 1];
    }
}

uint64_t subset_unrank(const binomials *table, uint32_t size, uint64_t rank)
{
    uint64_t subset = 0;
    uint32_t member = 63;
    for (; size > 0; size--) {
        while (table->choose[size][member] > rank)
            member--;
        rank -= table->choose[size][member];
        subset |= 1ULL << member;
    }
    return subset;
}
