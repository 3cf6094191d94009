/* A match as of one frame, with the frames just before it. A mirror has one for the live match, and
   one more if its spectators are delayed. What is the same for many viewers is worked out here. */
#pragma once

#include "base/id_map.h"
#include "quake/match/frame.h"
#include "quake/protocol/bits.h"

/* An eye is a slot, or this fixed camera for when there is nobody to follow. */
enum { Q3_CAMERA = Q3_SLOTS, Q3_EYES };

typedef struct q3_sight {
    bool known;
    q3_entity_set seen;
    uint8_t hidden_areas[Q3_AREAS / 8];
} q3_sight;

typedef struct q3_moment {
    q3_scene scene;
    q3_sight sights[Q3_EYES];
} q3_moment;

/* What one snapshot shows. */
typedef struct q3_view {
    uint64_t moment; /* 0 for none. */
    uint8_t eye;
    bool following; /* Through another's eyes. */
} q3_view;

/* Bits in the stage's `coded`. */
typedef struct q3_piece {
    uint32_t start; /* In bytes. 0 until it has been coded. */
    uint32_t bits;
} q3_piece;

typedef struct q3_stage {
    uint64_t frame_number; /* In the log. */
    uint64_t moment;       /* Counts the frames applied. */
    q3_moment moments[Q3_KEPT_SNAPSHOTS];
    char *strings[Q3_MATCH_STRINGS];

    uint32_t level;
    q3_map *map; /* NULL until it has come. */
    q3_player camera;
    q3_entity baselines[Q3_ENTITIES];
    q3_writer coded_baselines;

    /* sight.c */
    uint64_t measured_moment;
    q3_box measured_boxes[Q3_ENTITIES];
    q3_footprint footprints[Q3_ENTITIES];

    /* snapshot.c, for the newest moment */
    uint64_t coded_moment;
    buffer coded;
    uint32_t coded_ages; /* A bit for each row of `entity_pieces` in use. */
    q3_piece entity_pieces[Q3_KEPT_SNAPSHOTS]
                          [Q3_ENTITIES]; /* By the base's age; 0 is a baseline. */
    id_map bodies;                       /* Of q3_piece, by a view and its base. */
} q3_stage;

static inline q3_moment *q3_stage_moment(q3_stage *stage, uint64_t moment)
{
    return &stage->moments[moment % Q3_KEPT_SNAPSHOTS];
}

static inline const q3_scene *q3_stage_scene(const q3_stage *stage)
{
    return &stage->moments[stage->moment % Q3_KEPT_SNAPSHOTS].scene;
}

static inline const char *q3_stage_string(const q3_stage *stage, uint32_t index)
{
    return stage->strings[index] ? stage->strings[index] : "";
}

static inline const q3_player *q3_stage_player(q3_stage *stage, q3_view view)
{
    return view.eye == Q3_CAMERA
               ? &stage->camera
               : &q3_stage_moment(stage, view.moment)->scene.slots[view.eye].player;
}

/* stage.c */
q3_stage *q3_stage_create(void);
void q3_stage_destroy(q3_stage *stage);
/* Applies the frame's scene, but not its events. False if it was seen before or does not follow. */
bool q3_stage_advance(q3_stage *stage, const q3_frame *frame, uint64_t number);
void q3_stage_set_map(q3_stage *stage, cursor parts);
/* True if that changed it. */
bool q3_stage_set_string(q3_stage *stage, uint32_t index, const char *text);
/* Free it with g_free. */
char *q3_stage_player_name(const q3_stage *stage, int slot);

/* sight.c. For the newest moment, once there is a map. */
const q3_sight *q3_stage_sight(q3_stage *stage, uint8_t eye);

/* snapshot.c. Writes a snapshot of the newest moment, from its hidden areas on. `base` is less than
   Q3_KEPT_SNAPSHOTS moments old, or none. */
void q3_stage_put_view(q3_stage *stage, q3_writer *out, q3_view view, q3_view base);
void q3_stage_forget_codes(q3_stage *stage);
