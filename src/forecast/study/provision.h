/* Replays the last part of a series under several ways to provide servers.

   At each observed step a policy names the servers to have, running or starting. New ones are
   ready a start-up later. Those still starting are let go first, and those in use never. Each
   policy gets the least margin that keeps the unserved within the shortfall. */
#pragma once

#include "forecast/study/backtest.h"

typedef enum provision_policy {
    PROVISION_STATIC,         /* Its margin is the servers. */
    PROVISION_BUFFER,         /* Servers beyond those in use. */
    PROVISION_PERCENT_BUFFER, /* The same, as a percentage of those in use. */
    PROVISION_FORECAST,       /* The probability of the bound that it provides for. */
    PROVISION_POLICIES,
} provision_policy;

typedef struct provision_options {
    double players_per_server, startup_s;
    double shortfall; /* The share of player-minutes that may go unserved. */
    double holdout;
    uint64_t seed;
} provision_options;

typedef struct provision_outcome {
    double margin;
    double server_hours; /* Start-up included. */
    double idle_hours;   /* Ready, and not needed. */
    double unserved_minutes, unserved_share;
    double *ready; /* For each replayed step; NAN in a gap. */
} provision_outcome;

typedef struct provision_study {
    size_t first, steps;
    double needed_hours; /* Of servers in use, were all players served. */
    provision_outcome outcomes[PROVISION_POLICIES];
} provision_study;

/* Release the result even after a failure. */
bool provision_compare(const series *counts, const provision_options *options,
                       provision_study *result, throng_error *error);
void provision_release(provision_study *result);

/* The start-up in whole steps, rounded up, and at least one. */
size_t provision_startup_steps(const series *counts, double startup_s);
