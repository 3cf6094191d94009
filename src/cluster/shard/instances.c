/* Private copies of areas. The directory lists each with its *purpose*: the area and the party. */
#include "cluster/shard/world.h"

#include "model/geometry/boxes.h"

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
    buffer *out = &world->sent;
    uint32_t start = events_begin(world, ROUTE_SYSTEM, MESSAGE_ENTER, DIRECTORY_ID, avatar);
    put_varint(out, area->key);
    put_u64(out, party);
    put_vec3(out, position);
    if (payload)
        events_write_payload(world, *payload, out);
    message_end(out, start);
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
    const attachment *listed =
        entity_attachment(table_find(&world->table, DIRECTORY_ID), ATTACHED_INSTANCE, instance);
    cursor purpose = listed ? attachment_bytes(listed) : (cursor){0};
    take_varint(&purpose);
    return take_u64(&purpose);
}

static bool is_full(const throng_world *world, throng_id instance)
{
    for (uint32_t index = 0; index < world->plan->shards.count; index++) {
        if (world->plan->shards.items[index].instance == instance)
            return world->plan->shards.items[index].is_full;
    }
    return false;
}

/* A copy that already counts this avatar comes first. */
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

static void start_with(throng_world *world, const throng_event *payload)
{
    world->payload = payload;
    world->game->callbacks.start(world, throng_area_name(world, payload->to), payload->to);
    world->payload = NULL;
}

/* A new instance runs here until the director gives it a shard of its own. */
void instances_admit(throng_world *world, throng_entity *directory, const message *arrived)
{
    cursor rest = arrived->body;
    const game_area *area = areas_find(&world->game->areas, take_varint(&rest));
    take_u64(&rest);
    cursor purpose = cursor_over(arrived->body.at, arrived->body.left - rest.left);
    cursor position = take_span(&rest, sizeof(throng_vec3));
    if (!area || rest.failed)
        return;
    throng_id instance = find_instance(world, directory, purpose, area->capacity, arrived->from);
    if (!instance) {
        const call_details details = {.call.type = (uint32_t)area->key, .from = arrived->from};
        if (!calls_begin(world, CALL_ENTER, directory, details))
            return;
        instance = entities_spawn(world, 0, &world->game->schema->builtin, (throng_place){0})->id;
        entity_attach(directory, ATTACHED_INSTANCE, instance, purpose);
        if (world->game->callbacks.start && rest.left)
            events_call_with(world, start_with, instance, arrived->from, rest);
        else if (world->game->callbacks.start)
            world->game->callbacks.start(world, area->name, instance);
        calls_end(world);
    }
    throng_group_add(world, instance, arrived->from);
    events_write(world, ROUTE_SYSTEM, MESSAGE_ADMIT, arrived->from, instance, position);
}

void instances_note_vacant(throng_world *world, throng_entity *group)
{
    if (group->type != &world->game->schema->builtin || throng_group_size(world, group->id))
        return;
    const game_area *area = world_area(world, group->id);
    timers_start(group, TIMER_VACANCY, world_ticks_in(world, area ? area->linger_seconds : 1));
}

/* The director then closes its shard, whose entities come here and are destroyed. */
void instances_close_if_vacant(throng_world *world, throng_entity *instance)
{
    if (throng_group_size(world, instance->id))
        return;
    throng_entity *directory = world_owned(world, DIRECTORY_ID);
    entity_detach(directory, ATTACHED_INSTANCE, instance->id);
    entity_detach(directory, ATTACHED_DOORS, instance->id);
    entities_destroy(world, instance);
    world->rebalancing = true;
}
