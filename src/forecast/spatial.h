/* The inside of a throng_spatial. */
#pragma once

#include "forecast/bands.h"
#include "forecast/learner.h"
#include "forecast/subareas.h"

enum { SPATIAL_MOST_AHEAD = 100, SPATIAL_MOST_SIDE = 128, SPATIAL_MEANS = 3 };

/* One subarea at one step. */
typedef struct subarea {
    tally counts;
    float means[SPATIAL_MEANS]; /* Of its count, each over longer. */
    float predicted, spread;    /* The forecast that was made at this step. */
} subarea;

struct throng_spatial {
    throng_spatial_options options;
    int64_t cells;
    int64_t steps; /* Observed so far. */
    int64_t kept;  /* The length of the ring, in steps. */
    subarea *ring;
    tracker seen;
    learner model;
    bands errors; /* Of all subareas, each in units of its own scale. */
};

/* NULL for a step that is not held. */
static inline subarea *spatial_at(const throng_spatial *self, int64_t step)
{
    bool held = step >= 0 && step < self->steps && step >= self->steps - self->kept;
    return held ? &self->ring[step % self->kept * self->cells] : NULL;
}

/* Describes a subarea at a step that is held, from nothing later. Leaves `change` zero. */
void spatial_describe(const throng_spatial *self, int64_t step, int64_t cell, example *result);
/* What the linear and neural predictors expect of a subarea, from the latest step. */
learned spatial_poll(const throng_spatial *self, int64_t cell);
