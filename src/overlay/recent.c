#include "overlay/recent.h"

#include "base/memory.h"
#include "base/random.h"

#include <stdlib.h>

/* The message's slot, or the empty one where it belongs. */
static recent_slot *slot_of(const recent_table *table, recent_slot message)
{
    uint64_t hash =
        random_mix(random_mix(message.origin) + (table->is_by_origin ? 0 : message.serial));
    for (uint32_t index = hash >> 32;; index++) {
        recent_slot *slot = &table->slots[index & (table->capacity - 1)];
        if (!slot->origin || (slot->origin == message.origin &&
                              (table->is_by_origin || slot->serial == message.serial)))
            return slot;
    }
}

static bool covers(const recent_table *table, recent_slot message)
{
    const recent_slot *slot = table->count > 0 ? slot_of(table, message) : NULL;
    return slot && slot->origin && message.serial <= slot->serial;
}

static void grow(recent_table *table)
{
    recent_table larger = *table;
    larger.capacity = table->capacity ? table->capacity * 2 : 8;
    larger.slots = memory_new(larger.capacity, sizeof *larger.slots);
    for (uint32_t index = 0; index < table->capacity; index++) {
        if (table->slots[index].origin)
            *slot_of(&larger, table->slots[index]) = table->slots[index];
    }
    free(table->slots);
    *table = larger;
}

static void put(recent_table *table, recent_slot message)
{
    if (table->count * 2 >= table->capacity)
        grow(table);
    recent_slot *slot = slot_of(table, message);
    table->count += !slot->origin;
    if (message.serial >= slot->serial)
        *slot = message;
}

static void raise_floor(recent_set *set, recent_slot message)
{
    if (set->floors.count == RECENT_MAX_ORIGINS) {
        free(set->old_floors.slots);
        set->old_floors = set->floors;
        set->floors = (recent_table){0};
    }
    set->floors.is_by_origin = true;
    put(&set->floors, message);
}

static void age(recent_set *set, uint64_t now_ms)
{
    for (uint32_t index = 0; index < set->old.capacity; index++) {
        if (set->old.slots[index].origin)
            raise_floor(set, set->old.slots[index]);
    }
    free(set->old.slots);
    set->old = set->young;
    set->young = (recent_table){0};
    set->young_since_ms = now_ms;
}

bool recent_add(recent_set *set, uint64_t origin, uint32_t serial, uint64_t now_ms)
{
    if (now_ms - set->young_since_ms >= RECENT_MS)
        age(set, now_ms);
    const recent_slot message = {origin, serial};
    if (covers(&set->young, message) || covers(&set->old, message) ||
        covers(&set->floors, message) || covers(&set->old_floors, message) ||
        set->young.count == RECENT_MAX_KEYS)
        return false;
    put(&set->young, message);
    return true;
}

void recent_free(recent_set *set)
{
    free(set->young.slots);
    free(set->old.slots);
    free(set->floors.slots);
    free(set->old_floors.slots);
}
