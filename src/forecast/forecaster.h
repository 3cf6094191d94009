/* The inside of a throng_forecaster. */
#pragma once

#include "forecast/bands.h"
#include "forecast/classic.h"
#include "forecast/learner.h"

enum { FORECAST_MOST_AHEAD = 10080, FORECAST_MOST_LEADS = 10, FORECAST_LEAST_TO_TRAIN = 200 };

/* What a saved one begins with. */
#define FORECASTER_MAGIC "THRGFCST"

/* A forecast that waits for its outcome. */
typedef struct pending_forecast {
    int64_t due;
    float chosen, spread;
    float forecasts[CANDIDATE_COUNT];
} pending_forecast;

/* All that is learned about one distance ahead. Distances between leads are interpolated. */
typedef struct lead {
    int64_t ahead;
    const history *past;
    learner *model;        /* NULL if the predictor needs none. */
    int64_t stride;        /* Steps between forecasts. */
    int64_t next_forecast; /* A step. */
    int64_t pending_capacity, oldest_pending, pending_count;
    pending_forecast *pending;      /* A ring of the open ones. */
    double scores[CANDIDATE_COUNT]; /* Fading sums of absolute errors. */
    bands errors;
} lead;

struct throng_forecaster {
    throng_forecaster_options options;
    candidates running;
    double origin_s;  /* The time of step 0. */
    double step_size; /* The mean absolute change in one step. */
    history past;
    classic state;
    bool skimming; /* The models learn nothing, since training will follow. */
    int lead_count;
    lead *leads; /* The nearest first. */
};

static inline bool forecaster_is_empty(const throng_forecaster *self)
{
    return self->past.capacity == 0;
}

/* The time of the latest sample's step. */
double forecaster_time(const throng_forecaster *self);
bool forecaster_can_train(const throng_forecaster *self);
/* What every running candidate expects at a lead, from the latest sample. */
void forecaster_poll(const throng_forecaster *self, const lead *at,
                     double forecasts[CANDIDATE_COUNT]);
/* The one of `among` that has lately been best at this lead. */
int lead_choose(const lead *at, candidates among);
