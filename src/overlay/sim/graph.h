/* A snapshot of the links among a swarm's peers, for the strategies that need more than a peer
   knows. Every link counts both ways. */
#pragma once

#include "overlay/sim/swarm.h"

/* All zeroes is an empty one. */
typedef struct graph {
    ARRAY(uint32_t) starts; /* Where each node's links begin in `ends`. */
    ARRAY(uint32_t) ends;
    uint64_t taken_ms;
} graph;

/* Takes a new snapshot if the last is more than a second old. */
void graph_refresh(graph *self, const swarm *world, bool with_shortcuts);
void graph_destroy(graph *self);

static inline uint32_t graph_degree(const graph *self, uint32_t index)
{
    return self->starts.items[index + 1] - self->starts.items[index];
}

static inline const uint32_t *graph_links(const graph *self, uint32_t index)
{
    return self->ends.items + self->starts.items[index];
}
