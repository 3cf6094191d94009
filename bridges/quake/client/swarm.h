/* Many clients on one libuv loop, each with a socket of its own. They run, turn, jump and fire, and
   measure what they get. */
#pragma once

#include "base/histogram.h"
#include "platform/net/udp.h"

enum { Q3_PACKETS_PER_SECOND = 30 };

typedef struct q3_swarm q3_swarm;

typedef struct q3_swarm_options {
    address server;
    uint32_t count;
    uint32_t moves_per_packet;
    uint64_t seed;
    const char *userinfo; /* Keys that override their own. */
    bool spectate, still, blind;
    char **commands; /* Each sends these in turn, once it is in. May be NULL. */
    bool transcript; /* Prints the commands that the first one is sent. */
    bool trace;      /* Prints where it is and what it sees, whenever that changes. */
} q3_swarm_options;

typedef struct q3_swarm_results {
    /* As they stand. */
    uint32_t playing, following, ended, refused, errors, gamestates;
    const char *complaint; /* The first that a server gave, or NULL. */
    /* Since q3_swarm_measure. */
    uint64_t snapshots, snapshot_bytes, entities, bytes;
    uint64_t longest_gap_ms;
    double distance;
    histogram input_latency_ms;
} q3_swarm_results;

/* What `options` points to must last. Returns NULL on failure. */
q3_swarm *q3_swarm_start(uv_loop_t *loop, const q3_swarm_options *options, throng_error *error);
/* Starts the totals from zero. */
void q3_swarm_measure(q3_swarm *swarm);
const q3_swarm_results *q3_swarm_count(q3_swarm *swarm);
/* They all leave. The loop must run once more. */
void q3_swarm_finish(q3_swarm *swarm);
