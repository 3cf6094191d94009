/* Bots: real clients, each with its own socket, on one thread. */
#pragma once

#include "base/histogram.h"

#include <throng/client.h>

typedef struct swarm_options {
    const char *url;
    uint32_t count;
    uint64_t seed;
    const char *module; /* Their minds. With NULL they send inputs drawn from the schema. */
    bool blind;         /* They acknowledge snapshots without reading the entities in them. */
} swarm_options;

typedef struct swarm_results {
    uint32_t connected; /* Playing at the end. */
    uint32_t
        errors; /* Refusals, unreadable snapshots, and bots that were not playing at the end. */
    uint32_t reconnects, avatars_lost;
    uint64_t snapshots, bytes, inputs;
    double seconds_played; /* By all together. */
    histogram input_latency_ms;
    throng_error first_error;
} swarm_results;

typedef struct throng_swarm throng_swarm;

/* Starts them. Returns NULL on failure. */
throng_swarm *swarm_start(const swarm_options *options, throng_error *error);
/* Stops and frees them. `results` must be zero, or NULL. */
void swarm_finish(throng_swarm *swarm, swarm_results *results);

/* The mind of a bot that knows nothing of its game. */
extern const throng_bot random_bot;
