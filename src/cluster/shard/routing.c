/* Which shard each message goes to. This runs at the end of a tick, when entities have moved. */
#include "cluster/shard/world.h"

#include "model/wire/packet.h"

enum {
    /* Past these, events return. */
    MOST_LOCAL_BYTES = 16 << 20,
    MOST_OUTGOING_BYTES = 64 << 20,
    ROUTES_A_GENERATION = 1 << 15,
};

/* Finding a target ------------------------------------------------------------------------------
 */

static void remember_route(throng_world *world, throng_id target, uint32_t shard)
{
    if (world->routes[0].count == ROUTES_A_GENERATION) {
        free(world->routes[1].entries);
        world->routes[1] = world->routes[0];
        world->routes[0] = (id_map){0};
    }
    id_map_put(&world->routes[0], target, GUINT_TO_POINTER(shard));
}

static bool is_elsewhere(const throng_world *world, uint32_t shard)
{
    return shard && shard != world->self.id && layout_find_shard(world->plan, shard);
}

/* Where this shard has seen the target, or 0. It may be wrong. */
static uint32_t follow_hint(const throng_world *world, parcel *sent)
{
    const throng_entity *seen = table_find(&world->table, sent->target);
    bool is_new = sent->stage == PARCEL_NEW;
    if (seen && (is_new || is_after(seen->words[HEAD_HANDOFFS], sent->handoffs)) &&
        is_elsewhere(world, seen->source)) {
        sent->handoffs = seen->words[HEAD_HANDOFFS];
        return seen->source;
    }
    if (seen && is_new && entity_is_scoped(seen) &&
        is_elsewhere(world, layout_directory_of(world->plan, seen->id)))
        return layout_directory_of(world->plan, seen->id);
    const void *route = id_map_get(&world->routes[0], sent->target);
    uint32_t shard = GPOINTER_TO_UINT(route ? route : id_map_get(&world->routes[1], sent->target));
    return is_new && is_elsewhere(world, shard) ? shard : 0;
}

static uint32_t go(parcel *sent, parcel_stage stage, uint32_t shard)
{
    sent->stage = stage;
    return shard;
}

/* A listing may name a shard that the target has yet to reach, or has left. Then the parcel comes
   back, until a newer notice is in. */
static uint32_t ask_directory(const throng_world *world, parcel *sent)
{
    entity_place place;
    records_read(&world->records, RECORD_PLACE, sent->target, &place, sizeof place);
    if (place.shard) {
        sent->handoffs = place.handoffs;
        return go(sent, PARCEL_TO_TARGET,
                  is_elsewhere(world, place.shard) ? place.shard : world->self.id);
    }
    if (sent->stage == PARCEL_TO_VERDICT || world->hooks->broken == RULE_ASK_MAKER)
        return 0;
    uint32_t maker = layout_maker_of(world->plan, sent->target);
    return maker ? go(sent, PARCEL_TO_MAKER, maker) : 0;
}

static uint32_t take_step(const throng_world *world, parcel *sent)
{
    uint32_t directory = layout_directory_of(world->plan, sent->target);
    if (sent->stage == PARCEL_TO_DIRECTORY || sent->stage == PARCEL_TO_VERDICT)
        return ask_directory(world, sent);
    if (flows_await_directory(&world->flows, sent->target))
        return go(sent, PARCEL_TO_TARGET, world->self.id);
    return go(sent, sent->stage == PARCEL_TO_MAKER ? PARCEL_TO_VERDICT : PARCEL_TO_DIRECTORY,
              directory);
}

/* The shard that should have the parcel in the next tick; or 0 if its target is gone. */
static uint32_t next_shard(const throng_world *world, parcel *sent)
{
    if (sent->target == DIRECTORY_ID)
        return HOME_SHARD;
    if (id_is_desk(sent->target))
        return layout_directory_of(world->plan, sent->target);
    if (world_owned(world, sent->target))
        return go(sent, PARCEL_TO_TARGET, world->self.id);
    uint32_t shard = follow_hint(world, sent);
    if (shard)
        return go(sent, PARCEL_TO_TARGET, shard);
    do
        shard = take_step(world, sent);
    while (shard == world->self.id && sent->stage != PARCEL_TO_TARGET);
    return shard;
}

static void send_parcel(throng_world *world, const parcel *sent, uint32_t shard)
{
    world->scratch.count = 0;
    parcel_wrap(sent, &world->scratch);
    channels_send(&world->channels, shard, cursor_over(world->scratch.items, world->scratch.count));
}

static void forward(throng_world *world, parcel sent)
{
    uint32_t shard = next_shard(world, &sent);
    if (shard) {
        send_parcel(world, &sent, shard);
        return;
    }
    for (message undeliverable; message_read(&sent.messages, &undeliverable);)
        events_return(world, &undeliverable);
    flows_send_confirmation(&world->flows, world->plan, ticket_shard(sent.ticket), sent.ticket, 0);
}

/* This tick's messages --------------------------------------------------------------------------
 */

/* What one sender has for one target. */
typedef struct new_parcel {
    throng_id sender, target;
    buffer messages;
} new_parcel;

typedef struct new_parcels {
    ARRAY(new_parcel) list;
    id_map places; /* In that, plus one. */
    uint64_t bytes;
} new_parcels;

static void add_to_parcel(new_parcels *parcels, throng_id sender, const message *sent)
{
    uint64_t key = flow_key(sender, sent->to);
    uint32_t place = GPOINTER_TO_UINT(id_map_get(&parcels->places, key));
    if (!place) {
        *ARRAY_PUSH(parcels->list) = (new_parcel){.sender = sender, .target = sent->to};
        place = parcels->list.count;
        id_map_put(&parcels->places, key, GUINT_TO_POINTER(place));
    }
    put_bytes(&parcels->list.items[place - 1].messages, sent->whole.at, sent->whole.left);
    parcels->bytes += sent->whole.left;
}

static uint64_t outgoing_bytes(const throng_world *world)
{
    return channels_outbox_bytes(&world->channels) + world->records.bytes[RECORD_FLOW];
}

bool routing_is_full(const throng_world *world)
{
    return outgoing_bytes(world) + world->sent.count >= MOST_OUTGOING_BYTES;
}

static bool is_full(const throng_world *world, bool is_local, const new_parcels *parcels)
{
    if (is_local)
        return channels_local_bytes(&world->channels) >= MOST_LOCAL_BYTES;
    return outgoing_bytes(world) + parcels->bytes >= MOST_OUTGOING_BYTES;
}

/* One for an entity that is here needs no confirmation. It is delivered first thing in the next
   tick, before that entity can leave or anything later can come. */
static void sort_messages(throng_world *world, cursor in, new_parcels *parcels)
{
    message sent;
    for (throng_id sender = take_u64(&in); message_read(&in, &sent); sender = take_u64(&in)) {
        uint64_t ticket = flows_find(&world->flows, sender, sent.to);
        if (world->hooks->broken == RULE_ONE_PARCEL && sent.to != TARGET_DIRECTORY)
            ticket = 0;
        bool is_local = !ticket && world_answers_for(world, sent.to);
        if (sent.route == ROUTE_EVENT &&
            (is_full(world, is_local, parcels) || id_map_get(&world->just_destroyed, sent.to)))
            events_return(world, &sent);
        else if (ticket)
            records_extend(&world->records, RECORD_FLOW, ticket, sent.whole);
        else if (is_local)
            channels_send(&world->channels, world->self.id, sent.whole);
        else if (sent.to == TARGET_DIRECTORY &&
                 layout_directory_of(world->plan, sender) == world->self.id)
            places_take(world, sent.whole);
        else
            add_to_parcel(parcels, sender, &sent);
    }
}

static void send_new_parcels(throng_world *world, const new_parcels *parcels, bool are_notices)
{
    for (uint32_t index = 0; index < parcels->list.count; index++) {
        const new_parcel *each = &parcels->list.items[index];
        if ((each->target == TARGET_DIRECTORY) != are_notices)
            continue;
        const parcel sent = {.target = each->target,
                             .ticket = flows_open(&world->flows, each->sender, each->target),
                             .messages = cursor_over(each->messages.items, each->messages.count)};
        if (are_notices)
            send_parcel(world, &sent, layout_directory_of(world->plan, each->sender));
        else
            forward(world, sent);
        free(each->messages.items);
    }
}

/* What comes back meanwhile is sent in the same way. */
static void send_all(throng_world *world)
{
    while (world->sent.count) {
        buffer sent = world->sent;
        world->sent = (buffer){0};
        new_parcels parcels = {0};
        sort_messages(world, cursor_over(sent.items, sent.count), &parcels);
        /* No entity may pass for gone before its notice counts as on its way. */
        send_new_parcels(world, &parcels, true);
        send_new_parcels(world, &parcels, false);
        free(parcels.list.items);
        free(parcels.places.entries);
        free(sent.items);
    }
}

/* Puts what waited for them ahead of this tick's messages. */
static void take_confirmations(throng_world *world)
{
    buffer released = {0};
    cursor transit = cursor_over(world->transit.items, world->transit.count);
    for (message each; message_read(&transit, &each);) {
        if (each.kind != MESSAGE_CONFIRM)
            continue;
        flow_head ended = flows_take_confirmation(&world->flows, world->plan, &each, &released);
        if (ended.target && !id_is_desk(ended.target) && !table_find(&world->table, ended.target))
            remember_route(world, ended.target, (uint32_t)each.from);
    }
    if (!released.count)
        return;
    put_bytes(&released, world->sent.items, world->sent.count);
    free(world->sent.items);
    world->sent = released;
}

void routing_run(throng_world *world)
{
    take_confirmations(world);
    send_all(world);
    cursor transit = cursor_over(world->transit.items, world->transit.count);
    for (message each; message_read(&transit, &each);) {
        if (each.kind == MESSAGE_PARCEL)
            forward(world, parcel_unwrap(&each));
    }
    world->transit.count = 0;
    send_all(world);
    if (world->departures.count)
        flows_move(&world->flows, &world->departures);
    free(world->departures.entries);
    world->departures = (id_map){0};
}
