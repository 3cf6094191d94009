/* The parts of `throng forecast spatial`. */
#pragma once

#include "cli/forecast/forecast.h"
#include "forecast/input/movements.h"
#include "forecast/study/spatial_backtest.h"

typedef struct world_source {
    const char *place; /* A URL or a file. */
    const char *type;  /* Of the entities; NULL for avatars. */
    const char *data_folder;
    double watch_s;
} world_source;

/* spatial_recording.c. The step in `result` is rounded to whole ticks. */
bool spatial_read_recording(const world_source *source, movements *result, throng_error *error);

/* spatial_live.c. Watches until the time is up, or Ctrl-C. */
bool spatial_watch_world(const world_source *source, movements *result, throng_error *error);
