/* Oscar learns the density by sampling peers with random walks. The median distance of a sample
   parts the farther half of the world from the nearer, and walks kept inside the nearer half part
   that in turn.

   The walks run on a snapshot of the links, and each step is charged as one datagram. */
#pragma once

#include "overlay/sim/graph.h"

typedef struct oscar_survey oscar_survey;

/* Set `world`, and leave the rest zero. */
typedef struct oscar {
    const swarm *world;
    graph links;
    oscar_survey *surveys; /* One for each node. */
    uint64_t sampling_bytes;
} oscar;

void oscar_plan(void *context, throng_overlay *peer, shortcut_plan *plans);
void oscar_free(oscar *self);

/* A walk from `start` among the peers within `radius` of `centre`, long enough to end at any of
   them with equal chance. Needs a snapshot in `links`. */
uint32_t oscar_walk(oscar *self, uint32_t start, point centre, double radius, rng *random);
