/* The predictors that need no training, each in a few settings. */
#pragma once

#include "forecast/history.h"

#include <throng/forecast.h>

enum { CLASSIC_WINDOWS = 4, CLASSIC_RATES = 4, CLASSIC_TRENDS = 4, CLASSIC_SLOTS = 144 };

/* One predictor in one setting. Those of a predictor stand together. */
enum {
    CANDIDATE_LAST,
    CANDIDATE_AVERAGE,
    CANDIDATE_MOVING_AVERAGE,
    CANDIDATE_SMOOTHING = CANDIDATE_MOVING_AVERAGE + CLASSIC_WINDOWS,
    CANDIDATE_HOLT_WINTERS = CANDIDATE_SMOOTHING + CLASSIC_RATES,
    CANDIDATE_SEASONAL = CANDIDATE_HOLT_WINTERS + 2 * CLASSIC_TRENDS,
    CANDIDATE_LINEAR = CANDIDATE_SEASONAL + 4,
    CANDIDATE_NEURAL,
    /* A mix of linear, neural and the best of the rest, weighted by their scores. */
    CANDIDATE_BLEND,
    CANDIDATE_COUNT,
};

typedef struct candidates {
    int first, end;
} candidates;

candidates candidates_of(throng_predictor predictor);

typedef struct smoothed {
    int64_t step;
    double count, value, change, mean;
    double moving[CLASSIC_WINDOWS];
    double levels[CLASSIC_RATES];
    struct {
        double level, trend;
    } holt[2][CLASSIC_TRENDS]; /* With the season, and without. */
} smoothed;

typedef struct classic {
    /* The newest sample may yet be replaced, so the state before it is kept too. */
    smoothed settled, newest;
    /* Holt-Winters' season: the usual change in one step, for each slot of the period. */
    float slopes[CLASSIC_SLOTS];
    uint8_t visits[CLASSIC_SLOTS];
    int64_t open_slot;
    double open_change, open_steps;
} classic;

/* Takes an observed step: the last one given, again, or a later one. All zeroes is a new state. */
void classic_observe(classic *state, const history *past, int64_t step);
/* Writes the forecasts of those of `wanted` that come before CANDIDATE_LINEAR. */
void classic_predict(const classic *state, const history *past, int64_t ahead, candidates wanted,
                     double forecasts[CANDIDATE_COUNT]);
/* The most that Holt-Winters' season rises within so many steps of the newest. */
double classic_seasonal_rise(const classic *state, const history *past, int64_t steps);
