/* What can be seen from where in a map: its BSP tree, and the clusters visible from each cluster.
   The game server puts those parts in the log, so that mirrors need no game files.

     map := four blobs, the planes, nodes, leaves and visibility of an IBSP 46 file */
#pragma once

#include "base/bytes.h"
#include "quake/protocol/protocol.h"

enum { Q3_NOWHERE = -1, Q3_FOOTPRINT_CLUSTERS = 32 };

typedef struct q3_map q3_map;

/* False if that is not a whole BSP file. */
bool q3_map_extract(cursor file, buffer *out);
/* Copies what q3_map_extract wrote. NULL if it is not sound. */
q3_map *q3_map_load(cursor parts);
void q3_map_free(q3_map *map);

/* Areas are the parts of a map between doors. */
uint32_t q3_map_area_count(const q3_map *map);

typedef struct q3_place {
    int32_t cluster, area; /* Or Q3_NOWHERE, inside a wall. */
} q3_place;

q3_place q3_map_locate(const q3_map *map, q3_point point);

typedef struct q3_box {
    q3_point low, high;
} q3_box;

/* Where a box lies. */
typedef struct q3_footprint {
    int32_t areas[2]; /* A door is in two. */
    uint32_t count;
    bool everywhere; /* It touches more clusters than these. */
    int32_t clusters[Q3_FOOTPRINT_CLUSTERS];
} q3_footprint;

void q3_map_measure(const q3_map *map, const q3_box *box, q3_footprint *result);
/* With every door open. */
bool q3_map_may_see(const q3_map *map, int32_t cluster, const q3_footprint *seen);
