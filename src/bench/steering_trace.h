/* A history of player counts, as the model of steering plays it. */
#pragma once

#include "bench/steering.h"
#include "cluster/steering/sim/rehearsal.h"
#include "forecast/input/series.h"

/* All zeroes is an empty one. */
typedef struct steering_trace {
    series_list read;
    double *players;
    rehearsal_options options; /* With its players, their past and their latencies. */
} steering_trace;

/* Release the trace even after a failure. */
bool steering_trace_read(const steering_bench *bench, steering_trace *trace, throng_error *error);
void steering_trace_release(steering_trace *trace);
