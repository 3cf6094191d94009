/* A hash table from nonzero 64-bit keys to pointers, for hot paths and for code without GLib. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct id_map_entry {
    uint64_t key; /* 0 marks a free entry. */
    void *value;
} id_map_entry;

/* All zeroes is an empty one. Release with free(map.entries). */
typedef struct id_map {
    id_map_entry *entries;
    uint32_t count, capacity;
} id_map;

static inline uint32_t id_map_home(const id_map *map, uint64_t key)
{
    return (uint32_t)((key * 0x9e3779b97f4a7c15) >> 32) & (map->capacity - 1);
}

static inline void *id_map_get(const id_map *map, uint64_t key)
{
    if (!map->count)
        return NULL;
    uint32_t index = id_map_home(map, key);
    while (map->entries[index].key && map->entries[index].key != key)
        index = (index + 1) & (map->capacity - 1);
    return map->entries[index].value;
}

/* Makes room for one more key, so that putting it allocates nothing. */
bool id_map_try_reserve(id_map *map);
void id_map_put(id_map *map, uint64_t key, void *value);
void id_map_remove(id_map *map, uint64_t key);
