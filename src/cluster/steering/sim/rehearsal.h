/* The real director, steering, forecaster and scheduler, against modelled players and servers.
   docs/steering.md gives the model. */
#pragma once

#include "cluster/steering/sim/costs.h"
#include "cluster/steering/sim/crowd.h"

enum { REHEARSAL_STEP_S = 10, REHEARSAL_STARTUP_S = 600 };

typedef enum rehearsal_style {
    STYLE_FORECAST,
    STYLE_QUICK, /* The same, with the quick predictor in place of the neural and spatial ones. */
    STYLE_REACTIVE, /* Keeps `buffer` more than it needs now. */
    STYLE_STATIC,   /* Begins with enough for the peak, and keeps it. */
} rehearsal_style;

/* From step `from`, and before `until`. */
typedef struct step_span {
    uint32_t from, until;
} step_span;

typedef struct rehearsal_options {
    const double *players;  /* For each step. */
    const double *gathered; /* Those of them who stand at the gathering place. May be NULL. */
    uint32_t steps;
    double start_s;     /* Unix time; 0 for any. */
    double step_s;      /* 0 means REHEARSAL_STEP_S. */
    crowd_history past; /* What it is seeded with, if it has any samples. */
    latency_matrix latencies;
    uint64_t seed;
    rehearsal_style style;
    double buffer;
    /* Keys of `steering`, as in "calm_seconds: 60"; or NULL. With `hosters`, any region will do
       for any player. */
    const char *settings;
    uint32_t zones; /* At the start, and at least; 0 means 1. */

    uint32_t slow_from; /* From this step on, outside load slows the busiest hoster. 0 for never. */
    step_span region_lost;    /* The busiest that does not hold the log falls silent. */
    step_span first_fails;    /* The hosters of the log's region start nothing. */
    const reservation *event; /* That the operator announces; or NULL. */
    void (*log)(const char *line);
} rehearsal_options;

typedef struct rehearsal_step {
    double servers, ideal_servers; /* Nodes and mirrors. */
    double nodes, far_nodes, on_slow_hoster;
    double broken, shards;
} rehearsal_step;

typedef struct rehearsal_results {
    rehearsal_step *steps; /* To free with g_free. */
    double contracts_held;
    double server_hours, ideal_server_hours;   /* Of every role. */
    double steered_hours, ideal_steered_hours; /* Of nodes and mirrors alone. */
    double node_hours;
    role_times cpu_seconds;
    double keeper_load; /* At most, as a share of one server's limit. */
    double unmeetable;  /* The share of players with no region near enough, who are left out. */
    double slowest_decision_ms;
    uint64_t starts;
    double learnt_mirror_us; /* What it has found that a player costs. */
} rehearsal_results;

bool rehearsal_run(const rehearsal_options *options, rehearsal_results *results,
                   throng_error *error);
