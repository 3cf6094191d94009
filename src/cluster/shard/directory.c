/* The directory is one entity on the home shard, which every other shard shadows. It knows which
   entity has each name and account, and which instances exist, so it makes avatars and instances.
 */
#include "cluster/shard/world.h"

throng_id throng_find_name(const throng_world *world, const char *name)
{
    return listing_find(table_find(&world->table, DIRECTORY_ID), listing_hash_name(name));
}

throng_id throng_find_account(const throng_world *world, const char *account)
{
    return listing_find(table_find(&world->table, DIRECTORY_ID), listing_hash_account(account));
}

static void change_listing(throng_entity *directory, message_kind kind, throng_id entity,
                           uint64_t hash)
{
    if (kind == MESSAGE_NAME)
        entity_attach(directory, ATTACHED_LISTING, hash, cursor_over(&entity, sizeof entity));
    else if (listing_find(directory, hash) == entity)
        entity_detach(directory, ATTACHED_LISTING, hash);
}

/* On the home shard it holds at once. It is posted as well if an earlier change may yet come. */
static void announce_name(throng_world *world, message_kind kind, const throng_entity *entity,
                          bool may_be_overtaking)
{
    attachment_span name = entity_attachments(entity, ATTACHED_NAME);
    throng_entity *directory = world_owned(world, DIRECTORY_ID);
    if (name.count && directory)
        change_listing(directory, kind, entity->id, name.items->key);
    if (name.count &&
        (!directory || may_be_overtaking || flows_find(&world->flows, entity->id, DIRECTORY_ID)))
        events_post(world, kind, DIRECTORY_ID, entity->id, name.items->key);
}

bool throng_set_name(throng_world *world, throng_id entity, const char *name)
{
    throng_entity *found = entities_editable(world, entity);
    if (!found)
        return false;
    attachment_span former = entity_attachments(found, ATTACHED_NAME);
    directory_note_destroyed(world, found);
    if (former.count)
        entity_detach(found, ATTACHED_NAME, former.items->key);
    entity_attach(found, ATTACHED_NAME, listing_hash_name(name), (cursor){0});
    announce_name(world, MESSAGE_NAME, found, false);
    return true;
}

void directory_list_name_again(throng_world *world, const throng_entity *entity)
{
    announce_name(world, MESSAGE_NAME, entity, true);
}

void directory_note_destroyed(throng_world *world, const throng_entity *entity)
{
    announce_name(world, MESSAGE_UNNAME, entity, false);
}

void directory_found_world(throng_world *world)
{
    entities_spawn(world, DIRECTORY_ID, &world->game->schema->builtin, (throng_place){0});
    calls_begin(world, CALL_START, NULL, (call_details){0});
    if (world->game->callbacks.start)
        world->game->callbacks.start(world, NULL, 0);
    calls_end(world);
}

void directory_take(throng_world *world, throng_entity *directory, message *arrived)
{
    if (arrived->kind == MESSAGE_JOIN || arrived->kind == MESSAGE_LEAVE ||
        arrived->kind == MESSAGE_FETCHED || arrived->kind == MESSAGE_DEPARTED)
        accounts_take(world, directory, arrived);
    else if (arrived->kind == MESSAGE_NAME || arrived->kind == MESSAGE_UNNAME)
        change_listing(directory, arrived->kind, arrived->from, take_u64(&arrived->body));
    else if (arrived->kind == MESSAGE_ENTER)
        instances_admit(world, directory, arrived);
    else if (arrived->kind == MESSAGE_DOOR)
        world_take_door(world, directory, arrived->body);
    else
        outside_take(world, directory, arrived);
}
