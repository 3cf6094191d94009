#include "overlay/recent.h"

#include "base/memory.h"

#include <stdlib.h>

/* The key's slot, or the empty one where it belongs. Keys are hashes already, and never 0. */
static uint64_t *slot_of(const recent_generation *keys, uint64_t key)
{
    uint32_t index = (key >> 32) & (keys->capacity - 1);
    while (keys->slots[index] != 0 && keys->slots[index] != key)
        index = (index + 1) & (keys->capacity - 1);
    return &keys->slots[index];
}

static bool holds(const recent_generation *keys, uint64_t key)
{
    return keys->count > 0 && *slot_of(keys, key) == key;
}

static void grow(recent_generation *keys)
{
    recent_generation larger = {
        .slots = NULL, .count = keys->count, .capacity = keys->capacity ? keys->capacity * 2 : 8};
    larger.slots = memory_new(larger.capacity, sizeof *larger.slots);
    for (uint32_t index = 0; index < keys->capacity; index++) {
        if (keys->slots[index] != 0)
            *slot_of(&larger, keys->slots[index]) = keys->slots[index];
    }
    free(keys->slots);
    *keys = larger;
}

bool recent_add(recent_set *set, uint64_t key, uint64_t now_ms)
{
    if (now_ms - set->young_since_ms >= RECENT_MS) {
        free(set->old.slots);
        *set = (recent_set){.old = set->young, .young_since_ms = now_ms};
    }
    key |= 1;
    if (holds(&set->young, key) || holds(&set->old, key) || set->young.count == RECENT_MAX_KEYS)
        return false;
    if (set->young.count * 2 >= set->young.capacity)
        grow(&set->young);
    *slot_of(&set->young, key) = key;
    set->young.count++;
    return true;
}

void recent_free(recent_set *set)
{
    free(set->young.slots);
    free(set->old.slots);
}
