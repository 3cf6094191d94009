/* A mirror follows the shards that its players can see, and sends each player what has changed in
   their view. It does no I/O and reads no clock: its host gives it time and payloads.

   The host calls mirror_poll when the log has news or the time it returned has come, and then,
   while a beat is under way, mirror_serve_next. Between any two calls it may pass on what players
   send. */
#pragma once

#include "cluster/log/log.h"
#include "model/game/game.h"
#include "model/wire/layout.h"
#include "model/wire/status.h"
#include "model/wire/ticket.h"

typedef struct throng_mirror throng_mirror;
typedef struct mirror_player mirror_player;

/* Each gets the `connection` that was given to mirror_connect, and must not call the mirror. */
typedef struct mirror_transport {
    void (*send)(void *connection, const uint8_t *payload, size_t size);
    /* Whether to send a snapshot now, or skip it since the last has not gone. May be NULL. */
    bool (*is_ready)(void *connection);
    /* The mirror has done with this player. Do not call mirror_disconnect. */
    void (*close)(void *connection);
    /* Appends a token for another mirror, and then as text its WebSocket URL. May be NULL. */
    void (*write_redirect)(void *connection, const join_ticket *ticket, const layout_mirror *to,
                           buffer *out);
} mirror_transport;

typedef struct mirror_options {
    const loaded_game *game; /* The mirror shares it. */
    game_finder releases;
    log_link *link;          /* The mirror takes it. */
    process_status identity; /* Its id, which has MIRROR_ADDRESS_BIT, and its addresses. */
    mirror_transport transport;
    uint32_t least_lead_us; /* How late its host may be in calling it, and a node in a tick. */
    uint32_t first_number;  /* Where its counters start, so that tests can see them wrap. */
} mirror_options;

throng_mirror *mirror_create(const mirror_options *options);
/* Calls nothing back. */
void mirror_destroy(throng_mirror *mirror);

/* Reads the log, and starts a beat if one is due. Takes the time of any monotonic clock, and
   returns when to call again. */
uint64_t mirror_poll(throng_mirror *mirror, uint64_t now_us);
/* The world time at this time of that clock. */
uint64_t mirror_world_us(const throng_mirror *mirror, uint64_t now_us);
bool mirror_is_beating(const throng_mirror *mirror);
/* Sends one player their snapshot. False when the beat is over, or none is under way. */
bool mirror_serve_next(throng_mirror *mirror);
/* Passes on what players have sent, without waiting for the next tick to be near. */
void mirror_flush(throng_mirror *mirror);

mirror_player *mirror_connect(throng_mirror *mirror, const join_ticket *ticket, void *connection);
void mirror_receive(mirror_player *player, const uint8_t *payload, size_t size);
void mirror_disconnect(mirror_player *player);

/* The host adds to its counters, and to its times of beats, and keeps its `release` up to date. */
process_status *mirror_get_status(throng_mirror *mirror);
const layout *mirror_get_layout(const throng_mirror *mirror);
/* Whether the last beat ended after the next tick was due, or came a tick late. */
bool mirror_beat_was_late(const throng_mirror *mirror, uint64_t ended_us);
/* Call after each beat. A mirror whose beats take too long sends less of the far crowd. */
void mirror_note_beat(throng_mirror *mirror, uint64_t took_us, bool late);
/* True once the world has begun again without it, or has long had a release that it lacks. */
bool mirror_is_lost(const throng_mirror *mirror);
