/* Sending events. Each waits for a later tick, even one to an entity on this shard, so that a game
   acts the same however its world is cut. */
#include "cluster/shard/world.h"

void events_write_payload(throng_world *world, throng_payload payload, buffer *out)
{
    const schema_type *type = &world->game->schema->types.items[payload.type];
    ARRAY_RESERVE(world->sent_words, type->root.words);
    memset(world->sent_words.items, 0, type->root.words * sizeof(uint32_t));
    if (payload.pack)
        payload.pack(payload.value, world->sent_words.items);
    payload_write(type, world->sent_words.items, out);
}

void events_call_with(throng_world *world, void (*callback)(throng_world *, const throng_event *),
                      throng_id to, throng_id from, cursor payload)
{
    const schema_type *type =
        callback ? payload_read(world->game->schema, &payload, &world->received_words, NULL) : NULL;
    if (!type)
        return;
    double seen_tick = (double)world->tick;
    if (payload.left && type->role == ROLE_INPUT)
        seen_tick = rewind_clamp(world, (double)take_varint(&payload) / SEEN_STEPS_A_TICK);
    callback(world, &(throng_event){.type = type->index,
                                    .to = to,
                                    .from = from,
                                    .words = world->received_words.items,
                                    .seen_tick = seen_tick});
}

void events_call(throng_world *world, call_kind kind, throng_entity *to, call_details details)
{
    if (!calls_begin(world, kind, to, details))
        return;
    const throng_game *game = &world->game->callbacks;
    bool has_failed =
        details.is_returned && !tables_is_answer(world, details.from, details.payload);
    if (kind == CALL_INPUT)
        events_call_with(world, game->input, to->id, details.from, details.payload);
    else
        events_call_with(world, has_failed ? game->returned : game->event, to->id, details.from,
                         details.payload);
    calls_end(world);
}

/* Game code may name any entity as `from`, but only one that is here can keep order. */
static throng_id sender_for(const throng_world *world, throng_id from)
{
    bool is_here = world_owned(world, from) || id_map_get(&world->just_destroyed, from);
    return is_here ? from : world->speaker;
}

uint32_t events_begin(throng_world *world, message_route route, message_kind kind, throng_id to,
                      throng_id from)
{
    put_u64(&world->sent, sender_for(world, from));
    return message_begin(&world->sent, route, kind, to, from);
}

void events_write(throng_world *world, message_route route, message_kind kind, throng_id to,
                  throng_id from, cursor body)
{
    const message sent = {.route = route, .kind = kind, .to = to, .from = from, .body = body};
    events_write_as(world, sender_for(world, from), &sent);
}

void events_write_as(throng_world *world, throng_id sender, const message *sent)
{
    if (!sent->to)
        return;
    put_u64(&world->sent, sender);
    message_write(&world->sent, sent->route, sent->kind, sent->to, sent->from, sent->body);
}

void events_return(throng_world *world, const message *undeliverable)
{
    uint32_t start = world->sent.count;
    put_u64(&world->sent, 0);
    message_write_returned(&world->sent, undeliverable);
    if (world->sent.count == start + sizeof(throng_id))
        world->sent.count = start;
}

void events_post(throng_world *world, message_kind kind, throng_id to, throng_id from,
                 uint64_t operand)
{
    events_write(world, ROUTE_SYSTEM, kind, to, from, cursor_over(&operand, sizeof operand));
}

static void send_payload(throng_world *world, message_kind kind, throng_id from, throng_id to,
                         throng_payload event)
{
    if (!to && !from)
        return;
    uint32_t start = to ? events_begin(world, ROUTE_EVENT, kind, to, from)
                        : events_begin(world, ROUTE_RETURNED, kind, from, 0);
    events_write_payload(world, event, &world->sent);
    message_end(&world->sent, start);
}

void throng_send(throng_world *world, throng_id from, throng_id to, throng_payload event)
{
    send_payload(world, MESSAGE_EVENT, from, to, event);
}

void throng_tell(throng_world *world, throng_id from, throng_id avatar, throng_payload event)
{
    send_payload(world, MESSAGE_TELL, from, avatar, event);
}

void throng_group_send(throng_world *world, throng_id from, throng_id group, throng_payload event)
{
    send_payload(world, MESSAGE_GROUP_EVENT, from, group, event);
}

void throng_group_tell(throng_world *world, throng_id from, throng_id group, throng_payload event)
{
    send_payload(world, MESSAGE_GROUP_TELL, from, group, event);
}

bool throng_tell_nearby(throng_world *world, throng_id from, float radius, throng_payload event)
{
    const throng_entity *source = world_owned(world, from);
    if (!source || !table_root(source)->type->position)
        return false;
    nearby_event told = {.instance = entity_wide(source, HEAD_INSTANCE),
                         .position = entity_position(source),
                         .radius =
                             fminf(fmaxf(radius, 0), world->game->view_radius * MAX_VIEW_SCALE)};
    /* Who may see it goes along, since it may be destroyed or shown before a mirror hears. */
    for (; source; source = world_owned(world, entity_wide(source, HEAD_PARENT))) {
        if (entity_wide(source, HEAD_SEEN_BY))
            told.audiences[told.audience_count++] =
                (audience){.group = entity_wide(source, HEAD_SEEN_BY),
                           .owner = entity_wide(source, HEAD_OWNER)};
    }
    world->scratch.count = 0;
    events_write_payload(world, event, &world->scratch);
    told.payload = cursor_over(world->scratch.items, world->scratch.count);
    nearby_event_write(&world->changes.parts[PART_NEARBY], &told);
    return true;
}
