/* The real director, steering and scheduler, against modelled players and servers, in steps of ten
   seconds. docs/steering.md gives the model. */
#pragma once

#include "cluster/steering/sim/crowd.h"

enum { REHEARSAL_STEP_S = 10, REHEARSAL_STARTUP_S = 600 };

typedef enum rehearsal_style {
    STYLE_FORECAST,
    STYLE_REACTIVE, /* Keeps a tenth more than it needs now. */
    STYLE_STATIC,   /* Begins with enough for the peak, and keeps it. */
} rehearsal_style;

typedef struct rehearsal_options {
    const double *players; /* For each step. */
    uint32_t steps;
    latency_matrix latencies;
    uint64_t seed;
    rehearsal_style style;
    uint32_t zones;     /* At the start, and at least; 0 means 1. */
    uint32_t slow_from; /* From this step on, outside load slows the busiest hoster. 0 for never. */
    bool first_hoster_fails;
    void (*log)(const char *line);
} rehearsal_options;

typedef struct rehearsal_step {
    double servers, ideal_servers, broken, shards;
    double on_slow_hoster; /* Servers. */
} rehearsal_step;

typedef struct rehearsal_results {
    rehearsal_step *steps; /* To free with g_free. */
    double contracts_held, server_hours, ideal_server_hours;
    double unmeetable; /* The share of players with no region near enough, who are left out. */
    double slowest_decision_ms;
    uint64_t starts;
    double learnt_mirror_us; /* What it has found that a player costs. */
} rehearsal_results;

bool rehearsal_run(const rehearsal_options *options, rehearsal_results *results,
                   throng_error *error);
