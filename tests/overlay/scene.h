/* A small simulated world, for tests that read as timelines. */
#pragma once

#include "overlay/sim/swarm.h"

enum { SCENE_SIZE = 1000, SCENE_VIEW = 32, SCENE_MAX_PEERS = 256 };

typedef struct scene {
    swarm swarm;
    latency_matrix latency;
    rng random;
    uint32_t heard[SCENE_MAX_PEERS]; /* The messages that each node was given. */
} scene;

/* Has `nodes` addresses, and no peers yet. */
scene *scene_new(uint32_t nodes, uint64_t seed);
void scene_free(scene *self);

/* Starts a peer, which joins by node 0 unless it is node 0. */
void scene_add(scene *self, uint32_t index, point place);
point scene_any_place(scene *self);
/* A world with peers all over it that has had time to settle. */
scene *scene_settled(uint32_t peers, uint64_t seed);

/* How many peers have other neighbours than qhull gives them. */
uint32_t count_wrong_rings(const swarm *world);
