/* What each role costs in the model, in microseconds of processor time a tick. Each figure is the
   median of three runs of the Views workload, by the method beside it:

   processes  `node bench/steering/costs.mjs`: whole processes on a real Redis, with 100 and with
              1,600 bots. The log's fixed cost is shared out among the shards and mirrors.
   cluster    `throng bench cluster`: a shard among others, and with a dense crowd.
   views      `throng bench views`: 1,000 players in 1,000 m and in 100 m, one run each. */
#pragma once

typedef struct role_cost {
    double fixed_us, player_us;
} role_cost;

typedef struct role_times {
    double mirrors, nodes, keeper, log;
} role_times;

static const struct {
    role_cost mirror, zone, home, keeper, log;
    double mirror_update_us, zone_player_us_at_1000_a_km2, border_factor;
} model_costs = {
    .mirror = {892, 5.81},                  /* processes */
    .zone = {99, 0.57},                     /* processes: a node's, with its borders */
    .home = {99 + 39, 0.011},               /* processes: a node's fixed cost, and its own ticks */
    .keeper = {346, 0.217},                 /* processes: with the director, which shares it */
    .log = {81, 0.153},                     /* processes: fixed for each shard and mirror */
    .mirror_update_us = 0.0044,             /* views */
    .zone_player_us_at_1000_a_km2 = 0.0925, /* cluster: without borders */
    .border_factor = 1.52,                  /* cluster: one of 16 zones, against a lone one */
};

static inline double role_cost_us(role_cost cost, double players)
{
    return cost.fixed_us + cost.player_us * players;
}
