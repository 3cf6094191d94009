/* Replays a series step by step, and scores every predictor on its last part. */
#pragma once

#include "forecast/input/series.h"

#include <throng/forecast.h>

/* The predictors from AUTO to NEURAL, and then NEURAL without its amplitude calibration. */
enum { BACKTEST_UNCALIBRATED = THRONG_PREDICT_NEURAL + 1, BACKTEST_COLUMNS };

typedef ARRAY(throng_training) era_list;

/* A forecaster for this series' step. */
throng_forecaster *study_forecaster(const series *counts, throng_forecaster_options options,
                                    throng_error *error);
/* Fails, with the remedy, if that is more steps ahead than a forecaster can see. */
bool study_check_horizon(double horizon_s, double step_s, throng_error *error);
/* As study_forecaster, but it sees six hours ahead unless the options say otherwise. */
throng_forecaster *study_usual_forecaster(const series *counts, throng_forecaster_options options,
                                          throng_error *error);
/* Gives it the observed steps from `first` up to but not `end`. */
void study_observe(throng_forecaster *forecaster, const series *counts, size_t first, size_t end);
/* The same from the start, and faster, for a forecaster that will be trained next. */
void study_skim(throng_forecaster *forecaster, const series *counts, size_t end);
/* Trains to convergence. `eras` may be NULL. */
void study_train(throng_forecaster *forecaster, era_list *eras);
/* The first step of the last `holdout` of the series. */
size_t study_split(const series *counts, double holdout);

typedef struct backtest_row {
    double time_s, real;
    double forecasts[BACKTEST_COLUMNS];
    double low, high; /* The 5% and 95% bounds of AUTO. */
} backtest_row;

typedef struct backtest {
    ARRAY(backtest_row) rows; /* Forecasts whose start and target were both observed. */
    era_list eras;
    double errors[BACKTEST_COLUMNS]; /* Mean absolute. */
    double coverage;                 /* The share of outcomes at or under `high`. */
    throng_predictor chosen;         /* By AUTO, most often; AUTO itself for its blend. */
} backtest;

/* Release the result even after a failure. */
bool backtest_run(const series *counts, uint32_t ahead, double holdout, uint64_t seed,
                  backtest *result, throng_error *error);
void backtest_release(backtest *result);
const char *backtest_column_name(int column);
