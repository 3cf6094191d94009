/* Requests to the outside, and deliveries from it. A request waits at a desk for its cut. The
   directory counts deliveries, so that a cut says exactly which have happened. */
#include "cluster/shard/world.h"

#include "model/wire/backend_message.h"

static void tell_of_erasure(throng_world *world, throng_entity *directory,
                            const backend_message *notice)
{
    const throng_game *game = &world->game->callbacks;
    const call_details details = {.from = notice->entity, .erased = notice->account};
    if (!game->erased || !calls_begin(world, CALL_DELIVERY, directory, details))
        return;
    game->erased(world, notice->account, notice->entity);
    calls_end(world);
}

/* Returns where a delivery goes next, or 0 if the directory has had it or is not ready for it. */
static throng_id count_delivery(throng_world *world, const backend_message *delivery)
{
    throng_entity *directory = world_owned(world, DIRECTORY_ID);
    if (delivery->sequence != listing_counter(directory, COUNTER_DELIVERED) + 1)
        return 0;
    entity_attach_number(directory, ATTACHED_COUNTER, COUNTER_DELIVERED, delivery->sequence);
    if (delivery->is_notice) {
        tell_of_erasure(world, directory, delivery);
        return 0;
    }
    if (*delivery->account)
        return listing_desk_of(delivery->account);
    return delivery->entity < FIRST_DESK ? 0 : delivery->entity;
}

/* One that finds nobody goes to the store, where it may wait for a stored avatar. */
void outside_pass_on(throng_world *world, throng_id desk, const message *arrived)
{
    backend_message delivery = backend_message_read(arrived->body);
    bool came_back = arrived->route == ROUTE_RETURNED;
    if (!came_back && desk == DIRECTORY_ID) {
        events_write(world, ROUTE_SYSTEM, MESSAGE_DELIVERY, count_delivery(world, &delivery), desk,
                     arrived->body);
        return;
    }
    if (id_is_desk(delivery.entity)) {
        tables_restore_row(world, delivery.payload);
        return;
    }
    uint64_t hash = listing_hash_account(delivery.account);
    throng_id avatar = desk_find_avatar(&world->records, hash);
    uint32_t playing = character_number(desk_find_visit(&world->records, hash).character);
    if (avatar && !came_back && (!delivery.character || delivery.character == playing))
        events_write(world, ROUTE_SYSTEM, MESSAGE_DELIVERY, avatar, desk, arrived->body);
    else
        desks_hold(world, 0, arrived);
}

void outside_deliver(throng_world *world, throng_entity *entity, cursor body)
{
    backend_message delivery = backend_message_read(body);
    throng_entity *to = delivery.for_member ? world_owned(world, delivery.entity) : entity;
    if (!to && id_is_desk(delivery.missed))
        tables_restore_row(world, delivery.payload);
    if (!to || to->type == &world->game->schema->builtin)
        return;
    if (delivery.returned && !delivery.payload.left)
        scope_ask_for(world, to->id, delivery.missed);
    else
        events_call(world, CALL_DELIVERY, to,
                    (call_details){.from = delivery.missed,
                                   .sequence = delivery.sequence,
                                   .is_returned = delivery.returned,
                                   .payload = delivery.payload});
}

bool throng_send_account(throng_world *world, throng_id from, const char *account,
                         throng_payload event)
{
    if (!account || !*account || strlen(account) > MAX_ACCOUNT_BYTES ||
        !g_utf8_validate(account, -1, NULL) || routing_is_full(world))
        return false;
    backend_message sent = {.missed = from};
    g_strlcpy(sent.account, account, sizeof sent.account);
    buffer *out = &world->sent;
    uint32_t start =
        events_begin(world, ROUTE_SYSTEM, MESSAGE_DELIVERY, listing_desk_of(account), from);
    backend_message_write(&sent, out);
    events_write_payload(world, event, out);
    message_end(out, start);
    return true;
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
    backend_message sent = {.entity = from, .character = throng_character(world, from)};
    g_strlcpy(sent.account, account ? account : "", sizeof sent.account);
    g_strlcpy(sent.service, service, sizeof sent.service);
    buffer *out = &world->sent;
    uint32_t start = events_begin(world, ROUTE_SYSTEM, MESSAGE_REQUEST, desk_for(from), from);
    backend_message_write(&sent, out);
    events_write_payload(world, request, out);
    message_end(out, start);
    return true;
}
