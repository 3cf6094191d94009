/* An entity with `scope: members` sends each of its readers a copy of itself whenever it changes.
   See copies.h. A stored avatar keeps only the ids of its copies, and asks for them as it returns.
 */
#include "cluster/shard/world.h"

#include "model/entities/copies.h"
#include "model/entities/family.h"

static bool should_read(const throng_entity *original, throng_id reader)
{
    return entity_is_scoped(original) && reader != original->id &&
           (reader == entity_wide(original, HEAD_OWNER) ||
            entity_attachment(original, ATTACHED_MEMBER, reader));
}

/* One that is made within a tick must be older than that of its end. */
static void write_copy(throng_world *world, throng_entity *original, bool is_final, buffer *out)
{
    entity_list family = {0};
    family_list(original, &family);
    put_u64(out, 2 * (world->tick + 1) + is_final);
    family_write(&family, 0, out);
    free(family.items);
}

/* An empty copy takes the reader's away. */
static void send_copy(throng_world *world, throng_id original, throng_id reader, bool is_first,
                      const buffer *copy)
{
    uint32_t start = events_begin(world, ROUTE_SYSTEM, MESSAGE_COPY, reader, original);
    put_u8(&world->sent, is_first);
    put_bytes(&world->sent, copy->items, copy->count);
    message_end(&world->sent, start);
}

/* Returns whether its owner is among the new ones. */
static bool review_readers(throng_world *world, throng_entity *original)
{
    for (uint32_t index = entity_attachments(original, ATTACHED_READER).count; index-- > 0;) {
        throng_id reader = entity_attachments(original, ATTACHED_READER).items[index].key;
        if (should_read(original, reader))
            continue;
        entity_detach(original, ATTACHED_READER, reader);
        send_copy(world, original->id, reader, false, &(buffer){0});
    }
    throng_id owner = entity_wide(original, HEAD_OWNER);
    bool is_owner_new = owner && !entity_attachment(original, ATTACHED_READER, owner);
    for (uint32_t index = 0; index <= throng_group_size(world, original->id); index++) {
        throng_id reader = index ? throng_group_member(world, original->id, index - 1) : owner;
        if (reader && should_read(original, reader) &&
            !entity_attachment(original, ATTACHED_READER, reader))
            entity_attach(original, ATTACHED_READER, reader, (cursor){0});
    }
    return is_owner_new;
}

static void send_to_readers(throng_world *world, throng_entity *original)
{
    bool is_owner_new = review_readers(world, original);
    attachment_span readers = entity_attachments(original, ATTACHED_READER);
    if (!readers.count)
        return;
    buffer copy = {0};
    write_copy(world, original, true, &copy);
    for (uint32_t index = 0; index < readers.count; index++) {
        throng_id reader = readers.items[index].key;
        bool is_first = is_owner_new && reader == entity_wide(original, HEAD_OWNER);
        send_copy(world, original->id, reader, is_first, &copy);
    }
    free(copy.items);
}

/* A type's scope may be another than when the world was saved. */
static void note_changes_of_scope(throng_world *world)
{
    TABLE_EACH (&world->table, entity) {
        if (entity->standing == ENTITY_OWNED && !entity->type->position &&
            entity_is_scoped(entity) != (entity_attachments(entity, ATTACHED_READER).count > 0))
            table_note_change(entity);
    }
}

void scope_send_changes(throng_world *world)
{
    if (world->rebalancing)
        note_changes_of_scope(world);
    id_map sent = {0};
    for (uint32_t index = 0; index < world->table.changed.count; index++) {
        throng_entity *entity = world->table.changed.items[index];
        if (entity->standing != ENTITY_OWNED || entity->type->position)
            continue;
        throng_entity *root = table_root(entity);
        if (!entity_is_scoped(entity) && entity_attachments(entity, ATTACHED_READER).count)
            review_readers(world, entity);
        if (!entity_is_scoped(root) || id_map_get(&sent, root->id))
            continue;
        id_map_put(&sent, root->id, root);
        send_to_readers(world, root);
    }
    free(sent.entries);
}

void scope_note_destroyed(throng_world *world, const throng_entity *entity)
{
    attachment_span readers = entity_attachments(entity, ATTACHED_READER);
    for (uint32_t index = 0; index < readers.count; index++)
        send_copy(world, entity->id, readers.items[index].key, false, &(buffer){0});
}

void scope_ask_for(throng_world *world, throng_id reader, throng_id original)
{
    events_write(world, ROUTE_SYSTEM, MESSAGE_COPY_WANTED, original, reader, (cursor){0});
}

void scope_ask_again(throng_world *world, const throng_entity *reader)
{
    attachment_span copies = entity_attachments(reader, ATTACHED_COPY);
    for (uint32_t index = 0; index < copies.count; index++)
        scope_ask_for(world, reader->id, copies.items[index].key);
}

/* Two that held copies of each other would never come to rest. */
static void take_copy(throng_entity *reader, throng_id original, cursor copy)
{
    if (!copy.left || entity_is_scoped(table_root(reader))) {
        entity_detach(reader, ATTACHED_COPY, original);
        return;
    }
    entity_attach(reader, ATTACHED_COPY, original, copy);
    copies_unpack(reader, original);
}

/* Its owner is in the store, and does not know to ask. An event that has no payload tells it. */
static void leave_word(throng_world *world, throng_id original, throng_id owner)
{
    buffer word = {0};
    message_write(&word, ROUTE_RETURNED, MESSAGE_COPY, owner, original, (cursor){0});
    events_write(world, ROUTE_SYSTEM, MESSAGE_STRANDED, desk_for(owner), 0,
                 cursor_over(word.items, word.count));
    free(word.items);
}

static void answer(throng_world *world, throng_entity *original, throng_id reader)
{
    buffer copy = {0};
    if (entity_attachment(original, ATTACHED_READER, reader))
        write_copy(world, original, false, &copy);
    send_copy(world, original->id, reader, reader == entity_wide(original, HEAD_OWNER), &copy);
    free(copy.items);
}

void scope_take(throng_world *world, throng_entity *entity, const message *arrived)
{
    cursor body = arrived->body;
    bool came_back = arrived->route == ROUTE_RETURNED;
    bool is_first = take_u8(&body);
    if (arrived->kind == MESSAGE_COPY_WANTED && !came_back)
        answer(world, entity, arrived->from);
    else if (arrived->kind == MESSAGE_COPY_WANTED || !came_back)
        take_copy(entity, arrived->from, body);
    else if (is_first)
        leave_word(world, entity->id, arrived->from);
}
