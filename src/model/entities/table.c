#include "model/entities/table.h"

#include "model/wire/frame.h"

#include <assert.h>

throng_entity *table_add(entity_table *table, throng_id id, const schema_type *type)
{
    size_t dirty_bytes = (type->root.words + 63) / 64 * sizeof(uint64_t);
    throng_entity *entity =
        memory_new(1, sizeof *entity + dirty_bytes + type->root.words * sizeof(uint32_t));
    entity->id = id;
    entity->type = type;
    entity->table = table;
    entity->dirty = (uint64_t *)(entity + 1);
    entity->words = (uint32_t *)((uint8_t *)entity->dirty + dirty_bytes);
    entity->replaced = true;
    if (table_find(table, id)) /* Only damaged bytes give an id twice. */
        table_remove(table_find(table, id));
    id_map_put(&table->by_id, id, entity);
    table_note_change(entity);
    return entity;
}

throng_entity *table_read(entity_table *table, throng_id id, cursor in)
{
    uint64_t index = take_varint(&in);
    const schema_type *type = index == table->schema->builtin.index
                                  ? &table->schema->builtin
                                  : schema_type_at(table->schema, index, ROLE_ENTITY);
    throng_entity *entity = table_find(table, id);
    if (!id || !type || (entity && entity->type != type))
        return NULL;
    entity = entity ? entity : table_add(table, id, type);
    if (entity_read(entity, &in))
        return entity;
    table_remove(entity);
    return NULL;
}

void table_remove(throng_entity *entity)
{
    assert(entity->standing != ENTITY_GONE);
    entity->standing = ENTITY_GONE;
    id_map_remove(&entity->table->by_id, entity->id);
    table_note_change(entity);
}

throng_entity *table_root(const throng_entity *entity)
{
    for (int depth = 0; entity && depth <= MAX_FAMILY_DEPTH; depth++) {
        throng_id parent = entity_wide(entity, HEAD_PARENT);
        if (!parent)
            return (throng_entity *)entity;
        entity = table_find(entity->table, parent);
    }
    return NULL;
}

static int compare_ids(const void *first, const void *second)
{
    throng_id a = (*(throng_entity *const *)first)->id;
    throng_id b = (*(throng_entity *const *)second)->id;
    return (a > b) - (a < b);
}

void table_sort(throng_entity **entities, uint32_t count)
{
    if (count)
        qsort(entities, count, sizeof *entities, compare_ids);
}

void table_settle(entity_table *table)
{
    for (uint32_t index = 0; index < table->changed.count; index++) {
        throng_entity *entity = table->changed.items[index];
        if (entity->standing == ENTITY_GONE) {
            entity_free(entity);
            continue;
        }
        for (uint32_t block = 0; block < entity_dirty_blocks(entity); block++)
            entity->dirty[block] = 0;
        entity->changed = false;
        entity->replaced = false;
        entity->regrouped = false;
        entity->spawned = false;
        entity->resting = false;
        entity->haste = 0;
        entity->reattached.count = 0;
    }
    table->changed.count = 0;
}

void table_release(entity_table *table)
{
    table_settle(table);
    TABLE_EACH (table, entity)
        entity_free(entity);
    free(table->by_id.entries);
    free(table->changed.items);
}
