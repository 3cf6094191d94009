/* What the files of the director share. */
#pragma once

#include "cluster/director/director.h"
#include "model/wire/world_clock.h"

/* A node, mirror or keeper that has been heard from. */
typedef struct member {
    process_status status;
    uint64_t heard_us; /* Or when it was last given the benefit of the doubt. */
    uint64_t spoke_us;
    bool is_dying;     /* It has reported a fault. */
    uint32_t promised; /* Players who were sent to it, and that its status may not count yet. */
} member;

/* A shard whose stream is void, and whose node does not have its state. */
typedef struct lost_shard {
    uint32_t id, epoch;
    uint64_t since_us;
    uint64_t
        revision;     /* A node that has seen this one knows that the shard is no longer its own. */
    uint32_t awaited; /* A node. */
} lost_shard;

/* A closed shard's stream, which goes once this frame of the layout is accepted. */
typedef struct spent_stream {
    uint32_t id;
    uint64_t frame_number;
} spent_stream;

/* The first frames of a new world's shards. */
typedef struct world_seed {
    ARRAY(log_entry) entries;
    uint32_t sent, accepted;
} world_seed;

struct throng_director {
    director_options options;
    log_news_list news;
    director_state state;
    bool reading_afresh; /* From a keyframe, as it must after writing a layout that was refused. */
    layout plan;
    bool changed;
    uint64_t unix_us;
    world_charter charter; /* Its own, for whenever it is active. */
    world_seed seed;
    uint32_t worlds_founded;
    bool must_sweep;

    uint64_t epoch; /* Of the layout's stream, as last seen. */
    uint64_t basis; /* The epoch that it took over from. */
    bool has_term, is_in_charge;
    uint64_t written, accepted; /* Frame numbers. */
    uint64_t keyframe;
    uint64_t lone_frame; /* It writes no more until this is accepted. */
    uint64_t void_mark;  /* Of the layout's stream, until it has written the frame that opens it. */
    uint64_t opened_mark, void_since_us;
    bool is_patient;   /* It would wait before it founded a world in a void stream. */
    bool is_giving_up; /* Once it has the term, the world is to end. */
    bool is_ending;    /* It has asked the log to remove the layout. */

    uint64_t now_us, written_us, heard_log_us; /* Monotonic. */
    world_clock clock;
    ARRAY(member) members;
    ARRAY(lost_shard) lost;
    ARRAY(spent_stream) spent;
    uint64_t open_mirrors, divided_us; /* A hash of those that were last given territories. */

    deploy_request deploy; /* The last that it was asked for. */
    uint64_t deploy_us;
    throng_error refusal;
};

/* director.c */
/* True if the log has been silent for a while. Another director may have taken over meanwhile. */
bool director_is_cut_off(const throng_director *director);
uint64_t director_patience_us(const throng_director *director);
/* Puts the game's folder and settings in the layout. */
void director_describe_game(throng_director *director);
void director_abandon_world(throng_director *director);

/* founding.c */
/* Makes the layout and the seed of a new world, from the last save if there is one. */
bool founding_begin(throng_director *director);
/* Appends more of the seed. True once the log has all of it. */
bool founding_advance(throng_director *director);
void founding_release(throng_director *director);

/* custody.c */
/* Call before a shard is given to another node or epoch. */
void custody_note_move(const throng_director *director, layout_shard *shard);
/* Has void streams opened, by whoever has their state. */
void custody_review(throng_director *director);

/* closing.c */
/* Takes closed shards out of the layout, and later their receipts. */
void closing_review(throng_director *director);
/* The last director may have died between a layout and the removals that it allowed. */
void closing_take_over(throng_director *director);
void closing_remove_streams(throng_director *director);

/* territories.c */
void territories_review(throng_director *director);

/* restraints.c */
void restraints_add(throng_director *director, const game_fault *fault);
void restraints_lift(throng_director *director, uint64_t fault);
void restraints_review(throng_director *director);
/* How long ago a shard, or with 0 any, last had a fault. */
uint64_t restraints_calm_us(const throng_director *director, uint32_t shard);
/* Whether a shard, or any of a node's, has had one lately. */
bool restraints_suspect(const throng_director *director, uint32_t shard);
bool restraints_suspect_node(const throng_director *director, uint32_t node);

/* releases.c */
/* Takes up the game of the layout's release. False until that is loaded. */
bool releases_catch_up(throng_director *director);
void releases_review(throng_director *director);

/* members.c */
/* True unless a node or mirror has been silent for so long that no deploy waits for it. */
bool members_may_be_alive(const throng_director *director, uint32_t id);
void members_take_messages(throng_director *director, cursor batch);
/* Forgets those of an earlier world. */
void members_begin_world(throng_director *director);
/* Counts everyone as just heard. Call after a time in which nothing could have been. */
void members_reset_timeouts(throng_director *director);
/* Brings the layout in line with who is alive and what they say. */
void members_review(throng_director *director);
/* The live node with the fewest shards, other than `except`; or 0. */
uint32_t members_quietest_node(const throng_director *director, uint32_t except);

/* changes.c */
void changes_lay_out_zones(throng_director *director, uint32_t count);
void changes_add_sharer(throng_director *director);
/* Adds the zone that areas share, if the game needs one and there is none. */
void changes_make_room_for_areas(throng_director *director);
/* Whether the layout can take one more shard. */
bool changes_have_room(const throng_director *director, throng_error *error);
/* Puts a new shard in the layout before that index, on its node or else the quietest, and returns
 * its id. */
uint32_t changes_add_shard(throng_director *director, uint32_t index, layout_shard shard);
/* Gives a shard ids that none has had, in place of those that it has left. */
void changes_grant_ids(throng_director *director, layout_shard *shard);
void changes_assign(throng_director *director, layout_shard *shard, uint32_t node);
