/* Scores the spatial forecast beside the classic predictors, as a world's steps come in. */
#pragma once

#include "forecast/study/backtest.h"

/* Mean absolute errors over the subareas, for one step. Only some columns are filled. */
typedef struct spatial_row {
    double errors[BACKTEST_COLUMNS];
    double covered; /* The share of subareas at or under the 95% bound. */
} spatial_row;

typedef struct spatial_backtest {
    throng_spatial *spatial;
    throng_forecaster **classics; /* One for each subarea, so that each has its best settings. */
    struct spatial_pending *pending;
    size_t steps, scored_from;
    ARRAY(spatial_row) rows;
    ARRAY(float) real, predicted; /* For each row, each subarea. */
    era_list eras;
} spatial_backtest;

/* The columns that are filled, ending with 0. */
extern const int spatial_columns[];

/* Takes the model. */
spatial_backtest spatial_backtest_begin(throng_spatial *spatial);
void spatial_backtest_observe(spatial_backtest *self, const throng_sighting *entities,
                              size_t count);
/* Forecasts made from now on are scored. */
void spatial_backtest_start_scoring(spatial_backtest *self, bool train_first);
spatial_row spatial_backtest_mean(const spatial_backtest *self);
void spatial_backtest_release(spatial_backtest *self);
