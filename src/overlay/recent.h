/* The messages seen lately, so that a repeated one takes effect once. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct recent_generation {
    uint64_t *slots;
    uint32_t count, capacity;
} recent_generation;

/* All zeroes is an empty one. A key is remembered for at least RECENT_MS. */
typedef struct recent_set {
    recent_generation young, old;
    uint64_t young_since_ms;
} recent_set;

enum { RECENT_MS = 30000, RECENT_MAX_KEYS = 1 << 18 };

/* True the first time. When the set is full, everything counts as seen: to forget instead would let
   a broadcast circle for ever. */
bool recent_add(recent_set *set, uint64_t key, uint64_t now_ms);
void recent_free(recent_set *set);
