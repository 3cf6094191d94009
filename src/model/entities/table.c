#include "model/entities/table.h"

#include "model/entities/conversion.h"
#include "model/entities/prefetch.h"
#include "model/wire/frame.h"

#include <assert.h>

throng_entity *table_insert(entity_table *table, throng_entity *entity)
{
    entity->table = table;
    if (table_find(table, entity->id)) /* Only damaged bytes give an id twice. */
        table_remove(table_find(table, entity->id));
    id_map_put(&table->by_id, entity->id, entity);
    *ARRAY_PUSH(table->changed) = entity;
    return entity;
}

throng_entity *table_add(entity_table *table, throng_id id, const schema_type *type)
{
    return table_insert(table, entity_create(id, type));
}

static throng_entity *read_earlier(entity_table *table, throng_entity *stated, cursor in)
{
    g_auto(carrier) own = {.present = table->schema, .skips_undone = !table->is_following};
    throng_entity *converted = entity_read(stated, &in)
                                   ? entity_convert(stated, table->carrier ? table->carrier : &own)
                                   : NULL;
    throng_entity *entity = table_find(table, stated->id);
    if (!converted || (entity && entity->type != converted->type)) {
        entity_free(converted);
        entity_free(stated);
        return NULL;
    }
    if (entity)
        entity_take_state(entity, converted);
    else
        entity = table_insert(table, converted);
    entity_free(entity->as_stated);
    entity->as_stated = stated;
    if (!table->is_following)
        g_clear_pointer(&entity->as_stated, entity_free);
    return entity;
}

throng_entity *table_read(entity_table *table, throng_id id, cursor in)
{
    const schema_type *type = schema_type_numbered(table->schema, take_varint(&in));
    if (!id || !type || type->role != ROLE_ENTITY)
        return NULL;
    if (type->number / GENERATION_NUMBERS != table->schema->generation)
        return read_earlier(table, entity_create(id, type), in);
    throng_entity *entity = table_find(table, id);
    if (entity && entity->type != type)
        return NULL;
    entity = entity ? entity : table_add(table, id, type);
    g_clear_pointer(&entity->as_stated, entity_free);
    if (entity_read(entity, &in))
        return entity;
    table_remove(entity);
    return NULL;
}

static void point_into(const schema *present, throng_entity *entity)
{
    for (; entity; entity = entity->as_stated)
        entity->type = schema_type_numbered(present, entity->type->number);
}

static throng_entity *convert_member(throng_entity *old, carrier *by)
{
    throng_entity *entity = entity_convert(old, by);
    entity->table = old->table;
    entity->source = old->source;
    entity->standing = old->standing;
    entity->ticks_adrift = old->ticks_adrift;
    entity->history = g_steal_pointer(&old->history);
    entity->as_stated = g_steal_pointer(&old->as_stated);
    old->changed = true;
    if (old->standing == ENTITY_FOLLOWED && !entity->as_stated)
        entity->as_stated = old;
    else
        entity_free(old);
    return entity;
}

void table_take_schema(entity_table *table, const schema *present)
{
    bool is_same = present->generation == table->schema->generation;
    if (!is_same)
        table_settle(table);
    table->schema = present;
    for (uint32_t index = 0; index < table->changed.count; index++)
        point_into(present, table->changed.items[index]);
    g_auto(carrier) by = {.present = present};
    TABLE_EACH (table, entity) {
        point_into(present, entity);
        if (is_same)
            continue;
        table->by_id.entries[at].value = convert_member(entity, &by);
        *ARRAY_PUSH(table->changed) = table->by_id.entries[at].value;
    }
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
        throng_entity *entity = entity_in_turn(&table->changed, index);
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
