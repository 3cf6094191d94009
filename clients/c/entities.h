/* What the player sees. The mirror calls each entity by a small number, its handle. */
#pragma once

#include "base/id_map.h"
#include "model/schema/schema.h"
#include "model/wire/motion.h"

#include <throng/client.h>

/* In wire steps. */
typedef struct trail_sample {
    uint32_t tick; /* Its low half. */
    int32_t position[3];
    uint16_t facing;
} trail_sample;

enum { TRAIL_SAMPLES = 16 };

/* Where a member of a crowd has been reported, at whatever intervals. */
typedef struct crowd_trail {
    motion known;
    bool at_rest;
    uint32_t count; /* Of all that there have been. */
    trail_sample samples[TRAIL_SAMPLES];
} crowd_trail;

/* From where news puts an entity to where it was being drawn. It fades over `ticks`. */
typedef struct pose_offset {
    throng_pose by;
    double tick, ticks;
} pose_offset;

typedef struct seen_entity {
    throng_id id;
    const schema_type *type;
    crowd_trail *trail; /* NULL unless its handle is one of the crowd's. */
    uint32_t handle;
    uint32_t list_index;
    uint32_t entered_beat;
    /* Its motions before this beat are another entity's, or from before this teleport. */
    uint32_t glides_from_beat, glides_from_teleport;
    pose_offset offset;
    bool changed;     /* A patch has come since the game was last told of one. */
    bool lingers;     /* It is of an earlier release, with a trail and no handle. */
    uint32_t words[]; /* Position and facing are copied in from its motion when asked for. */
} seen_entity;

typedef struct arrived_beat {
    uint32_t beat;
    uint64_t tick;
} arrived_beat;

typedef struct seen_entities {
    uint32_t handle_capacity;
    seen_entity **by_handle;
    /* For each recent beat, every handle's motion as of then. A snapshot reads one row and writes
       another, in order, and touches no entity unless its other fields changed. */
    motion *motions[MOTION_HISTORY];
    arrived_beat beats[MOTION_HISTORY]; /* What each row holds. */
    ARRAY(seen_entity *) by_crowd_handle;
    ARRAY(seen_entity *) list;
    id_map by_id;
    uint32_t lingering;
    uint32_t idle_beats; /* Since one of those entered, plus one; or 0 until anything has. */
} seen_entities;

/* Where the entity would be drawn as the newest tick arrives. */
throng_pose pose_as_drawn(const throng_client *client, const seen_entity *entity);
/* Fills an empty trail with the recent motions of an entity that has none. */
void pose_fill_trail(const throng_client *client, const seen_entity *entity, crowd_trail *trail);
/* Adds `known` to its trail, as of the newest tick. Returns the ticks since its last news. */
uint32_t pose_add_sample(const throng_client *client, crowd_trail *trail);
/* Has it go on from where it was being drawn, and catch up in about so many ticks. */
void pose_go_on_from(const throng_client *client, seen_entity *entity, throng_pose drawn,
                     uint32_t ticks);
