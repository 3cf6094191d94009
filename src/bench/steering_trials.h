/* The runs of the steering benchmark. steering.c makes them, and steering_report.c tells of them.
 */
#pragma once

#include "bench/steering_trace.h"

enum { STYLE_COUNT = STYLE_STATIC + 1 };
enum { LAUNCH_DAY, FLASH_CROWD, ANNOUNCED_CROWD, LOST_REGION, SLOW_HOSTER, SCENARIO_COUNT };

typedef struct trial {
    rehearsal_options options;
    rehearsal_results results;
} trial;

typedef struct scenario {
    double *players, *gathered;
    reservation event;
    trial forecast, reactive;
} scenario;

typedef struct trials {
    steering_trace trace;
    trial styles[STYLE_COUNT];
    bool is_matched; /* Some buffer holds as many contracts. */
    scenario scenarios[SCENARIO_COUNT];
    trial large;
} trials;

json_t *trials_describe(const trials *all, steering_depth depth);
bool trials_write_report(const trials *all, const steering_bench *bench, throng_error *error);
