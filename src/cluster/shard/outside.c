/* Requests to the outside, and deliveries from it. Both pass through the directory, which numbers
   them, so that a cut says exactly which have happened. */
#include "cluster/shard/world.h"

#include "model/wire/backend_message.h"

static void set_counter(throng_entity *directory, directory_counter which, uint64_t value)
{
    entity_attach(directory, ATTACHED_COUNTER, which, cursor_over(&value, sizeof value));
}

void outside_hold_for_store(throng_world *world, throng_entity *directory, uint64_t key,
                            const message *held)
{
    if (!world->plan->run)
        return;
    uint64_t serial = listing_counter(directory, COUNTER_SERIAL) + 1;
    set_counter(directory, COUNTER_SERIAL, serial);
    world->scratch.count = 0;
    put_u64(&world->scratch, serial);
    put_bytes(&world->scratch, held->whole.at, held->whole.left);
    entity_attach(directory, ATTACHED_UNSTORED, key ? key : 2 * serial,
                  cursor_over(world->scratch.items, world->scratch.count));
}

static void forget_stored(throng_entity *directory, uint64_t serial)
{
    if (serial <= listing_counter(directory, COUNTER_STORED))
        return;
    set_counter(directory, COUNTER_STORED, serial);
    for (uint32_t index = entity_attachments(directory, ATTACHED_UNSTORED).count; index-- > 0;) {
        const attachment *held = &entity_attachments(directory, ATTACHED_UNSTORED).items[index];
        if (listing_read_unstored(held, &(message){0}) <= serial)
            entity_detach(directory, ATTACHED_UNSTORED, held->key);
    }
}

static void take_stored(throng_entity *directory, cursor body)
{
    forget_stored(directory, take_u64(&body));
    uint64_t commits = take_u64(&body);
    if (commits > listing_counter(directory, COUNTER_COMMITS))
        set_counter(directory, COUNTER_COMMITS, commits);
}

/* One that finds nobody goes back to the store, where it may wait for a stored avatar. */
static void pass_on(throng_world *world, throng_entity *directory, const message *arrived)
{
    backend_message delivery = backend_message_read(arrived->body);
    bool came_back = arrived->route == ROUTE_RETURNED;
    if (!came_back && delivery.sequence != listing_counter(directory, COUNTER_DELIVERED) + 1)
        return;
    if (!came_back)
        set_counter(directory, COUNTER_DELIVERED, delivery.sequence);
    throng_id to = *delivery.account
                       ? listing_find(directory, listing_hash_account(delivery.account))
                       : delivery.entity;
    if (to && to != DIRECTORY_ID && !came_back)
        events_write(world, ROUTE_SYSTEM, MESSAGE_DELIVERY, to, DIRECTORY_ID, arrived->body);
    else if (*delivery.account || came_back)
        outside_hold_for_store(world, directory, 0, arrived);
}

void outside_take(throng_world *world, throng_entity *directory, message *arrived)
{
    if (arrived->kind == MESSAGE_STORED)
        take_stored(directory, arrived->body);
    else if (arrived->kind == MESSAGE_DELIVERY)
        pass_on(world, directory, arrived);
    else if (arrived->kind == MESSAGE_REQUEST || arrived->kind == MESSAGE_FAULT ||
             (arrived->kind == MESSAGE_STRANDED && world->game->callbacks.returned))
        outside_hold_for_store(world, directory, 0, arrived);
}

void outside_deliver(throng_world *world, throng_entity *entity, cursor body)
{
    backend_message delivery = backend_message_read(body);
    throng_entity *to = delivery.for_member ? world_owned(world, delivery.entity) : entity;
    if (to && to->type != &world->game->schema->builtin)
        events_call(world, CALL_DELIVERY, to,
                    (call_details){.from = delivery.missed,
                                   .sequence = delivery.sequence,
                                   .is_returned = delivery.returned,
                                   .payload = delivery.payload});
}

bool throng_request(throng_world *world, throng_id from, const char *service,
                    throng_payload request)
{
    if (!game_service_url(world->game, service)) {
        throng_log(world, "throng_request: world.yaml has no '%s' under services", service);
        return false;
    }
    if (!entities_editable(world, from))
        return false;
    const char *account = throng_account(world, from);
    backend_message sent = {.entity = from};
    g_strlcpy(sent.account, account ? account : "", sizeof sent.account);
    g_strlcpy(sent.service, service, sizeof sent.service);
    buffer *out = &world->sent;
    uint32_t start = events_begin(world, ROUTE_SYSTEM, MESSAGE_REQUEST, DIRECTORY_ID, from);
    backend_message_write(&sent, out);
    events_write_payload(world, request, out);
    message_end(out, start);
    return true;
}
