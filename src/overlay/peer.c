/* The public functions, and the timers that drive the parts of the protocol. */
#include "overlay/peer.h"

#include "base/error.h"
#include "base/options.h"
#include "overlay/donut.h"

#include <sodium.h>
#include <stdlib.h>
#include <string.h>

enum {
    UPKEEP_EVERY_MS = 250,
    REVIEW_DELAY_MS = 5,
    MIN_ANNOUNCE_MS = 100,
    MAX_ANNOUNCE_MS = 1000,
    JITTER_SPAN = 1 << 10,
};

uint32_t peer_send(throng_overlay *peer, const card *to, wire_type type, const buffer *body)
{
    wire_header header = {.type = type,
                          .sender = {.id = peer->id, .site = peer->site},
                          .recipient = (uint32_t)to->id,
                          .site_serial = peer->site_serial};
    uint32_t size = wire_seal(body, &header, &peer->key);
    peer->send(peer->context, &to->address, body->items, size);
    return size;
}

void peer_wake_by(throng_overlay *peer, uint64_t time_ms)
{
    if (time_ms < peer->due_ms)
        peer->due_ms = time_ms;
}

static void upkeep_by(throng_overlay *peer, uint64_t time_ms)
{
    if (time_ms < peer->upkeep_ms)
        peer->upkeep_ms = time_ms;
    peer_wake_by(peer, time_ms);
}

void peer_review_soon(throng_overlay *peer)
{
    upkeep_by(peer, peer->now_ms + REVIEW_DELAY_MS);
}

static void set_time(throng_overlay *peer, uint64_t host_ms)
{
    if (host_ms + PEER_EPOCH_MS > peer->now_ms)
        peer->now_ms = host_ms + PEER_EPOCH_MS;
}

static site site_of(const throng_overlay *peer, double x, double y)
{
    return site_at(x * peer->sites_per_unit, y * peer->sites_per_unit);
}

/* Takes up the avatar's place as our site. Contacts hear of it at the next upkeep. */
static void announce(throng_overlay *peer)
{
    site jittered = {(peer->place.x & -JITTER_SPAN) | peer->jitter.x,
                     (peer->place.y & -JITTER_SPAN) | peer->jitter.y};
    double seconds = peer->prefetches ? interest_lookahead_seconds : 0;
    site focus = motion_predict(&peer->motion, jittered, seconds, peer->view);
    if (site_equal(jittered, peer->site) && site_equal(focus, peer->focus))
        return;
    peer->site = jittered;
    peer->focus = focus;
    peer->site_serial++;
    peer->announced_ms = peer->now_ms;
    peer->contacts.ring_stale = true;
}

void peer_step_aside(throng_overlay *peer)
{
    peer->jitter.x = (int32_t)random_below(&peer->random, JITTER_SPAN);
    peer->jitter.y = (int32_t)random_below(&peer->random, JITTER_SPAN);
    announce(peer);
}

static bool check_length(const char *field, double value, double high, throng_error *error)
{
    if (value > 0 && value <= high)
        return true;
    return error_set(error, THRONG_INVALID, "%s is %g; use more than 0 and at most %g", field,
                     value, high);
}

static bool complete_options(throng_overlay_options *options, throng_error *error)
{
    if (options->world_size == 0)
        options->world_size = 4096;
    if (options->view == 0)
        options->view = fmin(32, options->world_size);
    if (options->precision == 0)
        options->precision = options->view / 8;
    if (!options->name)
        options->name = "";
    if (!options->send)
        return error_set(error, THRONG_INVALID, "send is NULL; give a function that sends");
    if (sodium_is_zero(options->key, sizeof options->key))
        return error_set(error, THRONG_INVALID, "key is all zeroes; use the world's random key");
    if (options->shortcuts > SHORTCUTS_MAX)
        return error_set(error, THRONG_INVALID, "shortcuts is %u; use at most %d",
                         options->shortcuts, SHORTCUTS_MAX);
    if (strlen(options->name) > THRONG_OVERLAY_MAX_NAME)
        return error_set(error, THRONG_INVALID, "name is %zu bytes; use at most %d",
                         strlen(options->name), THRONG_OVERLAY_MAX_NAME);
    return check_length("world_size", options->world_size, 1e12, error) &&
           check_length("view", options->view, options->world_size, error) &&
           check_length("precision", options->precision, options->view, error);
}

throng_overlay *throng_overlay_create(const throng_overlay_options *options, uint64_t now_ms,
                                      throng_error *error)
{
    throng_overlay_options own;
    if (!options_copy(&own, sizeof own, options, error) || !complete_options(&own, error))
        return NULL;
    if (sodium_init() < 0) {
        error_set(error, THRONG_FAILED, "libsodium cannot start");
        return NULL;
    }
    throng_overlay *peer = memory_new(1, sizeof *peer);
    peer->random = random_stream(own.seed, 0);
    /* The low half names a datagram's recipient, where 0 means anyone. */
    peer->id = random_next(&peer->random) | 1U << 31;
    peer->key = wire_derive_key(own.key, own.world_size);
    peer->send = own.send;
    peer->deliver = own.deliver;
    peer->context = own.context;
    peer->sites_per_unit = SITE_SPAN / own.world_size;
    peer->view = own.view * peer->sites_per_unit;
    peer->precision = own.precision * peer->sites_per_unit;
    peer->prefetches = true;
    memcpy(peer->name, own.name, strlen(own.name) + 1);
    peer->contacts.reach = peer->view * interest_reach_in_views;
    peer->shortcuts.strategy = donut_strategy;
    peer->shortcuts.fixed_count = own.shortcuts;

    set_time(peer, now_ms);
    peer->upkeep_ms = peer->now_ms + UPKEEP_EVERY_MS;
    peer->due_ms = peer->upkeep_ms;
    peer->place = site_of(peer, own.x, own.y);
    motion_reset(&peer->motion, peer->place, peer->now_ms);
    peer_step_aside(peer);
    return peer;
}

void throng_overlay_destroy(throng_overlay *peer)
{
    if (!peer)
        return;
    contacts_free(&peer->contacts);
    routing_clear(&peer->routing);
    density_map_free(&peer->gossip.map);
    sodium_memzero(&peer->key, sizeof peer->key);
    free(peer);
}

void throng_overlay_join(throng_overlay *peer, const throng_overlay_address *member,
                         uint64_t now_ms)
{
    set_time(peer, now_ms);
    membership_join(peer, member);
}

void throng_overlay_leave(throng_overlay *peer)
{
    membership_depart(peer);
    routing_clear(&peer->routing);
    peer->membership.state = MEMBER_LEFT;
}

bool throng_overlay_joined(const throng_overlay *peer)
{
    return peer->membership.state == MEMBER_JOINED;
}

uint64_t throng_overlay_id(const throng_overlay *peer)
{
    return peer->id;
}

static bool dispatch(throng_overlay *peer, const wire_header *header, cursor *body)
{
    switch (header->type) {
    case WIRE_BEAT:
        return beats_take_beat(peer, header, body);
    case WIRE_INTRODUCTION:
        return beats_take_introduction(peer, body);
    case WIRE_WELCOME:
        return membership_take_welcome(peer, header, body);
    case WIRE_MAP:
        return gossip_take_readings(peer, body);
    case WIRE_GOODBYE:
        return membership_take_goodbye(peer, header, body);
    case WIRE_PARCEL:
        return routing_take_parcel(peer, header, body);
    case WIRE_ACK:
        return routing_take_ack(peer, header, body);
    case WIRE_OFFER:
        return shortcuts_take_offer(peer, header, body);
    case WIRE_PING:
        return shortcuts_take_ping(peer, header, body);
    case WIRE_PONG:
        return shortcuts_take_pong(peer, header, body);
    }
    return false;
}

bool throng_overlay_receive(throng_overlay *peer, const throng_overlay_address *from,
                            const uint8_t *bytes, size_t size, uint64_t now_ms)
{
    wire_header header;
    cursor body;
    if (!wire_open(bytes, size, &peer->key, &header, &body))
        return false;
    /* Others may still write to a peer that had this address before us. */
    bool for_us = header.recipient == 0 || header.recipient == (uint32_t)peer->id;
    if (!for_us || header.sender.id == peer->id || peer->membership.state == MEMBER_LEFT)
        return true;
    set_time(peer, now_ms);
    header.sender.address = *from;
    return dispatch(peer, &header, &body);
}

static bool has_strayed(const throng_overlay *peer)
{
    return !site_within(peer->place, peer->site, peer->precision + 2 * JITTER_SPAN);
}

static void upkeep(throng_overlay *peer)
{
    peer->upkeep_ms = peer->now_ms + UPKEEP_EVERY_MS;
    motion_observe(&peer->motion, peer->place, peer->view, peer->now_ms);
    uint64_t pause_ms = has_strayed(peer) ? MIN_ANNOUNCE_MS : MAX_ANNOUNCE_MS;
    if (peer->now_ms - peer->announced_ms >= pause_ms)
        announce(peer);
    contacts_fit_reach(&peer->contacts, peer->site, peer->view * interest_reach_in_views);
    beats_upkeep(peer);
    membership_upkeep(peer);
    shortcuts_upkeep(peer);
}

void throng_overlay_update(throng_overlay *peer, uint64_t now_ms)
{
    set_time(peer, now_ms);
    if (peer->now_ms < peer->due_ms)
        return;
    if (peer->membership.state == MEMBER_LEFT)
        peer->upkeep_ms = peer->now_ms + UPKEEP_EVERY_MS;
    if (peer->now_ms >= peer->upkeep_ms)
        upkeep(peer);
    peer->due_ms = peer->upkeep_ms;
    routing_retry(peer);
}

uint64_t throng_overlay_due_ms(const throng_overlay *peer)
{
    return peer->due_ms - PEER_EPOCH_MS;
}

void throng_overlay_move(throng_overlay *peer, double x, double y, uint64_t now_ms)
{
    set_time(peer, now_ms);
    site before = peer->place;
    peer->place = site_of(peer, x, y);
    if (site_within(before, peer->place, 2 * peer->view)) {
        if (has_strayed(peer))
            upkeep_by(peer, peer->announced_ms + MIN_ANNOUNCE_MS);
        return;
    }
    bool had_company = peer->contacts.all.count > 0;
    membership_depart(peer);
    motion_reset(&peer->motion, peer->place, peer->now_ms);
    announce(peer);
    if (had_company)
        membership_land(peer);
}

static bool send_message(throng_overlay *peer, site target, const double *radius,
                         const void *payload, size_t size, uint64_t now_ms, throng_error *error)
{
    if (peer->membership.state == MEMBER_LEFT)
        return error_set(error, THRONG_INVALID, "the peer has left; join before sending");
    set_time(peer, now_ms);
    return routing_send(peer, target, radius, payload, size, error);
}

bool throng_overlay_route(throng_overlay *peer, double x, double y, const void *payload,
                          size_t size, uint64_t now_ms, throng_error *error)
{
    return send_message(peer, site_of(peer, x, y), NULL, payload, size, now_ms, error);
}

bool throng_overlay_broadcast(throng_overlay *peer, double x, double y, double radius,
                              const void *payload, size_t size, uint64_t now_ms,
                              throng_error *error)
{
    if (!(radius >= 0))
        return error_set(error, THRONG_INVALID, "radius is %g; use 0 or more", radius);
    double sites = radius * peer->sites_per_unit;
    return send_message(peer, site_of(peer, x, y), &sites, payload, size, now_ms, error);
}

size_t throng_overlay_nearby(const throng_overlay *peer, throng_overlay_contact *contacts,
                             size_t capacity)
{
    size_t count = 0;
    for (uint32_t index = 0; index < peer->contacts.all.count; index++) {
        const contact *each = &peer->contacts.all.items[index];
        const card *other = &each->remote.card;
        if (each->remote.heard_ms == 0 || count++ >= capacity)
            continue;
        throng_overlay_contact *told = &contacts[count - 1];
        *told = (throng_overlay_contact){
            .id = other->id,
            .x = other->site.x / peer->sites_per_unit,
            .y = other->site.y / peer->sites_per_unit,
            .in_view = site_within(peer->place, other->site, peer->view),
            .neighbour = each->neighbour,
        };
        memcpy(told->name, each->name, sizeof told->name);
    }
    return count;
}
