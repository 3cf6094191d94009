/* Where a world's entities were, at evenly spaced steps. */
#pragma once

#include "base/memory.h"
#include "base/timestamp.h"

#include <throng/forecast.h>

enum { MOVEMENTS_MAX_SIGHTINGS = 40000000, MOVEMENTS_MAX_STEPS = 1000000 };

/* Set `step_s`, and leave the rest zero. */
typedef struct movements {
    double step_s;
    double bounds[4]; /* The least x and y, then the greatest. */
    ARRAY(throng_sighting) sightings;
    ARRAY(uint32_t) ends; /* Of each step's sightings. */
    ARRAY(uint32_t) gaps; /* The steps before which some are missing, in order. */
    /* Rows that were dropped because their entity had another, nearer to the step's time. */
    size_t merged_rows;
} movements;

/* Ends a step, with the sightings that were pushed since the last. Fails past the limits. */
bool movements_end_step(movements *self, throng_error *error);
void movements_release(movements *self);

/* A table with the columns time, id, x and y. A step holds each entity's sighting that is nearest
   to its time, and steps with none at all are gaps. `step_s` is raised to the time between
   an entity's rows, if that is longer. */
bool movements_read_table(movements *self, const char *path, date_order order, throng_error *error);
