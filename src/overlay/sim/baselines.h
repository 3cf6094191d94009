/* The strategies that DONUT is compared with. They only say where each shortcut should lead: the
   peers then probe, link and route by the same messages as with DONUT. */
#pragma once

#include "overlay/sim/graph.h"
#include "overlay/sim/oscar.h"

typedef enum strategy_kind {
    STRATEGY_NONE,
    STRATEGY_RANDOM,  /* Any peer. */
    STRATEGY_UNIFORM, /* DONUT's partitions, as if the density were even. */
    STRATEGY_OSCAR,
    STRATEGY_DONUT,
    STRATEGY_OPTIMAL, /* DONUT's partitions by true hop distance, and any member of each. */
    STRATEGY_COUNT,
} strategy_kind;

/* In that order, ending with NULL. */
extern const char *const strategy_names[];

/* Set `world` and `population`, and leave the rest zero. */
typedef struct baselines {
    const swarm *world;
    uint32_t population;
    graph near_links;
    density_map even_map;
    oscar oscar;
} baselines;

shortcut_strategy baselines_strategy(baselines *self, strategy_kind kind);
void baselines_free(baselines *self);
