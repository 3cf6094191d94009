/* The directory is one entity on the home shard, which every other shard shadows. It knows which
   entity has each name and account, and which instances exist, so it makes avatars and instances.
 */
#include "cluster/shard/world.h"

#include "model/geometry/boxes.h"

static const double vacancy_seconds = 2;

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
    if (world->game->callbacks.start)
        world->game->callbacks.start(world, NULL, 0);
}

/* Instances -------------------------------------------------------------------------------------
 */

bool throng_enter(throng_world *world, throng_id avatar, const char *area, throng_id party,
                  throng_vec3 position)
{
    uint32_t index = 0;
    while (index < world->game->areas.count &&
           strcmp(world->game->areas.items[index].name, area) != 0)
        index++;
    if (index == world->game->areas.count) {
        throng_log(world, "throng_enter: world.yaml has no '%s' under instances", area);
        return false;
    }
    if (!world_owned(world, avatar) || !throng_account(world, avatar))
        return false;
    buffer *out = &world->sent;
    uint32_t start = events_begin(world, ROUTE_SYSTEM, MESSAGE_ENTER, DIRECTORY_ID, avatar);
    put_varint(out, world->game->areas.items[index].key);
    put_u64(out, party);
    put_vec3(out, position);
    message_end(out, start);
    return true;
}

static bool is_full(const throng_world *world, throng_id instance)
{
    for (uint32_t index = 0; index < world->plan->shards.count; index++) {
        if (world->plan->shards.items[index].instance == instance)
            return world->plan->shards.items[index].is_full;
    }
    return false;
}

/* `purpose` is the area and the party. A copy that already counts this avatar comes first. */
static throng_id find_instance(throng_world *world, const throng_entity *directory, cursor purpose,
                               uint32_t capacity, throng_id avatar)
{
    throng_id with_room = 0;
    attachment_span instances = entity_attachments(directory, ATTACHED_INSTANCE);
    for (uint32_t index = 0; index < instances.count; index++) {
        const attachment *listed = &instances.items[index];
        if (listed->size != purpose.left || memcmp(listed->bytes, purpose.at, purpose.left) != 0)
            continue;
        if (entity_attachment(world_owned(world, listed->key), ATTACHED_MEMBER, avatar))
            return listed->key;
        if (!with_room && throng_group_size(world, listed->key) < capacity &&
            !is_full(world, listed->key))
            with_room = listed->key;
    }
    return with_room;
}

/* A new instance runs here until the director gives it a shard of its own. */
static void admit(throng_world *world, throng_entity *directory, const message *arrived)
{
    cursor position = arrived->body;
    cursor purpose = take_span(&position, position.left - sizeof(throng_vec3));
    const instance_area *area = game_find_area(world->game, take_varint((cursor[]){purpose}));
    if (!area)
        return;
    throng_id instance = find_instance(world, directory, purpose, area->capacity, arrived->from);
    if (!instance) {
        instance = entities_spawn(world, 0, &world->game->schema->builtin, (throng_place){0})->id;
        entity_attach(directory, ATTACHED_INSTANCE, instance, purpose);
        if (world->game->callbacks.start)
            world->game->callbacks.start(world, area->name, instance);
    }
    throng_group_add(world, instance, arrived->from);
    events_write(world, ROUTE_SYSTEM, MESSAGE_ADMIT, arrived->from, instance, position);
}

void directory_note_vacant(throng_world *world, throng_entity *group)
{
    if (group->type == &world->game->schema->builtin && !throng_group_size(world, group->id))
        timers_start(group, TIMER_VACANCY, world_ticks_in(world, vacancy_seconds));
}

/* The director then closes its shard, whose entities come here and are destroyed. */
void directory_close_if_vacant(throng_world *world, throng_entity *instance)
{
    if (throng_group_size(world, instance->id))
        return;
    entity_detach(world_owned(world, DIRECTORY_ID), ATTACHED_INSTANCE, instance->id);
    entities_destroy(world, instance);
    world->rebalancing = true;
}

void directory_take(throng_world *world, throng_entity *directory, message *arrived)
{
    if (arrived->kind == MESSAGE_JOIN || arrived->kind == MESSAGE_LEAVE ||
        arrived->kind == MESSAGE_FETCHED || arrived->kind == MESSAGE_DEPARTED)
        accounts_take(world, directory, arrived);
    else if (arrived->kind == MESSAGE_NAME || arrived->kind == MESSAGE_UNNAME)
        change_listing(directory, arrived->kind, arrived->from, take_u64(&arrived->body));
    else if (arrived->kind == MESSAGE_ENTER)
        admit(world, directory, arrived);
    else
        outside_take(world, directory, arrived);
}
