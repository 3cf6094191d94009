/* What the files of the director share. */
#pragma once

#include "cluster/director/director.h"
#include "model/wire/world_clock.h"

/* A node or mirror that has been heard from. */
typedef struct member {
    process_status status;
    uint64_t heard_us;
    uint32_t promised; /* Players who were sent to it, and that its status may not count yet. */
} member;

struct throng_director {
    director_options options;
    log_news_list news;
    director_state state;
    bool reading_afresh; /* From a keyframe, as it must after writing a layout that was refused. */
    layout plan;
    bool changed;
    world_charter charter;   /* Its own, for whenever it is active. */
    ARRAY(log_epoch) epochs; /* To go with the next layout. */
    buffer messages;         /* Likewise. */

    uint64_t epoch;             /* Of the layout's stream, as last seen. */
    uint64_t written, accepted; /* Frame numbers. */
    uint64_t keyframe, took_over_at;
    uint64_t now_us, written_us, heard_log_us; /* Monotonic. */
    world_clock clock;
    ARRAY(member) members;
};

/* director.c */
/* True if the log has been silent for a while. Another director may have taken over meanwhile. */
bool director_is_cut_off(const throng_director *director);

/* members.c */
void members_take_messages(throng_director *director, cursor batch);
/* Counts everyone as just heard. Call after a time in which nothing could have been. */
void members_reset_timeouts(throng_director *director);
/* Brings the layout in line with who is alive and what they say. */
void members_review(throng_director *director);
/* The live node with the fewest shards, other than `except`; or 0. */
uint32_t members_quietest_node(const throng_director *director, uint32_t except);

/* changes.c */
void changes_lay_out_zones(throng_director *director, uint32_t count);
/* Whether the layout can take one more shard. */
bool changes_have_room(const throng_director *director, throng_error *error);
/* Puts a new shard in the layout before that index, on its node or else the quietest, and returns
 * its id. */
uint32_t changes_add_shard(throng_director *director, uint32_t index, layout_shard shard);
/* Gives a shard ids that none has had, in place of those that it has left. */
void changes_grant_ids(throng_director *director, layout_shard *shard);
void changes_assign(throng_director *director, layout_shard *shard, uint32_t node);
