/* Modelled nodes and mirrors: what their work costs, and the statuses that they send. */
#pragma once

#include "base/id_map.h"
#include "cluster/steering/sim/costs.h"
#include "cluster/steering/sim/crowd.h"

enum { MOST_COHORTS = 16 };

typedef struct model_server {
    uint32_t tag, id, hoster;
    double ready_s;
    uint32_t players[MOST_COHORTS], total;
    tick_stats beats;
    double busy_ms; /* A tick, in the last step. */
} model_server;

typedef struct fleet {
    const steering_policy *policy;
    const loaded_game *game;
    log_link *link;
    rng random;
    double now_s;
    double slowdown[MOST_HOSTERS];
    ARRAY(model_server) servers;
    uint32_t last_id;
    id_map shard_ticks; /* Of tick_stats. */
    buffer out;
} fleet;

void fleet_add(fleet *servers, uint32_t hoster, uint32_t tag, double ready_s);
/* Returns how many players it still had. */
uint32_t fleet_remove(fleet *servers, uint32_t tag);
model_server *fleet_find(const fleet *servers, uint32_t id);
void fleet_release(fleet *servers);

typedef struct fleet_outcome {
    double overloaded;      /* Players whose mirror or node is past the limit. */
    double mirror_capacity; /* Players, at the limit. */
    double unbordered_load; /* Nodes' worth, were the world one shard. */
    double playing;
    role_times busy_ms; /* A tick, for all the servers of each role. */
} fleet_outcome;

/* Runs one step with the crowd where it now is, and sends every server's status. */
fleet_outcome fleet_work(fleet *servers, const layout *plan, const modelled_crowd *crowd,
                         double step_s);
/* What the log spends on a tick, with so many shards and mirrors. */
double fleet_log_ms(double streams, double players);
