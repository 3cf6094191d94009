/* What a shard does with each message in its inbox. */
#include "cluster/shard/world.h"

#include "model/geometry/boxes.h"

enum { MOST_PUSHED_BYTES_A_TICK = 4 << 20 };

static void take_returned(throng_world *world, throng_entity *entity, message *arrived)
{
    if (message_is_event(arrived->kind) && entity->type != &world->game->schema->builtin)
        events_call(
            world, CALL_RETURNED, entity,
            (call_details){.from = arrived->from, .is_returned = true, .payload = arrived->body});
    else if (arrived->kind == MESSAGE_JOINED_GROUP)
        throng_group_remove(world, entity->id, arrived->from);
    else if (entity->id == DIRECTORY_ID && arrived->kind == MESSAGE_DELIVERY)
        outside_pass_on(world, DIRECTORY_ID, arrived);
}

static void take(throng_world *world, throng_entity *entity, message *arrived)
{
    bool builtin = entity->type == &world->game->schema->builtin;
    if (message_is_event(arrived->kind) && builtin) {
        if (arrived->route != ROUTE_RETURNED)
            events_return(world, arrived);
        else if (id_is_desk(arrived->from))
            tables_restore_row(world, arrived->body);
    } else if (arrived->kind == MESSAGE_COPY || arrived->kind == MESSAGE_COPY_WANTED) {
        scope_take(world, entity, arrived);
    } else if (arrived->kind == MESSAGE_SEAT || arrived->kind == MESSAGE_PROBE) {
        instances_take(world, entity, arrived);
    } else if (arrived->route == ROUTE_RETURNED) {
        take_returned(world, entity, arrived);
    } else if (arrived->kind == MESSAGE_EVENT) {
        events_call(world, CALL_EVENT, entity,
                    (call_details){.from = arrived->from, .payload = arrived->body});
    } else if (arrived->kind == MESSAGE_VERDICT) {
        faults_take_verdict(world, entity, arrived->body);
    } else if (entity->id == DIRECTORY_ID) {
        directory_take(world, entity, arrived);
    } else if (arrived->kind == MESSAGE_DELIVERY) {
        outside_deliver(world, entity, arrived->body);
    } else if (arrived->kind == MESSAGE_DOOR) {
        world_take_door(world, entity, arrived->body);
    } else if (arrived->kind == MESSAGE_ADMIT) {
        throng_teleport(
            world, entity->id,
            (throng_place){.position = take_vec3(&arrived->body), .instance = arrived->from});
    } else if (arrived->kind == MESSAGE_GROUP_EVENT || arrived->kind == MESSAGE_GROUP_TELL ||
               (arrived->kind >= MESSAGE_ADD_MEMBER && arrived->kind <= MESSAGE_LEFT_GROUP)) {
        groups_take(world, entity, arrived);
    } else {
        sessions_take(world, entity, arrived);
    }
}

/* To an entity, or else a desk. */
static void deliver(throng_world *world, throng_entity *entity, message *arrived, uint64_t cause)
{
    world->speaker = arrived->to;
    world->arrived = arrived;
    world->cause = cause;
    if (entity)
        take(world, entity, arrived);
    else
        desks_take(world, arrived->to, arrived);
    world->speaker = 0;
    world->arrived = NULL;
}

/* A cause must be the same when the message comes again after a crash, and for no other. */
static uint64_t cause_of(uint64_t origin, uint64_t place)
{
    return random_mix(random_mix(origin) + place);
}

static void take_bare(throng_world *world, message *arrived, uint64_t cause)
{
    migration_run(world);
    throng_entity *entity = world_owned(world, arrived->to);
    if (arrived->route == ROUTE_HANDOFF)
        placement_take_handoff(world, arrived);
    else if (arrived->kind == MESSAGE_STORED)
        desks_take_stored(world, arrived->body);
    else if (entity || world_has_desk(world, arrived->to))
        deliver(world, entity, arrived, cause);
    else if (arrived->kind != MESSAGE_INPUT) /* A mirror finds for itself where those should go. */
        events_write_as(world, 0, arrived);
}

static void take_parcel(throng_world *world, const message *arrived)
{
    parcel opened = parcel_unwrap(arrived);
    if (opened.target == TARGET_DIRECTORY) {
        places_take(world, opened.messages);
    } else if (world_answers_for(world, opened.target)) {
        for (message each; message_read(&opened.messages, &each);)
            take_bare(world, &each, cause_of(opened.ticket, opened.messages.left));
    } else {
        put_bytes(&world->transit, arrived->whole.at, arrived->whole.left);
        return;
    }
    flows_send_confirmation(&world->flows, world->plan, ticket_shard(opened.ticket), opened.ticket,
                            world->self.id);
}

static void take_batch(throng_world *world, buffer *bytes, uint64_t origin)
{
    cursor batch = cursor_over(bytes->items, bytes->count);
    for (message arrived; message_read(&batch, &arrived);) {
        if (arrived.route != ROUTE_POST)
            take_bare(world, &arrived, cause_of(origin, bytes->count - batch.left));
        else if (arrived.kind == MESSAGE_PARCEL)
            take_parcel(world, &arrived);
        else if (arrived.kind == MESSAGE_FLOW)
            flows_adopt(&world->flows, &arrived);
        else if (arrived.kind == MESSAGE_CONFIRM)
            put_bytes(&world->transit, arrived.whole.at, arrived.whole.left);
    }
    bytes->count = 0;
}

/* From a mirror or the keeper, which repeat what they must. */
static void take_unnumbered(throng_world *world, cursor pushed)
{
    for (message arrived; message_read(&pushed, &arrived);) {
        uint64_t cause = 0;
        for (cursor rest = arrived.whole; rest.left;) {
            uint64_t word = 0;
            take_bytes(&rest, &word, MIN(rest.left, sizeof word));
            cause = random_mix(cause + word);
        }
        if (arrived.route != ROUTE_POST)
            take_bare(world, &arrived, cause);
    }
}

static bool read_batches(const log_news *push, message *batches)
{
    return message_read((cursor[]){log_cursor(push->bytes)}, batches) &&
           batches->kind == MESSAGE_BATCHES;
}

static bool is_of_later_schema(const throng_world *world, const log_news *push)
{
    message first;
    return message_read((cursor[]){log_cursor(push->bytes)}, &first) &&
           first.kind == MESSAGE_GENERATION && first.from > world->game->schema->generation;
}

/* Shards come before mirrors, so that an input finds an avatar that has just been handed here. */
void inbox_take_all(throng_world *world, log_news_list *pushes, uint64_t last_tick)
{
    buffer batch = {0};
    channels_take_local(&world->channels, &batch);
    if (world->revision != world->plan->revision)
        channels_take_back(&world->channels, world->plan, &batch);
    world->revision = world->plan->revision;
    take_batch(world, &batch, last_tick);

    message batches;
    for (uint32_t index = 0, bytes = 0; index < pushes->count; index++) {
        log_news *push = &pushes->items[index];
        if (bytes >= MOST_PUSHED_BYTES_A_TICK || !read_batches(push, &batches))
            continue;
        push->number = channels_take(&world->channels, &batches, world->plan, world->tick, &batch);
        bytes += batch.count;
        take_batch(world, &batch, 0);
    }
    for (uint32_t index = 0, bytes = 0; index < pushes->count; index++) {
        log_news *push = &pushes->items[index];
        if (bytes >= MOST_PUSHED_BYTES_A_TICK || read_batches(push, &batches) ||
            is_of_later_schema(world, push))
            continue;
        push->number = 1;
        bytes += push->bytes->size;
        take_unnumbered(world, log_cursor(push->bytes));
    }
    free(batch.items);
}
