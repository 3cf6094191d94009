/* Private copies of areas. Each is an entity that lies within itself, so it is on the shard that
   has all else in it. It is the group of its avatars, and has its purpose and its open doors. */
#include "cluster/shard/world.h"

#include "model/geometry/boxes.h"
#include "model/map/loaded_map.h"

static bool enter(throng_world *world, throng_id avatar, const char *name, throng_id party,
                  throng_vec3 position, const throng_payload *payload)
{
    const game_area *area = areas_find_name(&world->game->areas, name);
    if (!area) {
        throng_log(world, "throng_enter: world.yaml has no '%s' under instances or areas", name);
        return false;
    }
    if (!world_owned(world, avatar) || !throng_account(world, avatar))
        return false;
    if (area->is_lasting)
        return throng_teleport(world, avatar, (throng_place){position, area->key});
    buffer entry = {0};
    put_varint(&entry, area->key);
    put_u64(&entry, party);
    put_vec3(&entry, position);
    if (payload)
        events_write_payload(world, *payload, &entry);
    cursor bytes = cursor_over(entry.items, entry.count);
    throng_id here = throng_where(world, avatar).instance;
    if (world_area(world, here) == area && throng_instance_party(world, here) == party)
        events_write_as(world, avatar,
                        &(message){.route = ROUTE_SYSTEM,
                                   .kind = MESSAGE_ADMIT,
                                   .to = avatar,
                                   .from = here,
                                   .body = cursor_over(&position, sizeof position)});
    else
        events_write(world, ROUTE_SYSTEM, MESSAGE_ENTER, desk_for(listing_hash_purpose(bytes)),
                     avatar, bytes);
    free(entry.items);
    return true;
}

bool throng_enter(throng_world *world, throng_id avatar, const char *area, throng_id party,
                  throng_vec3 position)
{
    return enter(world, avatar, area, party, position, NULL);
}

bool throng_enter_with(throng_world *world, throng_id avatar, const char *area, throng_id party,
                       throng_vec3 position, throng_payload payload)
{
    return enter(world, avatar, area, party, position, &payload);
}

const throng_event *throng_start_payload(const throng_world *world)
{
    return world->payload;
}

throng_id throng_instance_party(const throng_world *world, throng_id instance)
{
    cursor purpose = listing_purpose(&world->table, instance);
    take_varint(&purpose);
    return take_u64(&purpose);
}

/* Opening and entering ------------------------------------------------------------------------- */

/* The body of a MESSAGE_ENTER. */
typedef struct entry_wish {
    const game_area *area; /* NULL if it is malformed. */
    cursor purpose, position, payload;
} entry_wish;

static entry_wish read_wish(const throng_world *world, cursor entry)
{
    entry_wish wish = {.payload = entry};
    const game_area *area = areas_find(&world->game->areas, take_varint(&wish.payload));
    take_u64(&wish.payload);
    wish.purpose = cursor_over(entry.at, entry.left - wish.payload.left);
    wish.position = take_span(&wish.payload, sizeof(throng_vec3));
    wish.area = wish.payload.failed || !area || area->is_lasting ? NULL : area;
    return wish;
}

static void start_with(throng_world *world, const throng_event *payload)
{
    world->payload = payload;
    world->game->callbacks.start(world, throng_area_name(world, payload->to), payload->to);
    world->payload = NULL;
}

static void give_purpose(throng_entity *instance, cursor purpose)
{
    entity_attach(instance, ATTACHED_INSTANCE, instance->id, purpose);
    entity_set_wide(instance, HEAD_INSTANCE, instance->id);
}

/* It is handed to its shard as this tick ends, ahead of all that `start` has put in it. */
throng_entity *instances_open(throng_world *world, throng_id avatar, cursor entry)
{
    entry_wish wish = read_wish(world, entry);
    if (!wish.area)
        return NULL;
    const call_details details = {.call.type = (uint32_t)wish.area->key, .from = avatar};
    if (!calls_begin(world, CALL_ENTER, NULL, details))
        return NULL;
    throng_entity *instance =
        entities_spawn(world, 0, &world->game->schema->builtin, (throng_place){0});
    give_purpose(instance, wish.purpose);
    if (world->game->callbacks.start && wish.payload.left)
        events_call_with(world, start_with, instance->id, avatar, wish.payload);
    else if (world->game->callbacks.start)
        world->game->callbacks.start(world, wish.area->name, instance->id);
    calls_end(world);
    return instance;
}

static bool is_instance(const throng_world *world, const throng_entity *entity)
{
    return entity_attachment(entity, ATTACHED_INSTANCE, entity->id) &&
           world_area(world, entity->id);
}

static uint32_t count_free_seats(const throng_world *world, const throng_entity *instance)
{
    uint32_t capacity = world->self.is_full ? 0 : world_area(world, instance->id)->capacity;
    return capacity - MIN(capacity, throng_group_size(world, instance->id));
}

static void announce(throng_world *world, const throng_entity *instance, throng_id left,
                     uint32_t seats)
{
    uint64_t purpose = listing_hash_purpose(listing_purpose(&world->table, instance->id));
    uint32_t start =
        events_begin(world, ROUTE_SYSTEM, MESSAGE_VACANCY, desk_for(purpose), instance->id);
    put_u64(&world->sent, purpose);
    put_u64(&world->sent, left);
    put_u32(&world->sent, seats);
    message_end(&world->sent, start);
}

/* Version 1 of saves had them on the directory. */
static void take_purposes_from(throng_world *world, throng_entity *directory)
{
    attachment_span listed = entity_attachments(directory, ATTACHED_INSTANCE);
    for (uint32_t index = 0; index < listed.count; index++) {
        throng_entity *instance = world_owned(world, listed.items[index].key);
        if (instance && instance != directory)
            give_purpose(instance, attachment_bytes(&listed.items[index]));
    }
    entity_detach_every(directory, ATTACHED_INSTANCE);
}

void instances_announce_all(throng_world *world)
{
    if (world_owned(world, DIRECTORY_ID))
        take_purposes_from(world, world_owned(world, DIRECTORY_ID));
    const entity_list *builtin = &world->censuses[world->game->schema->builtin.index].members;
    for (uint32_t index = 0; index < builtin->count; index++) {
        const throng_entity *each = builtin->items[index];
        if (each->standing == ENTITY_OWNED && is_instance(world, each))
            announce(world, each, 0, count_free_seats(world, each));
    }
}

uint32_t instances_count(const throng_world *world)
{
    const entity_list *builtin = &world->censuses[world->game->schema->builtin.index].members;
    uint32_t count = 0;
    for (uint32_t index = 0; index < builtin->count; index++) {
        const throng_entity *each = builtin->items[index];
        count += each->standing == ENTITY_OWNED && entity_wide(each, HEAD_INSTANCE) == each->id;
    }
    return count;
}

static void admit(throng_world *world, throng_entity *instance, const message *seat)
{
    cursor entry = seat->body;
    throng_id avatar = take_u64(&entry);
    if (entity_attachment(instance, ATTACHED_MEMBER, avatar) || count_free_seats(world, instance)) {
        throng_group_add(world, instance->id, avatar);
        events_write(world, ROUTE_SYSTEM, MESSAGE_ADMIT, avatar, instance->id,
                     read_wish(world, entry).position);
        return;
    }
    announce(world, instance, avatar, 0);
    events_write_as(world, instance->id,
                    &(message){.route = ROUTE_SYSTEM,
                               .kind = MESSAGE_ENTER,
                               .to = seat->from,
                               .from = avatar,
                               .body = entry});
}

/* Closing -------------------------------------------------------------------------------------- */

void instances_note_left(throng_world *world, throng_entity *group, throng_id member)
{
    if (group->type != &world->game->schema->builtin)
        return;
    bool is_open = is_instance(world, group);
    if (is_open)
        announce(world, group, member, count_free_seats(world, group));
    double linger_seconds = is_open ? world_area(world, group->id)->linger_seconds : 1;
    if (!throng_group_size(world, group->id))
        timers_start(group, TIMER_VACANCY, world_ticks_in(world, linger_seconds));
}

void instances_close_if_vacant(throng_world *world, throng_entity *instance)
{
    if (throng_group_size(world, instance->id))
        return;
    if (is_instance(world, instance))
        announce(world, instance, 0, 0);
    id_map_put(&world->closed_instances, instance->id, world);
    entities_destroy(world, instance);
}

static void evict(throng_world *world, throng_entity *root)
{
    if (!throng_account(world, root->id)) {
        entities_destroy(world, root);
        return;
    }
    throng_vec3 room =
        path_find_room(world_map(world, 0)->paths, entity_position(root), root->type->radius);
    throng_teleport(world, root->id, (throng_place){.position = room});
}

void instances_clear_closed(throng_world *world)
{
    if (!world->closed_instances.count)
        return;
    for (uint32_t type = 0; type < world->game->schema->types.count; type++) {
        const entity_list *members = &world->censuses[type].members;
        for (uint32_t index = 0; index < members->count; index++) {
            throng_entity *each = members->items[index];
            if (each->standing == ENTITY_OWNED && !entity_wide(each, HEAD_PARENT) &&
                id_map_get(&world->closed_instances, entity_wide(each, HEAD_INSTANCE)))
                evict(world, each);
        }
    }
    free(world->closed_instances.entries);
    world->closed_instances = (id_map){0};
}

/* An instance that is not here may be on its way. Only a message that comes back shows that it is
   gone. */
bool instances_check(throng_world *world, throng_entity *root)
{
    throng_id instance = entity_wide(root, HEAD_INSTANCE);
    if (!instance || root->type == &world->game->schema->builtin)
        return true;
    if (instance_is_lasting(instance)) {
        if (!world_area(world, instance))
            evict(world, root);
        return world_area(world, instance);
    }
    const throng_entity *found = world_owned(world, instance);
    if (found && is_instance(world, found))
        return true;
    if (!root->is_quarantined && !flows_find(&world->flows, root->id, instance))
        events_write(world, ROUTE_SYSTEM, MESSAGE_PROBE, instance, root->id, (cursor){0});
    return false;
}

void instances_take(throng_world *world, throng_entity *entity, const message *arrived)
{
    if (arrived->route == ROUTE_RETURNED) {
        if (entity_wide(entity, HEAD_INSTANCE) == arrived->from)
            evict(world, entity);
    } else if (!is_instance(world, entity)) {
        events_return(world, arrived);
    } else if (arrived->kind == MESSAGE_SEAT) {
        admit(world, entity, arrived);
    }
}
