/* Seeded random numbers (SplitMix64). One word of state, so that it can live in an entity. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct rng {
    uint64_t state;
} rng;

/* Scrambles a word, one to one. Also a good hash of an integer. */
static inline uint64_t random_mix(uint64_t word)
{
    word = (word ^ (word >> 30)) * 0xbf58476d1ce4e5b9;
    word = (word ^ (word >> 27)) * 0x94d049bb133111eb;
    return word ^ (word >> 31);
}

/* One of a seed's many independent streams. A stream for each task, and not for each thread, gives
   the same result on any number of threads. */
static inline rng random_stream(uint64_t seed, uint64_t stream)
{
    return (rng){random_mix(random_mix(seed + 1) + stream)};
}

static inline uint64_t random_next(rng *random)
{
    random->state += 0x9e3779b97f4a7c15;
    return random_mix(random->state);
}

/* From 0 to limit - 1. */
static inline uint64_t random_below(rng *random, uint64_t limit)
{
    uint64_t word = random_next(random);
#ifdef __SIZEOF_INT128__
    return (uint64_t)(((__uint128_t)word * limit) >> 64);
#else
    uint64_t low = (word & UINT32_MAX) * (limit & UINT32_MAX);
    uint64_t middle = (word >> 32) * (limit & UINT32_MAX) + (low >> 32);
    uint64_t other = (word & UINT32_MAX) * (limit >> 32) + (middle & UINT32_MAX);
    return (word >> 32) * (limit >> 32) + (middle >> 32) + (other >> 32);
#endif
}

/* From 0 up to, but never, 1. */
static inline double random_unit(rng *random)
{
    return (double)(random_next(random) >> 11) * 0x1p-53;
}

static inline double random_between(rng *random, double low, double high)
{
    return low + (high - low) * random_unit(random);
}

static inline bool random_chance(rng *random, double probability)
{
    return random_unit(random) < probability;
}

/* Mean 0, standard deviation 1. */
double random_normal(rng *random);
