/* A Bloom filter of ids: how a peer tells others whom it knows, in ten bits each. The salt changes
   from beat to beat, so that a false "known" does not last. */
#pragma once

#include "base/random.h"

enum { FILTER_MAX_BYTES = 640, FILTER_PROBES = 4 };

static inline uint32_t filter_size_for(uint32_t id_count)
{
    return (id_count * 10 + 7) / 8;
}

static inline uint32_t filter_bit(uint64_t hash, int probe, uint32_t size)
{
    return (uint16_t)(hash >> 16 * probe) * size * 8 >> 16;
}

static inline void filter_add(uint8_t *bits, uint32_t size, uint8_t salt, uint64_t id)
{
    uint64_t hash = random_mix(id + salt);
    for (int probe = 0; probe < FILTER_PROBES; probe++) {
        uint32_t bit = filter_bit(hash, probe, size);
        bits[bit / 8] |= 1 << bit % 8;
    }
}

static inline bool filter_has(const uint8_t *bits, uint32_t size, uint8_t salt, uint64_t id)
{
    uint64_t hash = random_mix(id + salt);
    for (int probe = 0; probe < FILTER_PROBES; probe++) {
        uint32_t bit = filter_bit(hash, probe, size);
        if (size == 0 || !(bits[bit / 8] & 1 << bit % 8))
            return false;
    }
    return true;
}
