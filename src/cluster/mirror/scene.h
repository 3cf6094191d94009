/* The world as clients may know it: each entity quantised, with when each part last changed, and
   its motion over the last few beats. Slot 0 is never used. */
#pragma once

#include "model/entities/prefetch.h"
#include "model/game/game.h"
#include "model/wire/motion.h"

/* Which layer an entity belongs in. See layers.h. */
typedef struct layer_key {
    enum { SEEN_NOWHERE, SEEN_EVERYWHERE, SEEN_NEARBY } kind;
    uint32_t set; /* These two only if it is seen nearby. */
    throng_id instance;
} layer_key;

typedef struct scene_slot {
    throng_entity *entity; /* NULL while the slot is free, and once its entity has gone. */
    uint32_t *wire;        /* Wire words from HEAD_FIRST_SHARED on, and then a beat for each. */
    uint32_t private_beat; /* When a field that not all can see last changed. */
    uint8_t most_access;   /* The highest that would show a viewer any more of it. */

    throng_vec3 position, last_position;
    throng_vec3 last_stride; /* In the units of a velocity. */
    float pace;              /* Likewise: its usual speed while it turns. */
    double scale;
    uint16_t facing;
    uint8_t paced_beats;
    bool is_new;

    /* For layers.c. A child is seen by the place of its root. */
    bool is_child;
    bool withheld;   /* From some player, while it was adrift. */
    bool reclassify; /* Its instance, owner, groups or parent may have changed. */
    bool reconsider; /* Who may see it has changed in this beat. */
    uint64_t audiences;
    layer_key layer_key;
    struct layer *layer;
    throng_vec3 seen_at;
} scene_slot;

/* What encoding reads for every entity, apart from the rest so that it stays in cache. */
typedef struct scene_stamps {
    uint32_t moved_beat, public_beat;
    uint32_t facing_steps;
} scene_stamps;

typedef struct scene {
    const loaded_game *game;
    uint32_t beat;
    uint32_t count, capacity;
    scene_slot *slots;
    scene_stamps *stamps;
    motion *motions[MOTION_HISTORY];
    ARRAY(uint32_t) free_slots;
    ARRAY(uint32_t) emptied; /* In this beat. Views may name them until it ends. */
} scene;

/* Starts a beat from what changed in the table. */
void scene_refresh(scene *stage, const entity_table *table);
void scene_end_beat(scene *stage);
void scene_release(scene *stage);

static inline uint32_t scene_word_count(const scene_slot *slot)
{
    return slot->entity->type->root.words - HEAD_FIRST_SHARED;
}

/* That slot, in a walk that goes on to the next. */
static inline scene_slot *scene_slot_in_turn(const scene *stage, uint32_t index)
{
    if (index + 2 * PREFETCH_AHEAD < stage->count)
        prefetch(&stage->slots[index + 2 * PREFETCH_AHEAD], sizeof(scene_slot));
    return &stage->slots[index];
}
