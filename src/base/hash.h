/* A hash of bytes. Stored data holds its results, so it never changes. */
#pragma once

#include "base/random.h"

#include <stddef.h>

static inline uint64_t hash_bytes(uint64_t seed, const void *bytes, size_t size)
{
    for (size_t index = 0; index < size; index++)
        seed = random_mix(seed + ((const uint8_t *)bytes)[index]);
    return seed;
}
