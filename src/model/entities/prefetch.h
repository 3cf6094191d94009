/* A large table outgrows the cache, and then finding an entity costs far more than changing it. */
#pragma once

#include "base/prefetch.h"
#include "model/entities/table.h"

enum { PREFETCH_AHEAD = 8, PREFETCHED_WORDS = HEAD_WORDS + 10 };

static inline void entity_prefetch(const throng_entity *entity)
{
    prefetch(entity, sizeof *entity + sizeof(uint64_t) + PREFETCHED_WORDS * sizeof(uint32_t));
}

/* What table_find will read. */
static inline void table_prefetch(const entity_table *table, throng_id id)
{
    if (table->by_id.count)
        __builtin_prefetch(&table->by_id.entries[id_map_home(&table->by_id, id)]);
}

/* The entity at `index`, in a walk that goes on to the next. */
static inline throng_entity *entity_in_turn(const entity_list *list, uint32_t index)
{
    if (index + PREFETCH_AHEAD < list->count)
        entity_prefetch(list->items[index + PREFETCH_AHEAD]);
    return list->items[index];
}
