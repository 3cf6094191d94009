/* Runs a scenario, and measures it. */
#pragma once

#include "overlay/sim/population.h"

typedef struct measures {
    double mean_hops, mean_latency_ms; /* Of the routes that arrived. */
    /* The share of routes that ended at the peer nearest their target. Among moving peers, the
       first forgives a rival that is nearer by less than the two moved in the last second. */
    double delivered, delivered_exactly;
    /* Bytes a peer sends a second: for DONUT's map, for Oscar's walks, and in all but the walks. */
    double map_bytes, sampling_bytes, bytes;
    double datagrams;
    double transient_failures; /* The share of moments, over all peers. */
    double mean_shortcuts, mean_contacts;
    double join_seconds;
    double
        repair_seconds; /* After the crash; negative if there was none, or it was not repaired. */
} measures;

typedef struct experiment_hooks {
    void (*progress)(void *context, double fraction);
    /* Sees the world when the measuring is over, before any crash. */
    void (*inspect)(void *context, const population *world);
    void *context;
} experiment_hooks;

/* Either hook may be NULL. */
measures experiment_run(const scenario *plan, const experiment_hooks *hooks);
