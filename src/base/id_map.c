/* Linear probing, at most half full. */
#include "base/id_map.h"

#include "base/memory.h"

#include <assert.h>
#include <stdlib.h>

static id_map_entry *probe(const id_map *map, uint64_t key)
{
    uint32_t index = id_map_home(map, key);
    while (map->entries[index].key && map->entries[index].key != key)
        index = (index + 1) & (map->capacity - 1);
    return &map->entries[index];
}

bool id_map_try_reserve(id_map *map)
{
    if (map->count * 2 < map->capacity)
        return true;
    id_map old = *map;
    uint32_t capacity = old.capacity ? old.capacity * 2 : 16;
    id_map_entry *entries = memory_try_new(capacity, sizeof *entries);
    if (!entries)
        return false;
    map->entries = entries;
    map->capacity = capacity;
    for (uint32_t index = 0; index < old.capacity; index++) {
        if (old.entries[index].key)
            *probe(map, old.entries[index].key) = old.entries[index];
    }
    free(old.entries);
    return true;
}

void id_map_put(id_map *map, uint64_t key, void *value)
{
    assert(key != 0);
    if (!id_map_try_reserve(map))
        memory_exhausted();
    id_map_entry *entry = probe(map, key);
    map->count += entry->key == 0;
    *entry = (id_map_entry){key, value};
}

void id_map_remove(id_map *map, uint64_t key)
{
    if (!map->count || !probe(map, key)->key)
        return;
    /* Pull later entries of the run back over the hole, so that no search stops short of them. */
    uint32_t wrap = map->capacity - 1;
    uint32_t hole = (uint32_t)(probe(map, key) - map->entries);
    for (uint32_t next = (hole + 1) & wrap; map->entries[next].key; next = (next + 1) & wrap) {
        uint32_t from_home = (next - id_map_home(map, map->entries[next].key)) & wrap;
        if (from_home >= ((next - hole) & wrap)) {
            map->entries[hole] = map->entries[next];
            hole = next;
        }
    }
    map->entries[hole] = (id_map_entry){0};
    map->count--;
}
