/* The directory is one entity on the home shard, which every other shard shadows. It knows which
   entity has each name; and each account, if the game ever asks for one. */
#include "cluster/shard/world.h"

enum { MOST_NAMES = 100000 };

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
    throng_id former = listing_find(directory, hash);
    uint64_t names = listing_counter(directory, COUNTER_NAMES);
    if (kind == MESSAGE_NAME && former != entity) {
        entity_attach_number(directory, ATTACHED_LISTING, hash, entity);
        names += !former;
    } else if (kind == MESSAGE_UNNAME && former == entity) {
        entity_detach(directory, ATTACHED_LISTING, hash);
        names -= names > 0;
    }
    if (hash % 2 == 0 && names != listing_counter(directory, COUNTER_NAMES))
        entity_attach_number(directory, ATTACHED_COUNTER, COUNTER_NAMES, names);
}

void directory_announce(throng_world *world, message_kind kind, throng_id avatar, uint64_t hash)
{
    throng_entity *directory = world_owned(world, DIRECTORY_ID);
    if (world->game->finds_accounts && directory)
        change_listing(directory, kind, avatar, hash);
    else if (world->game->finds_accounts)
        events_write_as(world, desk_for(hash),
                        &(message){.route = ROUTE_SYSTEM,
                                   .kind = kind,
                                   .to = DIRECTORY_ID,
                                   .from = avatar,
                                   .body = cursor_over(&hash, sizeof hash)});
}

static void forget_accounts(throng_entity *directory)
{
    for (uint32_t index = entity_attachments(directory, ATTACHED_LISTING).count; index-- > 0;) {
        uint64_t hash = entity_attachments(directory, ATTACHED_LISTING).items[index].key;
        if (hash % 2)
            entity_detach(directory, ATTACHED_LISTING, hash);
    }
}

void directory_review_accounts(throng_world *world)
{
    bool finds = world->game->finds_accounts;
    if (!finds && world_owned(world, DIRECTORY_ID))
        forget_accounts(world_owned(world, DIRECTORY_ID));
    if (!layout_has_desks(world->plan, &world->self) ||
        finds == desk_counter_read(&world->records, DESK_ANNOUNCED))
        return;
    desks_set_counter(world, DESK_ANNOUNCED, finds);
    RECORDS_EACH (&world->records, RECORD_ACCOUNT, hash)
        directory_announce(world, MESSAGE_NAME, desk_find_avatar(&world->records, hash), hash);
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
    if (!former.count &&
        listing_counter(table_find(&world->table, DIRECTORY_ID), COUNTER_NAMES) >= MOST_NAMES) {
        throng_log(world, "throng_set_name: a world has at most %d names", MOST_NAMES);
        return false;
    }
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
    if (arrived->kind == MESSAGE_NAME || arrived->kind == MESSAGE_UNNAME)
        change_listing(directory, arrived->kind, arrived->from, take_u64(&arrived->body));
    else if (arrived->kind == MESSAGE_DOOR)
        world_take_door(world, directory, arrived->body);
    else
        desks_take(world, DIRECTORY_ID, arrived);
}
