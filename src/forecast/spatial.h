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
    uint32_t unbroken; /* Steps before this one since the last gap, up to SPATIAL_MOST_AHEAD. */
} subarea;

struct throng_spatial {
    throng_spatial_options options;
    int64_t cells;
    int64_t steps; /* Observed so far. */
    int64_t kept;  /* The length of the ring, in steps. */
    subarea *ring;
    bool is_in_gap;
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

/* Whether this step, which is held, lies as far after the one `ahead_steps` before it as it seems.
 */
static inline bool spatial_is_outcome(const throng_spatial *self, int64_t step)
{
    return spatial_at(self, step)->unbroken >= self->options.ahead_steps;
}

/* Steps are missing before the next. Nothing is learned across them. */
void spatial_note_gap(throng_spatial *self);

/* Describes a subarea at a step that is held, from nothing later. Leaves `change` zero. */
void spatial_describe(const throng_spatial *self, int64_t step, int64_t cell, example *result);
/* What the linear and neural predictors expect of a subarea, from the latest step. */
learned spatial_poll(const throng_spatial *self, int64_t cell);
