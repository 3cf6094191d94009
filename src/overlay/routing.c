/* Each hop keeps a parcel until the next acknowledges it, and otherwise tries another way. The
   acknowledgement also carries the next hop's site, so a stale site cannot keep a parcel circling.
 */
#include "base/error.h"
#include "overlay/parcel.h"
#include "overlay/peer.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_HELD = 4096,
    PATIENCE_MS = 10000, /* Long enough to give up on a dead neighbour and close the gap. */
    WAIT_MS = 150,
};

struct held_parcel {
    parcel parcel; /* Owns its payload. */
    uint64_t arrived_ms, retry_ms;
    uint64_t next_hop; /* 0 while it waits for one. */
    uint16_t receipt;
};

void routing_clear(routing *self)
{
    for (uint32_t index = 0; index < self->held.count; index++)
        free((void *)self->held.items[index].parcel.payload);
    free(self->held.items);
    recent_free(&self->seen);
    *self = (routing){.last_serial = self->last_serial};
}

static void hold(throng_overlay *peer, held_parcel held)
{
    if (peer->routing.held.count == MAX_HELD)
        return;
    uint8_t *payload = memory_new(held.parcel.size, 1);
    if (held.parcel.size > 0)
        memcpy(payload, held.parcel.payload, held.parcel.size);
    held.parcel.payload = payload;
    *ARRAY_PUSH(peer->routing.held) = held;
    peer_wake_by(peer, held.retry_ms);
}

/* The caller frees the payload. */
static held_parcel release(routing *self, uint32_t index)
{
    held_parcel held = self->held.items[index];
    self->held.items[index] = self->held.items[--self->held.count];
    return held;
}

static uint16_t transmit(throng_overlay *peer, const parcel *sent, const card *to)
{
    wire_space space;
    buffer out = wire_begin(&space);
    put_u16(&out, ++peer->routing.last_receipt);
    parcel_write(sent, &out);
    peer_send(peer, to, WIRE_PARCEL, &out);
    return peer->routing.last_receipt;
}

static void hand_over(throng_overlay *peer, const parcel *sent, const remote *to,
                      uint64_t arrived_ms)
{
    uint16_t receipt = transmit(peer, sent, &to->card);
    /* A lost probe is simply repeated at the next review. */
    if (sent->kind == PARCEL_PROBE)
        return;
    uint64_t retry_ms = peer->now_ms + remote_ack_timeout_ms(to);
    hold(peer, (held_parcel){.parcel = *sent,
                             .arrived_ms = arrived_ms,
                             .retry_ms = retry_ms,
                             .next_hop = to->card.id,
                             .receipt = receipt});
}

static void deliver(throng_overlay *peer, const parcel *arrived)
{
    throng_overlay_message message = {
        .sender = arrived->origin.id,
        .x = arrived->origin.site.x / peer->sites_per_unit,
        .y = arrived->origin.site.y / peer->sites_per_unit,
        .payload = arrived->payload,
        .size = arrived->size,
        .hops = arrived->hops,
        .broadcast = arrived->kind != PARCEL_ROUTE,
    };
    if (peer->deliver)
        peer->deliver(peer->context, &message);
}

static bool first_sight(throng_overlay *peer, const parcel *arrived)
{
    return recent_add(&peer->routing.seen, arrived->origin.id, arrived->serial, peer->now_ms);
}

/* The peers in a disc are connected by Delaunay edges inside it, so neighbours are enough. */
static void flood(throng_overlay *peer, parcel spread, uint64_t came_from)
{
    if (!first_sight(peer, &spread))
        return;
    spread.kind = PARCEL_FLOOD;
    /* Those just outside may have walked in since they last told us. */
    double radius = spread.detail + peer->precision;
    for (uint32_t place = 0; place < peer->contacts.ring.count; place++) {
        const remote *other = &contacts_neighbour(&peer->contacts, place)->remote;
        if (other->card.id != came_from && site_within(other->card.site, spread.target, radius))
            hand_over(peer, &spread, other, peer->now_ms);
    }
    if (site_within(peer->place, spread.target, spread.detail))
        deliver(peer, &spread);
}

static void arrive(throng_overlay *peer, const parcel *arrived)
{
    bool own = arrived->origin.id == peer->id;
    if (arrived->kind == PARCEL_ROUTE && first_sight(peer, arrived))
        deliver(peer, arrived);
    else if (arrived->kind == PARCEL_BROADCAST)
        flood(peer, *arrived, 0);
    else if (arrived->kind == PARCEL_SEEK && !own)
        membership_welcome(peer, &arrived->origin, arrived->detail);
    else if (arrived->kind == PARCEL_PROBE && !own)
        shortcuts_answer_probe(peer, &arrived->origin, arrived->target, arrived->detail);
}

typedef struct choice {
    site target;
    uint64_t barred; /* A seeker is nearest to its own site, and must not be the answer. */
    int64_t least_distance;
    const remote *best;
    bool doubtful_is_nearer;
} choice;

static void consider(choice *next, const remote *other, bool is_contact)
{
    int64_t distance = site_distance_squared(other->card.site, next->target);
    if (distance >= next->least_distance || other->card.id == next->barred)
        return;
    if (remote_trusted(other)) {
        next->best = other;
        next->least_distance = distance;
    } else if (is_contact) {
        next->doubtful_is_nearer = true;
    }
}

static choice choose_next_hop(const throng_overlay *peer, const parcel *sent, bool with_shortcuts)
{
    choice next = {
        .target = sent->target,
        .barred = sent->kind == PARCEL_SEEK ? sent->origin.id : 0,
        .least_distance = site_distance_squared(peer->site, sent->target),
    };
    for (uint32_t index = 0; index < peer->contacts.all.count; index++)
        consider(&next, &peer->contacts.all.items[index].remote, true);
    for (uint32_t slot = 0; with_shortcuts && slot < peer->shortcuts.count; slot++)
        consider(&next, &peer->shortcuts.slots[slot].remote, false);
    return next;
}

const card *routing_next_hop(const throng_overlay *peer, site target, bool with_shortcuts)
{
    const remote *best = choose_next_hop(peer, &(parcel){.target = target}, with_shortcuts).best;
    return best ? &best->card : NULL;
}

static void forward(throng_overlay *peer, const parcel *sent, uint64_t arrived_ms)
{
    choice next = choose_next_hop(peer, sent, true);
    /* While our ring may lack a neighbour, we cannot be sure that nobody is nearer, so messages
       wait. Seeks and probes do not, since they repair the ring; but a newcomer that knows nobody
       yet must not welcome a seeker from the other end of the world. */
    bool in_doubt = next.doubtful_is_nearer || !membership_settled(peer);
    bool first_greetings_pending = peer->contacts.ring.count == 0 && next.doubtful_is_nearer;
    bool can_wait = sent->kind == PARCEL_ROUTE || sent->kind == PARCEL_BROADCAST ||
                    (sent->kind == PARCEL_SEEK && first_greetings_pending);
    if (next.best)
        hand_over(peer, sent, next.best, arrived_ms);
    else if (in_doubt && can_wait && peer->now_ms - arrived_ms < PATIENCE_MS)
        hold(peer, (held_parcel){.parcel = *sent,
                                 .arrived_ms = arrived_ms,
                                 .retry_ms = peer->now_ms + WAIT_MS});
    else
        arrive(peer, sent);
}

static void retry(throng_overlay *peer, const held_parcel *held)
{
    contact *near = contacts_find(&peer->contacts, held->next_hop);
    remote *far = held->next_hop ? shortcuts_find(&peer->shortcuts, held->next_hop) : NULL;
    if (near)
        near->remote.missed_ack = true;
    if (far)
        far->missed_ack = true;
    if (held->parcel.kind != PARCEL_FLOOD)
        forward(peer, &held->parcel, held->arrived_ms);
    else if (near && peer->now_ms - held->arrived_ms < PATIENCE_MS)
        hand_over(peer, &held->parcel, &near->remote, held->arrived_ms);
}

void routing_retry(throng_overlay *peer)
{
    routing *self = &peer->routing;
    for (uint32_t index = 0; index < self->held.count;) {
        if (self->held.items[index].retry_ms > peer->now_ms) {
            peer_wake_by(peer, self->held.items[index++].retry_ms);
            continue;
        }
        held_parcel held = release(self, index);
        retry(peer, &held);
        free((void *)held.parcel.payload);
    }
}

static parcel new_parcel(throng_overlay *peer, parcel_kind kind, site target, uint32_t detail)
{
    return (parcel){.kind = kind,
                    .origin = {.id = peer->id, .site = peer->site},
                    .serial = ++peer->routing.last_serial,
                    .target = target,
                    .detail = detail};
}

bool routing_send(throng_overlay *peer, site target, const double *radius, const void *payload,
                  size_t size, throng_error *error)
{
    if (size > THRONG_OVERLAY_MAX_PAYLOAD)
        return error_set(error, THRONG_INVALID, "the payload is %zu bytes; use at most %d", size,
                         THRONG_OVERLAY_MAX_PAYLOAD);
    /* Half of the room is reserved for parcels that we forward for others. */
    if (peer->routing.held.count >= MAX_HELD / 2)
        return error_set(error, THRONG_FAILED, "%d messages await an acknowledgement; send later",
                         MAX_HELD / 2);
    parcel sent = radius ? new_parcel(peer, PARCEL_BROADCAST, target, fmin(*radius, UINT32_MAX))
                         : new_parcel(peer, PARCEL_ROUTE, target, 0);
    sent.payload = payload;
    sent.size = size;
    forward(peer, &sent, peer->now_ms);
    return true;
}

void routing_probe(throng_overlay *peer, site target, uint32_t request)
{
    parcel probe = new_parcel(peer, PARCEL_PROBE, target, request);
    forward(peer, &probe, peer->now_ms);
}

void routing_seek(throng_overlay *peer, const card *via, bool wants_map)
{
    parcel seek = new_parcel(peer, PARCEL_SEEK, peer->site, wants_map);
    transmit(peer, &seek, via);
}

bool routing_take_parcel(throng_overlay *peer, const wire_header *header, cursor *in)
{
    uint16_t receipt = take_u16(in);
    parcel arrived;
    if (!parcel_read(&arrived, in))
        return false;
    if (arrived.hops++ == 0)
        arrived.origin.address = header->sender.address;

    bool progressed = site_distance_squared(peer->site, arrived.target) <
                      site_distance_squared(header->sender.site, arrived.target);
    if (arrived.kind != PARCEL_PROBE || !progressed) {
        wire_space space;
        buffer out = wire_begin(&space);
        put_u16(&out, receipt);
        peer_send(peer, &header->sender, WIRE_ACK, &out);
    }
    if (arrived.kind == PARCEL_FLOOD)
        flood(peer, arrived, header->sender.id);
    else if (arrived.hops < PARCEL_MAX_HOPS)
        forward(peer, &arrived, peer->now_ms);
    return true;
}

static void note_ack(remote *other, const wire_header *header)
{
    remote_note_site(other, header);
    other->missed_ack = false;
}

bool routing_take_ack(throng_overlay *peer, const wire_header *header, cursor *in)
{
    uint16_t receipt = take_u16(in);
    if (!wire_finished(in))
        return false;
    contact *near = contacts_find(&peer->contacts, header->sender.id);
    remote *far = shortcuts_find(&peer->shortcuts, header->sender.id);
    if (near) {
        peer->contacts.ring_stale |= !site_equal(near->remote.card.site, header->sender.site);
        note_ack(&near->remote, header);
    }
    if (far)
        note_ack(far, header);

    routing *self = &peer->routing;
    for (uint32_t index = 0; index < self->held.count; index++) {
        const held_parcel *held = &self->held.items[index];
        if (held->receipt == receipt && held->next_hop == header->sender.id) {
            free((void *)release(self, index).parcel.payload);
            break;
        }
    }
    return true;
}
