/* A modelled crowd: where its players stand in the world, and how far they are from each region. */
#pragma once

#include "base/random.h"
#include "cluster/steering/scheduler.h"

enum { CROWD_SIDE_METRES = 12000, CROWD_REGIONS = 3, CROWD_HOT_SPOTS = 12, CROWD_LATENCY_MS = 150 };

/* Where a flash crowd gathers, in metres. */
enum { GATHERING_X = 4000, GATHERING_Y = 7000, GATHERING_RADIUS = 600 };

extern const char *const crowd_region_names[CROWD_REGIONS];

/* Round trips among `hosts` hosts, row by row. */
typedef struct latency_matrix {
    const double *ms;
    uint32_t hosts;
} latency_matrix;

/* The players whose acceptable regions are the same, and in the same order. */
typedef struct cohort {
    join_requirements needs;
    double share;
    uint32_t regions; /* A bit for each. With none, their requirement cannot be met. */
} cohort;

typedef struct hot_spot {
    double x, y, goal_x, goal_y, radius, share;
} hot_spot;

typedef struct modelled_crowd {
    rng random;
    ARRAY(cohort) cohorts;
    double log_ms[CROWD_REGIONS]; /* The log is in the first region. */
    hot_spot spots[CROWD_HOT_SPOTS];
    double shares[WORLD_CELLS * WORLD_CELLS]; /* Of all players, in each cell. */
} modelled_crowd;

/* The regions are the hosts that bring the players nearest. With no hosts, it makes some up. */
void crowd_init(modelled_crowd *crowd, latency_matrix latencies, uint64_t seed);
/* Makes it one cohort, for which any region will do. */
void crowd_drop_requirements(modelled_crowd *crowd);
/* Walks the hot spots on, and works out `shares`. `gathered` is the share at the gathering place.
 */
void crowd_advance(modelled_crowd *crowd, double seconds, double gathered);
