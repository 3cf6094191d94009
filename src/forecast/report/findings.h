/* What the `throng forecast` commands find out: each study's result as JSON, and its part of a
   report. `page` may always be NULL. */
#pragma once

#include "base/report.h"
#include "forecast/input/movements.h"
#include "forecast/study/provision.h"
#include "forecast/study/spatial_backtest.h"
#include "forecast/study/training_view.h"

#include <glib.h>

/* series.c */
json_t *findings_of_series(const series *counts, bool is_named);
/* One line on what reading did: the step, and what was filled, merged or left out. Free it. */
char *findings_of_reading(const series *counts);

/* backtest.c */
typedef struct backtest_settings {
    int ahead;
    double holdout;
    uint64_t seed;
} backtest_settings;

bool findings_add_backtest(json_t *result, report *page, const series *counts,
                           const backtest_settings *settings, throng_error *error);
/* Where `result` holds several series, adds all their samples, the first one's step, and the mean
   of their errors. */
void findings_sum_up_backtests(json_t *result);

/* plan.c */
typedef struct plan_settings {
    provision_options replay;
    double price, horizon_s;
} plan_settings;

bool findings_add_plan(json_t *result, report *page, const series *counts,
                       const plan_settings *settings, throng_error *error);

/* prediction.c. A horizon of 0 is the forecaster's own. */
bool findings_add_prediction(json_t *result, report *page, const throng_forecaster *forecaster,
                             double horizon_s, throng_error *error);

/* spatial.c */
json_t *findings_of_spatial(report *page, const spatial_backtest *run, const movements *seen,
                            bool with_forecast);

/* Training as it stands after the last of `eras`. */
void findings_draw_training(report *page, const training_view *view, const era_list *eras);
