/* How well the director keeps contracts, and on how many servers. */
#pragma once

#include <throng/base.h>

#include <glib.h>
#include <jansson.h>

/* A Wednesday, so that the week holds a weekly update's dip. */
#define USUAL_START "2020-12-02"

typedef struct steering_bench {
    const char *trace;       /* Player counts over time. */
    const char *first_day;   /* YYYY-MM-DD, or NULL. */
    const char *latencies;   /* A square table, or NULL to look beside the trace. */
    const char *report_path; /* May be NULL. */
    double days;
    gint64 seed;
} steering_bench;

/* The figures, or NULL on failure. */
json_t *bench_steering(const steering_bench *bench, throng_error *error);
