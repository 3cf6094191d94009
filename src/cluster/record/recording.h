/* Reads a recording: the whole world as it was at any tick. */
#pragma once

#include "cluster/log/follower.h"
#include "cluster/record/format.h"

typedef struct recorded_block {
    block_head head;
    cursor bytes;
} recorded_block;

typedef struct recorded_area {
    char name[128];
    cursor geometry; /* Empty if it is the open world's. It has not been checked. */
} recorded_area;

typedef struct recording {
    uint32_t version;
    char name[256];
    uint32_t tick_us;
    schema *schema;
    throng_geometry *geometry;
    uint64_t first_tick, last_tick;
    bool is_cut_short; /* Its end is missing or damaged. */

    uint64_t tick;      /* Where it stands. */
    entity_table table; /* `changed` lists what may differ from the tick before. */
    buffer nearby;      /* That tick's nearby_events. */

    GMappedFile *file;
    ARRAY(recorded_block) blocks;
    uint32_t next_block;
    buffer areas; /* As the head has them. */
    buffer plain;
    cursor unread;
    follower shards;
    log_link nowhere;
} recording;

/* It then stands at its first tick. NULL on failure. */
recording *recording_open(const char *path, throng_error *error);
void recording_close(recording *self);

/* False for the open world, and if that is no place at the present tick. */
bool recording_find_area(const recording *self, throng_id instance, recorded_area *found);

/* Goes to a tick, or to the nearest that it has. Takes about as long as ten seconds of steps. */
void recording_seek(recording *self, uint64_t tick);
/* Goes on by one tick. False at the end. */
bool recording_step(recording *self);
