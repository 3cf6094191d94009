/* DONUT: shortcuts at distances that grow geometrically in hops, judged from the map alone. */
#pragma once

#include "overlay/density_map.h"
#include "overlay/shortcuts.h"

extern const shortcut_strategy donut_strategy;

/* Divides the distances from just past the neighbours to the farthest peer, in hops, into parts of
   equal ratio. */
typedef struct partitions {
    uint32_t count;
    double farthest_hops;
} partitions;

/* Where a partition begins. Index `count` gives the end of the last. */
double partitions_start(partitions all, double index);
/* Whether a link of this length may stay. There is some slack, or estimates that waver and peers
   that stroll would have links replaced for no gain. */
bool partitions_tolerate(partitions all, uint32_t index, double hops);

/* The hops that greedy routing takes along a segment without shortcuts, for peers that know
   everyone within `reach`. */
double donut_estimate_hops(const density_map *map, double reach, site from, site to);

/* Plans a peer's slots by any map. */
void donut_plan(const density_map *map, throng_overlay *peer, shortcut_plan *plans);
