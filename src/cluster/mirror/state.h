/* What the files of the mirror share. */
#pragma once

#include "cluster/log/follower.h"
#include "cluster/mirror/allowance.h"
#include "cluster/mirror/codes.h"
#include "cluster/mirror/crowd_codes.h"
#include "cluster/mirror/layers.h"
#include "cluster/mirror/mirror.h"
#include "cluster/mirror/view.h"
#include "model/schema/payload.h"
#include "model/wire/stream.h"
#include "model/wire/world_clock.h"

typedef enum player_phase {
    SEEKING,   /* Its avatar has not yet shown up under its session. */
    WELCOMING, /* It has not yet acknowledged the welcome, or that of a new release. */
    PLAYING,
    CLOSING, /* It is being told why. */
    DEPARTED,
} player_phase;

#define NO_HANDLE UINT32_MAX
#define HIDDEN ACCESS_SERVER

/* Where a player looks from. */
typedef struct viewpoint {
    throng_vec3 position;
    float scale; /* Of every radius. 0 while it has no avatar, and sees nothing. */
    throng_id instance;
} viewpoint;

/* An entity on its way in the reliable stream. */
typedef struct parked_entity {
    uint32_t handle, beat, stream_end;
    bool in_crowd, is_enter;
    bool is_void; /* Its handle in the crowd has had an enter or leave since. */
} parked_entity;

typedef enum crowd_phase {
    CROWD_OFF,     /* The view goes whole. */
    CROWD_ON,      /* It is thinned. */
    CROWD_FROZEN,  /* It goes whole again, and its entities are entering under their own handles. */
    CROWD_CLOSING, /* They have, and the crowd's handles are leaving. */
} crowd_phase;

/* In a round, each block of a player's crowd has one turn. */
typedef struct crowd_round {
    uint32_t beats, bytes, entities;
} crowd_round;

typedef struct crowd_state {
    crowd_phase phase;
    uint32_t overflows, cramped_beats; /* In a row. See pieces_fit. */
    uint32_t phase_beat, handover_beat, calm_beats, doublings;
    bool is_handing_over;

    ARRAY(roster *) rosters; /* That the player may be able to see into. */
    uint32_t rosters_version;
    uint32_t afresh_beat; /* When the player last changed in a way that bears on every seat. */
    name_list important;  /* The seats that were, in the last beat. */
    float band_radii[BANDS];

    uint32_t turn;   /* A block. */
    uint64_t unsent; /* Of its handles, if its turn has begun. */
    bool is_stalled; /* The next of those did not fit in all that the last beat left for it. */
    uint32_t bytes;  /* Of the last snapshot. */
    uint32_t rounds; /* Since the phase began. */
    crowd_round round, last_round;
} crowd_state;

/* The last mail that was queued in a beat. */
typedef struct sent_mail {
    uint32_t number, stream_end;
} sent_mail;

/* What a player has been told of where their avatar is. */
typedef struct told_area {
    throng_id instance;
    uint8_t visit;         /* Counts its changes of instance. */
    const game_area *area; /* NULL until they have been told of this visit. */
    uint64_t doors;        /* A hash of those that are open. */
    id_map maps;           /* The hashes of those that this connection has had. */
} told_area;

/* What a mirror must follow for a player. Has no padding. */
typedef struct player_sight {
    throng_id instance;
    frame_square first, end; /* There are none until the avatar has shown up. */
    uint32_t shard;          /* That has the avatar. */
    uint32_t unused;
} player_sight;

struct mirror_player {
    /* What a reply needs comes first, to share a line of the cache. */
    throng_mirror *mirror;
    uint64_t session;
    throng_id avatar_id;
    uint64_t acknowledged; /* A bit for the newest and each before it. */
    uint64_t unsettled;    /* Those of them that the view has yet to take. */
    uint16_t newest_acknowledged;
    uint32_t replied_beat;
    player_phase phase;
    uint32_t last_applied, last_forwarded; /* Inputs. */
    float input_allowance;
    stream_sender stream;

    void *connection;
    throng_entity *avatar; /* NULL while it is not in the table. */
    player_view view;
    viewpoint eye;
    uint32_t own_handle;
    uint32_t turn; /* The handle to start from, when not all fit. */
    link_allowance link;
    crowd_state crowd;
    uint32_t last_heard_beat;
    uint32_t round_trip_eighths; /* Of a beat. */

    buffer unapplied;      /* Inputs after `last_applied`, as messages. */
    uint32_t pushed_bytes; /* Of that. */
    uint32_t pushed_shard;
    uint64_t pushed_tick; /* That shard's, when it last applied one or was given all. */
    bool was_adrift, is_speaking;
    uint32_t removed_beats; /* Since its avatar was destroyed. */

    int32_t nearby_credit; /* In bytes. */
    float nearby_radius;   /* That the busiest type of event last filled its share from. */
    uint32_t mail_queued, mail_confirmed; /* Numbers. */
    ARRAY(sent_mail) unconfirmed_mail;
    uint32_t phase_stream_end, phase_beat;
    ARRAY(parked_entity) parked;

    told_area told;
    uint64_t groups_hash;
    player_sight sight;
    uint32_t sight_beat; /* When that was last wanted. */
    uint32_t located_shard;
    uint64_t found_tick; /* When its avatar was first seen with its session. */
    uint32_t last_join_beat, redirect_beat;
    uint32_t redirects, teleports_seen;
    bool seems_far;
    join_ticket ticket;

    uint64_t stepped_until_us; /* Its steps so far have used up the world time until then. */
    uint64_t last_seen;        /* In SEEN_STEPS_A_TICK. */
    /* The same for each type of input that has a rate, by its index. NULL until one is sent. */
    int64_t *rated_until_us;

    bool is_outdated; /* It has yet to be told of a release that changes what it knows. */
    bool is_resuming; /* Its view has yet to be filled again since then. */
};

/* One section of a snapshot, before it is put in a datagram. */
typedef struct snapshot_piece {
    uint64_t covers; /* Unchanged entities too, which take no bytes. */
    uint32_t block;
    uint32_t start, size; /* In `piece_bytes`. */
} snapshot_piece;

typedef struct entering_entity {
    throng_id id; /* 0 for the avatar, so that it comes first. */
    uint32_t slot;
    access_level access;
} entering_entity;

typedef struct heard_event {
    nearby_event event;   /* Without its payload. */
    uint32_t start, size; /* In `notices`. */
} heard_event;

typedef struct nearby_type {
    point_set events; /* Named by their index in `heard`. */
    uint32_t bytes;
    float widest;
} nearby_type;

/* Events for whoever is nearby, heard since the last beat. */
typedef struct nearby_events {
    ARRAY(heard_event) heard;
    buffer notices;
    ARRAY(nearby_type) by_type;
    ARRAY(nearby_type *) types; /* Those that have any. */
    ARRAY(uint64_t) chosen;     /* A bit for each event. All zeroes between players. */
} nearby_events;

typedef enum pieces_fit { FIT_WHOLE, FIT_BUT_ENTERS, FIT_OVERFLOWED } pieces_fit;

/* What goes to one shard with the next flush. */
typedef struct shard_lane {
    uint32_t shard;
    buffer messages;
} shard_lane;

struct throng_mirror {
    const loaded_game *game;
    mirror_transport transport;
    log_link *link;
    log_news_list news;
    layout plan;
    process_status status;
    bool lost;
    ARRAY(shard_lane) lanes;
    ARRAY(mirror_player *) speakers; /* Those with inputs that are not yet applied. */
    uint64_t next_flush_us, flushed_tick;
    uint32_t lead_us, least_lead_us; /* How long before a tick's frame is due it flushes. */
    bool was_flush_late;
    uint32_t moves;         /* Of shards between nodes, as the layout counts them. */
    uint32_t eager_flushes; /* So many more repeat every input. */
    uint64_t next_status_us;

    entity_table table;
    follower shards;
    scene scene;
    layers layers;
    code_cache codes;
    rosters rosters;
    uint32_t rosters_wanted_beat;
    crowd_cache crowd_codes;
    float shedding;       /* From 0 to 1. */
    uint32_t shed_budget; /* What that leaves of a player's bytes in this beat. */

    ARRAY(mirror_player *) players;
    id_map by_session;
    id_map moved[2];              /* Sessions of those who have lately gone to another mirror. */
    ARRAY(layout_mirror) refuges; /* Where players beyond the quota go. */
    uint32_t quota;
    bool moves_players;             /* It is one of so many that each keeps to its territory. */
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
    uint64_t beat_world_us; /* When the last beat began. */

    nearby_events nearby;

    /* Used for one player at a time. */
    scan_kernel *scan;
    within_kernel *within;
    uint32_t unsent_budget, largest_piece; /* In bytes. */
    ARRAY(uint32_t) crossings, doubtful, marks;
    ARRAY(scan_run) runs;
    uint32_t mark;
    ARRAY(entering_entity) entering;
    ARRAY(snapshot_piece) pieces;
    buffer piece_bytes;
    uint32_t piece_total;
    ARRAY(uint32_t) oversized;
    name_list found;
    name_list picks;        /* Seats to be sent. */
    ARRAY(uint64_t) picked; /* A bit for each seat that this snapshot has had. */
    buffer datagram, scratch;
    word_list words;

    game_finder releases;
    buffer past;         /* Of the schema, as a welcome has it. Empty if there is none. */
    log_news_list held;  /* Of shards, from the first frame of a later schema on. */
    uint64_t lacking_us; /* Since when it has lacked the layout's release, or 0. */
};

/* release.c */
void release_begin(throng_mirror *mirror);
/* Takes up the release that the layout names, once that is loaded. */
void release_review(throng_mirror *mirror, uint64_t now_us);
/* Brings an input of an earlier schema up to the present one. NULL if its type is gone. */
const schema_type *release_convert_input(throng_mirror *mirror, const schema_type *type,
                                         uint32_t *words);

/* player.c */
/* Takes a player through its phases, and sends its snapshot. */
void player_serve(mirror_player *player);
void player_take_location(throng_mirror *mirror, throng_id avatar, cursor body);
void player_free(mirror_player *player);

/* moving.c: sending players to other mirrors. */
void moving_take_layout(throng_mirror *mirror);
void moving_redirect(mirror_player *player, const layout_mirror *to);
/* Whether they have been told to go, and may be about to. */
void moving_begin_beat(throng_mirror *mirror);
/* One who hangs up to go to another mirror has not left the game. If they never arrive, their
   shard's roll call finds that out. */
void moving_note_gone(const mirror_player *player);
bool moving_may_arrive(const throng_mirror *mirror, uint64_t session);
bool moving_is_under_way(const mirror_player *player);
/* Call when their avatar is first located, and then in each beat. */
void moving_place_newcomer(mirror_player *player, uint64_t spot);
void moving_review(mirror_player *player);

/* inputs.c */
/* Where to write a message for a shard, or for a player's avatar. It may be lost. */
buffer *inputs_lane(throng_mirror *mirror, uint32_t shard);
buffer *inputs_lane_of(const mirror_player *player);
/* Where to write the player's next input; or NULL if too many wait already. */
buffer *inputs_begin(mirror_player *player);
/* Call each beat while the player has an avatar. */
void inputs_note_progress(mirror_player *player);
/* Sends what it can, and forgets the rest. */
void inputs_end(mirror_player *player);
void inputs_note_layout(throng_mirror *mirror);
void inputs_note_new_tick(throng_mirror *mirror, uint64_t now_us);
void inputs_flush_if_due(throng_mirror *mirror, uint64_t now_us);
void inputs_release(throng_mirror *mirror);

/* areas.c */
/* The avatar's, or NULL until a frame has shown its instance. */
const game_area *player_area(const mirror_player *player);
/* Whether the player has yet to be told of that, or of its doors. Call it in each beat. */
bool player_review_area(mirror_player *player);
/* Tells them. A welcome has the geometry already. */
void player_write_area(mirror_player *player, bool is_welcome, buffer *out);

/* replies.c */
/* Brings the view up to date with what the player has acknowledged. */
void replies_settle(mirror_player *player);

/* prediction.c */
/* The most that prediction_write_own adds to a datagram. */
uint32_t prediction_own_bytes(const loaded_game *game);
/* The predicted fields of the player's avatar, as they are after `last_applied`. */
void prediction_write_own(const mirror_player *player, buffer *out);
/* Call at the welcome. Takes over from the avatar's earlier connections, so that rejoining gains a
   player nothing. */
void prediction_begin(mirror_player *player);
/* False if a step must wait, since the player has had one for every tick. */
bool prediction_allow_step(mirror_player *player);
/* Reads the end of an input, and returns the moment that its player is taken to have seen. */
uint64_t prediction_take_seen(mirror_player *player, cursor *input);

/* contracts.c */
void contracts_review(throng_mirror *mirror, uint64_t now_us);

/* following.c */
void following_take_layout(throng_mirror *mirror);
/* Call in each beat, and when the player's avatar is located. */
void following_review(mirror_player *player);
void following_end_beat(throng_mirror *mirror);
/* Whether their avatar can see any of what was last followed for them. */
bool following_is_near(const mirror_player *player);
/* Whether it is up to date with all that this player could see. */
bool following_covers(const mirror_player *player);

/* interest.c */
void interest_update(mirror_player *player);
access_level interest_access(const mirror_player *player, const scene_slot *slot);
/* An entity between shards may be out of date. So it stays in views, under whatever handle, but
   comes into none. */
bool interest_may_enter(const mirror_player *player, uint32_t slot);
/* Supersedes the handles of all that is now to be in the player's crowd. */
void interest_hand_over(mirror_player *player);
bool interest_is_in_audience(const mirror_player *player, audience hidden_to);

/* notices.c */
/* `kind` is NOTICE_WELCOME or NOTICE_RELEASE. */
void notices_welcome(mirror_player *player, uint8_t kind);
void notices_close(mirror_player *player, bool try_again, const char *reason);
void notices_redirect(mirror_player *player, const layout_mirror *to);
void notices_queue_area(mirror_player *player);
void notices_queue_events(mirror_player *player);
/* Sends the handles in `oversized` through the stream, and empties it. */
void notices_park_oversized(mirror_player *player, bool in_crowd);
/* Whether an entity too large for a datagram is entering, or may be waiting for room to. */
bool notices_delay_an_enter(const mirror_player *player);
void notices_take_progress(mirror_player *player);
/* Appends it as the stream carries it, and returns its type. NULL if it is not a proper event. */
const schema_type *notices_write_nearby(throng_mirror *mirror, cursor payload, buffer *out);

/* nearby.c */
void nearby_collect(throng_mirror *mirror, cursor events);
void nearby_begin_beat(nearby_events *all);
/* Adds to the player's stream about so many bytes at most. */
void nearby_queue(mirror_player *player, uint32_t room);
void nearby_end_beat(nearby_events *all);
void nearby_release(nearby_events *all);

/* pieces.c */
/* Makes the pieces for the player's own handles, in at most so many bytes. */
pieces_fit pieces_make(mirror_player *player, uint32_t bytes);
/* Appends one entity's entry to `out`, and returns the tag of a section that could hold it. */
uint8_t pieces_write_entry(mirror_player *player, uint32_t handle, bool streamed, buffer *out);

/* detail.c */
void detail_begin_beat(throng_mirror *mirror);
/* The most bytes that a snapshot may have. */
uint32_t detail_budget(const mirror_player *player);
void detail_review(mirror_player *player);
void detail_note_fit(mirror_player *player, pieces_fit fit);
/* Either is a reason to call detail_thin. */
bool detail_is_too_many(const mirror_player *player, uint32_t entering);
bool detail_has_outgrown(const mirror_player *player);
void detail_thin(mirror_player *player);

/* crowd.c. An `index` is that of a block of the player's crowd. */
/* Finds the rosters and blocks that have come into sight. */
void crowd_look_around(mirror_player *player, bool afresh);
/* Works out the block's enters and leaves. Call it in any beat that sends a changed seat. */
void crowd_review(mirror_player *player, uint32_t index);
/* Whether the entity is in the player's crowd, in its seat or the one before. */
bool crowd_shows(const mirror_player *player, uint32_t slot);
void crowd_restate(mirror_player *player, uint32_t index, uint64_t entering, uint64_t leaving);
/* The new seat of the entity that left this one, if the player has yet to get it; or NO_HANDLE. */
uint32_t crowd_awaited_seat(const mirror_player *player, const seat_history *former);

/* bands.c */
void bands_send(mirror_player *player);

/* passes.c */
void passes_send(mirror_player *player);
/* Sends these handles of a block of the crowd, and returns those that did not fit. */
uint64_t passes_send_handles(mirror_player *player, uint32_t index, uint64_t handles);
/* As pieces_write_entry, for a handle of the crowd. */
uint8_t passes_write_entry(mirror_player *player, uint32_t handle, buffer *out);

/* snapshot.c */
void snapshot_send(mirror_player *player);
/* In place of sending, when the connection has not taken the last one. */
void snapshot_skip(mirror_player *player);
/* Sends the open datagram and opens another with room for `size`, if the budget allows. */
bool snapshot_turn_over(mirror_player *player, uint32_t size);

static inline uint32_t snapshot_bytes_left(const throng_mirror *mirror)
{
    return mirror->unsent_budget - mirror->datagram.count;
}

/* In the open datagram. */
static inline uint32_t snapshot_room(const throng_mirror *mirror)
{
    return MIN(mirror->unsent_budget, PACKET_MAX_BYTES) - mirror->datagram.count;
}

static inline bool snapshot_make_room(mirror_player *player, uint32_t size)
{
    return size <= snapshot_room(player->mirror) || snapshot_turn_over(player, size);
}
