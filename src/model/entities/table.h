/* The entities that one shard or mirror knows, and which of them have changed. */
#pragma once

#include "base/id_map.h"
#include "model/entities/entity.h"

#include <glib.h>

typedef ARRAY(throng_entity *) entity_list;

typedef struct entity_table {
    const schema *schema; /* Set this, and leave the rest zero. */
    id_map by_id;
    entity_list changed; /* Since it last settled. Those that are gone too. */
    /* For reading entities of earlier schemas. With the first, each keeps its `as_stated`. The
       second may be NULL. */
    bool is_following;
    struct carrier *carrier;
} entity_table;

static inline throng_entity *table_find(const entity_table *table, throng_id id)
{
    return id_map_get(&table->by_id, id);
}

static inline void table_note_change(throng_entity *entity)
{
    if (!entity->changed)
        *ARRAY_PUSH(entity->table->changed) = entity;
    entity->changed = true;
}

/* Every entity, in no order. The table must not gain or lose any meanwhile. */
#define TABLE_EACH(table, entity)                                                                  \
    for (uint32_t at = 0; at < (table)->by_id.capacity; at++)                                      \
        for (throng_entity * (entity) = (table)->by_id.entries[at].value; (entity); (entity) = NULL)

/* An owned entity with all words zero. */
throng_entity *table_add(entity_table *table, throng_id id, const schema_type *type);
/* Takes one that entity_create has made. */
throng_entity *table_insert(entity_table *table, throng_entity *entity);
/* Adds or overwrites an entity from what entity_write wrote, under this schema or an earlier one.
   NULL if that is malformed. */
throng_entity *table_read(entity_table *table, throng_id id, cursor in);
/* Goes on under a schema of the same lineage. If that is a later generation, the table settles, and
   each entity gives way to a new one that has no slot. */
void table_take_schema(entity_table *table, const schema *present);
/* It can no longer be found, but pointers to it hold until the table settles. */
void table_remove(throng_entity *entity);

/* The top of its family. NULL if an ancestor is unknown. */
throng_entity *table_root(const throng_entity *entity);

/* Puts entities in order of id. */
void table_sort(throng_entity **entities, uint32_t count);

/* Forgets what changed, and frees what is gone. */
void table_settle(entity_table *table);
void table_release(entity_table *table);
