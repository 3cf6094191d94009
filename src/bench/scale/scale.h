/* `throng bench scale`: a whole world of real processes around a real Redis Cluster, on virtual
   time. They take turns, so the machine need not be able to run them live. */
#pragma once

#include <throng/base.h>

#include <jansson.h>

typedef struct scale_run {
    int players;
    double seconds;
    int zones, mirrors, keepers; /* Below 0, as many as the players call for. */
    bool has_outage;             /* At the end all leave, and come back from the store. */
} scale_run;

/* NULL on failure. Call it while the process has no other thread. */
json_t *bench_scale(const scale_run *run, throng_error *error);
/* Plots an array of such results. */
bool bench_scale_report(const json_t *runs, const char *path, throng_error *error);
