/* Bots: real clients, each with its own socket, on one thread. */
#pragma once

#include "base/histogram.h"
#include "platform/net/link_faults.h"

#include <throng/client.h>

typedef struct bots_options {
    const char *url;
    uint32_t count;
    uint64_t seed;
    const char *module;    /* What they do. With NULL they send inputs drawn from the schema. */
    bool blind;            /* They acknowledge snapshots without reading the entities in them. */
    link_faults simulated; /* Each way, between each bot and its socket. */
} bots_options;

typedef struct bots_results {
    uint32_t connected; /* Playing at the end. */
    /* Refusals, unreadable snapshots, and bots that were not playing at the end. */
    uint32_t errors;
    uint32_t reconnects, avatars_lost;
    uint64_t snapshots, bytes, inputs, corrections;
    double seconds_played; /* By all together. */
    histogram input_latency_ms;
    throng_error first_error;
} bots_results;

typedef struct throng_bots throng_bots;

/* Starts them. Returns NULL on failure. */
throng_bots *bots_start(const bots_options *options, throng_error *error);
/* Stops and frees them. `results` must be zero, or NULL. */
void bots_finish(throng_bots *swarm, bots_results *results);

/* The mind of a bot that knows nothing of its game. */
extern const throng_bot random_bot;
