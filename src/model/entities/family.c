#include "model/entities/family.h"

#include "model/wire/message.h"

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

throng_id family_replica_key(const throng_entity *root)
{
    throng_id owner = entity_wide(root, HEAD_OWNER);
    return owner ? owner : root->id;
}

uint32_t family_shard(const layout *plan, const throng_entity *root)
{
    throng_id instance = entity_wide(root, HEAD_INSTANCE);
    if (root->type->position || instance == root->id)
        return layout_place(plan, instance, entity_position(root), family_replica_key(root));
    return root->type->is_scoped ? layout_directory_of(plan, root->id) : HOME_SHARD;
}

static bool are_tied(const throng_entity *parent, const throng_entity *child)
{
    return parent && child && parent->standing == ENTITY_OWNED && child->standing == ENTITY_OWNED &&
           entity_wide(child, HEAD_PARENT) == parent->id &&
           entity_attachment(parent, ATTACHED_CHILD, child->id);
}

void family_mend(const entity_list *owned)
{
    for (uint32_t index = 0; index < owned->count; index++) {
        throng_entity *child = owned->items[index];
        throng_id parent = entity_wide(child, HEAD_PARENT);
        if (parent && !(are_tied(table_find(child->table, parent), child) && table_root(child)))
            entity_set_wide(child, HEAD_PARENT, 0);
    }
    for (uint32_t index = 0; index < owned->count; index++) {
        throng_entity *parent = owned->items[index];
        for (uint32_t left = entity_attachments(parent, ATTACHED_CHILD).count; left-- > 0;) {
            throng_id child = entity_attachments(parent, ATTACHED_CHILD).items[left].key;
            if (!are_tied(parent, table_find(parent->table, child)))
                entity_detach(parent, ATTACHED_CHILD, child);
        }
    }
}

family_reader family_begin(cursor in)
{
    cursor ids = take_span(&in, take_u32(&in) * sizeof(throng_id));
    uint64_t tick = take_varint(&in);
    return (family_reader){.ids = ids, .entities = in, .tick = tick};
}

throng_entity *family_next(family_reader *reader, entity_table *table)
{
    throng_id id = take_u64(&reader->ids);
    const throng_entity *known = table_find(table, id);
    bool is_twin = known && known->standing == ENTITY_OWNED;
    return id && !is_twin ? table_read(table, id, take_blob(&reader->entities)) : NULL;
}

bool family_is_avatar_of(cursor family, const schema *described, const char *account)
{
    entity_table table = {.schema = described};
    family_reader reader = family_begin(family);
    const attachment *own = entity_attachment(family_next(&reader, &table), ATTACHED_ACCOUNT, 0);
    bool is_whole = own && strcmp((const char *)own->bytes, account) == 0;
    while (is_whole && reader.ids.left)
        is_whole = family_next(&reader, &table);
    table_release(&table);
    return is_whole && !reader.entities.left;
}
