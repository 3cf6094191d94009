/* How well the director keeps contracts, and on how many servers. */
#pragma once

#include <throng/base.h>

#include <glib.h>
#include <jansson.h>

typedef enum steering_depth {
    DEPTH_FORECAST,
    DEPTH_BASELINES, /* Also `quick`, and the reactive rule that holds as many contracts. */
    DEPTH_ALL,       /* Also a static fleet, and the scenarios. */
} steering_depth;

typedef struct steering_bench {
    const char *trace;       /* Player counts over time. */
    const char *first_day;   /* YYYY-MM-DD, or NULL for the end of the trace. */
    const char *latencies;   /* A square table, or NULL to look beside the trace. */
    const char *report_path; /* May be NULL. */
    const char *settings;    /* Keys of `steering`; or NULL. */
    steering_depth depth;
    double days, step_s;
    gint64 seed;
} steering_bench;

/* The figures, or NULL on failure. */
json_t *bench_steering(const steering_bench *bench, throng_error *error);
