/* The messages that a peer has seen, so that a repeated or replayed one takes effect once.

   Messages overtake each other, so those of the last RECENT_MS or more are known one by one. Of the
   earlier ones, only each origin's highest serial is kept, and no lower one is taken again. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct recent_slot {
    uint64_t origin; /* 0 in an empty one. */
    uint32_t serial;
} recent_slot;

typedef struct recent_table {
    recent_slot *slots;
    uint32_t count, capacity;
    bool is_by_origin; /* It has one slot for each. */
} recent_table;

/* All zeroes is an empty one. */
typedef struct recent_set {
    recent_table young, old;
    uint64_t young_since_ms;
    recent_table floors, old_floors; /* The second is dropped when the first is full. */
} recent_set;

enum { RECENT_MS = 30000, RECENT_MAX_KEYS = 1 << 18, RECENT_MAX_ORIGINS = 1 << 16 };

/* True the first time. When the set is full, everything counts as seen: to forget instead would let
   a broadcast circle for ever. */
bool recent_add(recent_set *set, uint64_t origin, uint32_t serial, uint64_t now_ms);
void recent_free(recent_set *set);
