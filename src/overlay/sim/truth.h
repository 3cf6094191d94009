/* What the simulator knows and no peer does: where everyone really is. */
#pragma once

#include "overlay/sim/swarm.h"

/* The running peers, sorted into squares. All zeroes is an empty one. */
typedef struct truth {
    uint32_t side;
    double square_size;
    ARRAY(uint32_t) starts; /* Where each square's nodes begin in `members`. */
    ARRAY(uint32_t) members;
    ARRAY(uint32_t) found;
} truth;

void truth_rebuild(truth *self, const swarm *world);
void truth_free(truth *self);

/* Lists in `found` the nodes within `radius` of a place. */
void truth_find_within(truth *self, const swarm *world, point centre, double radius);

/* A transient failure: some member of the world is in this peer's view, and not in touch with it.
 */
bool truth_view_has_stranger(truth *self, const swarm *world, uint32_t index);

/* Whether every peer's neighbours are those that it would find if it knew everyone. */
bool truth_all_neighbours_right(const swarm *world);
