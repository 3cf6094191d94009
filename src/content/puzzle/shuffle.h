/* The numbers below a count in a seeded random order, in constant space. */
#pragma once

#include "base/random.h"

typedef struct shuffle {
    uint64_t count;
    uint64_t mask; /* The order is over a power of two; numbers past the count are passed over. */
    uint32_t half_bits;
    uint64_t keys[3];
    uint64_t taken;
} shuffle;

static inline shuffle shuffle_start(uint64_t count, rng random)
{
    uint32_t bits = 64 - __builtin_clzll(count | 2);
    shuffle order = {.count = count, .mask = ~0ULL >> (64 - bits), .half_bits = bits / 2};
    for (uint32_t round = 0; round < 3; round++)
        order.keys[round] = random_next(&random);
    return order;
}

/* Returns false after the last. */
static inline bool shuffle_next(shuffle *order, uint64_t *number)
{
    while (order->taken <= order->mask) {
        uint64_t mixed = order->taken++;
        /* Each of these steps is one to one on numbers of this many bits. */
        for (uint32_t round = 0; round < 3; round++) {
            mixed = (mixed + order->keys[round]) * 0xbf58476d1ce4e5b9 & order->mask;
            mixed ^= mixed >> order->half_bits;
        }
        *number = mixed;
        if (mixed < order->count)
            return true;
    }
    return false;
}
