/* Simulated players who ask a real server for puzzles and answer them, through libcurl. */
#pragma once

#include "bench/catalog/players.h"

#define BENCH_ADMIN_KEY "bench"

enum { LOAD_MOST_CLIENTS = 256 };

typedef struct load_shape {
    const char *name;
    uint32_t clients; /* Each has one request out at most. */
    double rate; /* Pairs a second, begun on time whether or not earlier ones have ended; or 0. */
    uint32_t first_player, players;
    double seconds;
} load_shape;

typedef struct load_target {
    const catalog_bench *bench;
    catalog *library; /* The server's, for the solutions. */
    const char *address;
    GPid server;
    rng random;
} load_target;

/* Returns a row of figures, or NULL on failure. */
json_t *load_measure(load_target *target, const load_shape *shape, throng_error *error);
