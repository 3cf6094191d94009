/* Numbering the subsets of one size in the order of their values as words. The subset whose members
   are a < b < c has rank C(a, 1) + C(b, 2) + C(c, 3). */
#pragma once

#include <stdint.h>

typedef struct binomials {
    uint64_t choose[65][64]; /* [k][n] holds C(n, k). */
} binomials;

void binomials_fill(binomials *table);

uint64_t subset_unrank(const binomials *table, uint32_t size, uint64_t rank);

/* The subset of the next rank. `subset` must not be empty. */
static inline uint64_t subset_next(uint64_t subset)
{
    uint64_t carried = subset + (subset & -subset);
    return carried | ((subset ^ carried) >> 2 >> __builtin_ctzll(subset));
}
