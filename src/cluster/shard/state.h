/* What shard.c and stream.c share. */
#pragma once

#include "cluster/shard/world.h"

enum { MOST_UNACCEPTED_FRAMES = 25 };

typedef enum shard_phase {
    RECOVERING,
    VOID,      /* Its stream is, and it waits for the director's leave to open that. */
    REFILLING, /* It waits for the log to accept all of its state. */
    RUNNING,
    STOPPED, /* It was fenced, or has stood down. */
} shard_phase;

/* An entity, or with a kind a record, that the present keyframe has yet to state. */
typedef struct restatement {
    record_kind kind; /* RECORD_KIND_COUNT for an entity. */
    uint64_t key;
} restatement;

struct throng_shard {
    throng_world world;
    log_link *link;
    shard_phase phase;
    shard_status status;
    bool has_news; /* For the director. */
    bool has_ticked, has_started_areas, knows_neighbours;
    log_news_list news;
    log_news_list pushes; /* That have arrived, and are not yet taken. */
    uint64_t push_bytes;

    uint64_t written, accepted;               /* Frame numbers. */
    frame_head heads[MOST_UNACCEPTED_FRAMES]; /* Of those between, by number. */
    uint64_t opened_mark;
    bool has_announced;    /* What room its instances have. */
    uint64_t busy_tick;    /* When it last reported any entity, or first ran. */
    uint32_t ticks_missed; /* Since it last ran one. */
    uint64_t keyframe_start;
    uint32_t keyframe_size;
    ARRAY(restatement) to_restate;
};

/* Takes news of the shard's own stream. */
void stream_take_news(throng_shard *shard, const log_news *news);
/* Opens it, if it is void and the layout allows that. */
void stream_refill_if_allowed(throng_shard *shard);
/* Call in place of a tick. Only by appending now and then does it learn that its stream is void,
   which the neighbours that it waits for may be waiting for too. */
void stream_mark_time(throng_shard *shard);
/* Appends the tick's changes, with a slice of a keyframe. */
void stream_append_tick(throng_shard *shard);
