#include "world/family.h"

void family_list(throng_entity *entity, entity_list *family)
{
    *ARRAY_PUSH(*family) = entity;
    attachment_span children = entity_attachments(entity, ATTACHED_CHILD);
    for (uint32_t index = 0; index < children.count; index++) {
        throng_entity *child = table_find(entity->table, children.items[index].key);
        if (child)
            family_list(child, family);
    }
}

void family_write(const entity_list *family, uint64_t tick, buffer *out)
{
    put_u32(out, family->count);
    for (uint32_t index = 0; index < family->count; index++)
        put_u64(out, family->items[index]->id);
    put_varint(out, tick);
    buffer state = {0};
    for (uint32_t index = 0; index < family->count; index++) {
        state.count = 0;
        entity_write(family->items[index], &state);
        put_blob(out, state.items, state.count);
    }
    free(state.items);
}

family_reader family_begin(cursor in)
{
    cursor ids = take_span(&in, take_u32(&in) * sizeof(throng_id));
    uint64_t tick = take_varint(&in);
    return (family_reader){ids, in, tick};
}

throng_entity *family_next(family_reader *reader, entity_table *table)
{
    throng_id id = take_u64(&reader->ids);
    return id ? table_read(table, id, take_blob(&reader->entities)) : NULL;
}
