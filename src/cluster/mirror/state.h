/* What the files of the mirror share. */
#pragma once

#include "cluster/log/follower.h"
#include "cluster/mirror/codes.h"
#include "cluster/mirror/layers.h"
#include "cluster/mirror/mirror.h"
#include "cluster/mirror/view.h"
#include "model/wire/stream.h"
#include "model/wire/world_clock.h"

typedef enum player_phase {
    SEEKING,   /* Its avatar has not yet shown up under its session. */
    WELCOMING, /* It has not yet acknowledged the welcome. */
    PLAYING,
    CLOSING, /* It is being told why. */
    DEPARTED,
} player_phase;

#define NO_HANDLE UINT32_MAX

/* Where a player looks from. */
typedef struct viewpoint {
    throng_vec3 position;
    float scale; /* Of every radius. 0 while it has no avatar, and sees nothing. */
    throng_id instance;
} viewpoint;

/* An entity on its way in the reliable stream. */
typedef struct parked_entity {
    uint32_t handle, beat, stream_end;
} parked_entity;

/* The last mail that was queued in a beat. */
typedef struct sent_mail {
    uint32_t number, stream_end;
} sent_mail;

struct mirror_player {
    throng_mirror *mirror;
    void *connection;
    throng_entity *avatar; /* NULL while it is not in the table. */
    player_view view;
    viewpoint eye;
    player_phase phase;
    uint32_t own_handle;
    uint32_t last_whole_beat; /* The last in which all that had changed was sent. */
    uint32_t last_heard_beat;
    uint32_t round_trip_eighths; /* Of a beat. */
    uint16_t newest_acknowledged;
    uint64_t acknowledged; /* A bit for that and each before it. */
    uint64_t session;

    uint32_t last_applied, last_forwarded; /* Inputs. */
    uint32_t last_progress_beat;
    float input_allowance;

    stream_sender stream;
    uint32_t mail_queued, mail_confirmed; /* Numbers. */
    ARRAY(sent_mail) unconfirmed_mail;
    uint32_t phase_stream_end, phase_beat;
    ARRAY(parked_entity) parked;

    throng_id avatar_id;
    uint64_t groups_hash;
    uint32_t located_shard;
    uint32_t last_join_beat, redirect_beat;
    bool redirected, seems_far;
    join_ticket ticket;

    uint64_t stepped_until_us; /* Its steps so far have used up the world time until then. */
    uint32_t last_step;        /* An input's number. */
    bool has_stepped;
    uint64_t last_seen; /* In SEEN_STEPS_A_TICK. */
};

/* One section of a snapshot, before it is put in a datagram. */
typedef struct snapshot_piece {
    uint64_t covers; /* Unchanged entities too, which take no bytes. */
    uint32_t block;
    uint32_t start, size; /* In `piece_bytes`. */
} snapshot_piece;

typedef struct entering_entity {
    throng_id id;
    uint32_t slot;
    access_level access;
} entering_entity;

typedef struct budget_item {
    uint32_t handle;
    uint16_t size;
    uint8_t tag, rank;
} budget_item;

struct throng_mirror {
    const loaded_game *game;
    mirror_transport transport;
    log_link *link;
    log_news_list news;
    layout plan;
    process_status status;
    bool lost;
    buffer outbox;
    uint64_t next_status_us;

    entity_table table;
    follower shards;
    bool must_refollow;
    scene scene;
    layers layers;
    code_cache codes;

    ARRAY(mirror_player *) players;
    id_map by_session;
    ARRAY(layout_mirror) refuges; /* Where players beyond the quota go. */
    uint32_t quota;
    uint32_t leaving, were_leaving; /* Players who have been told to, in this beat and the last. */
    uint32_t window_beat;           /* When contracts were last checked. */
    uint64_t window_us;
    uint32_t redirects_left; /* In this beat. */
    bool in_beat, skipped_ticks;
    bool repeats_reports; /* Of mail that was read. True in one beat each second. */
    uint32_t next_player;
    uint32_t beats_a_second, first_number;
    uint64_t tick, newest_tick;
    uint64_t newest_tick_us, last_beat_us, last_heartbeat_us; /* Monotonic. */
    world_clock clock;
    uint64_t beat_world_us;         /* When the last beat began. */
    uint32_t budget, largest_piece; /* In bytes. */

    /* Events for whoever is nearby, heard since the last beat. */
    ARRAY(nearby_event) nearby;
    GPtrArray *nearby_notices;
    grid nearby_cells;
    float nearby_radius;

    /* Used for one player at a time. */
    scan_kernel *scan;
    ARRAY(uint32_t) crossings, doubtful, marks;
    ARRAY(scan_run) runs;
    uint32_t mark;
    ARRAY(entering_entity) entering;
    ARRAY(snapshot_piece) pieces;
    buffer piece_bytes;
    uint32_t piece_total;
    ARRAY(uint32_t) oversized;
    ARRAY(budget_item) items, ranked;
    ARRAY(uint64_t) allowed, sections;
    buffer datagram, scratch;
    ARRAY(uint32_t) words;
};

/* player.c */
/* Takes a player through its phases, and sends its snapshot. */
void player_serve(mirror_player *player);
void player_take_location(throng_mirror *mirror, throng_id avatar, cursor body);
void player_redirect(mirror_player *player, const layout_mirror *to);
void player_free(mirror_player *player);

/* prediction.c */
/* The most that prediction_write_own adds to a datagram. */
uint32_t prediction_own_bytes(const loaded_game *game);
/* The predicted fields of the player's avatar, as they are after `last_applied`. */
void prediction_write_own(const mirror_player *player, buffer *out);
/* Call at the welcome. Takes over from the avatar's earlier connections, so that rejoining gains a
   player nothing. */
void prediction_begin(mirror_player *player);
/* False if a step must wait, since the player has had one for every tick. */
bool prediction_allow_step(mirror_player *player, uint32_t number);
/* Reads the end of an input, and returns the moment that its player is taken to have seen. */
uint64_t prediction_take_seen(mirror_player *player, cursor *input);

/* contracts.c */
void contracts_review(throng_mirror *mirror, uint64_t now_us);

/* following.c */
void following_update(throng_mirror *mirror);
/* Whether it is up to date with all that this player could see. */
bool following_covers(const mirror_player *player);

/* interest.c */
void interest_update(mirror_player *player);
bool interest_is_in_audience(const mirror_player *player, audience hidden_to);

/* notices.c */
void notices_welcome(mirror_player *player);
void notices_close(mirror_player *player, bool try_again, const char *reason);
void notices_redirect(mirror_player *player, const layout_mirror *to);
void notices_queue_events(mirror_player *player);
/* Sends the entities in `oversized` through the stream. */
void notices_park_oversized(mirror_player *player);
void notices_take_progress(mirror_player *player);
void nearby_collect(throng_mirror *mirror, cursor events);
void nearby_begin_beat(throng_mirror *mirror);

/* pieces.c */
/* Makes the pieces for these handles of each block, or for all. */
void pieces_make(mirror_player *player, const uint64_t *allowed);
/* Appends one entity's entry to `out`, and returns the tag of a section that could hold it. */
uint8_t pieces_write_entry(mirror_player *player, uint32_t handle, bool streamed, buffer *out);

/* budget.c. Returns the handles to send, in each block. */
const uint64_t *budget_choose(mirror_player *player, uint32_t bytes);

/* snapshot.c */
void snapshot_send(mirror_player *player);
