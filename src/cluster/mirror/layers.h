/* The scene sorted by place, afresh each beat. A layer holds the entities of one instance that are
   seen from one distance, so a type that is seen from afar does not widen the search for the rest.

   Each entry says where its entity is and was. An entity that appears, vanishes, jumps or changes
   its audience gets two: one that left the old place, and one that came to the new. So every change
   to a view shows as a crossing of its edge. */
#pragma once

#include "cluster/mirror/scan.h"
#include "cluster/mirror/scene.h"
#include "model/entities/grid.h"

typedef struct layer_entry {
    throng_vec3 now, before;
    uint32_t slot;
} layer_entry;

typedef struct layer {
    layer_key key;
    float radius;
    float stride_squared; /* The farthest that any entry moved. */
    ARRAY(layer_entry) entries;

    grid cells;
    scan_points points; /* In the grid's order. */
    ARRAY(float) coordinates;
    ARRAY(uint32_t) slots;
} layer;

/* The layers that are seen from one distance. */
typedef struct layer_set {
    float radius;
    layer *open_world;
    id_map by_instance;
} layer_set;

typedef struct layers {
    ARRAY(layer_set) sets;   /* One for each distinct radius in the schema. */
    ARRAY(uint32_t) of_type; /* Its index in `sets`. */
    float widest;
    ARRAY(layer *) all;
    uint32_t most_entries;
    ARRAY(throng_vec3) places;

    /* Entities with no position are in this one, and are never scanned. */
    layer everywhere;
    ARRAY(uint32_t) everywhere_slots, everywhere_changed;
} layers;

void layers_init(layers *sorted, const loaded_game *game);
void layers_release(layers *sorted);
void layers_refresh(layers *sorted, scene *stage);

/* NULL if it would be empty. */
static inline layer *layer_find(const layer_set *set, throng_id instance)
{
    return instance ? id_map_get(&set->by_instance, instance) : set->open_world;
}
