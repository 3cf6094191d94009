/* What a forecaster in training makes of its test set, at its horizon, beside the classic
   predictors. This is what RTF's training tool shows. */
#pragma once

#include "forecast/study/backtest.h"

/* A few of the signals, to stand for all. */
enum { SHOWN_SIGNALS = 3 };
extern const char *const shown_signal_names[SHOWN_SIGNALS];

typedef struct training_row {
    double time_s, start, real; /* The outcome's time; the count at the start, and the outcome. */
    double forecasts[BACKTEST_COLUMNS]; /* By predictor, from LAST to NEURAL. */
    double best_neural;                 /* In the era with the least test error. */
    double raw[SHOWN_SIGNALS], expanded[SHOWN_SIGNALS], time_of_day;
    double line_output, network_output; /* As shares of the day's mean. */
} training_row;

/* All zeroes is an empty one. */
typedef struct training_view {
    ARRAY(training_row) rows;
} training_view;

/* Fails if the forecaster has no networks, or too little to train them on. */
bool training_view_begin(training_view *view, const throng_forecaster *forecaster,
                         throng_error *error);
/* Call after each era. */
void training_view_update(training_view *view, const throng_forecaster *forecaster);
/* The mean absolute error of a predictor. */
double training_view_error(const training_view *view, throng_predictor predictor);
