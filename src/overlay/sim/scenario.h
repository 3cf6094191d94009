/* Everything that decides a simulation. The same scenario always gives the same result. */
#pragma once

#include "overlay/sim/baselines.h"
#include "overlay/sim/churn.h"
#include "overlay/sim/mobility.h"

enum {
    SCENARIO_MAX_PEERS = 1000000,
    /* Finding the true hops or the true neighbours takes time in the square of the peers. */
    SCENARIO_MAX_PEERS_FOR_ORACLES = 20000,
    SCENARIO_MAX_ABSENT_PER_PRESENT = 20,
};

typedef struct scenario {
    uint64_t seed;
    uint32_t peers;
    uint32_t seconds; /* After all have joined. The second half is measured. */
    uint32_t routes;
    strategy_kind strategy;
    uint32_t candidates; /* For each shortcut; 0 leaves it to the strategy. */
    bool prefetch;
    double view;  /* In metres. */
    double loss;  /* The share of datagrams. */
    double crash; /* The share of peers that vanish at the end. */
    crowd crowd;
    latency_matrix latency;
    churn churn;
    mobility_kind mobility;
    trace trace;
} scenario;

/* The world grows with its population, which keeps 1,600 square metres each. */
static inline double scenario_world_size(const scenario *plan)
{
    return fmax(40 * sqrt(plan->peers), plan->view);
}

static inline uint32_t scenario_shortcuts(const scenario *plan)
{
    return (uint32_t)round(log2(plan->peers));
}

static inline void scenario_free(scenario *plan)
{
    crowd_free(&plan->crowd);
    latency_free(&plan->latency);
    trace_free(&plan->trace);
}
