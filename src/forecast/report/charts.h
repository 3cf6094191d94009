/* Charts that the forecaster's reports share. Each does nothing if `page` is NULL. */
#pragma once

#include "base/report.h"
#include "forecast/study/backtest.h"

#include <glib.h>

/* Every `stride`th of `count` values, for one line or, with `y_high`, one band. */
typedef struct chart_column {
    const char *name;
    report_style style;
    size_t count, stride;
    const double *x, *y, *y_high;
} chart_column;

/* Draws at most a few thousand points, each the mean of its neighbours. */
void charts_add(report_chart *chart, const chart_column *column);
void charts_draw_training(report *page, const era_list *eras, const char *unit);
/* Bars from an object of mean errors. */
void charts_draw_errors(report *page, json_t *errors, const char *unit);
/* RTF's Figure 7: one predictor's error less a baseline's, over time, and its mean. */
void charts_draw_difference(report *page, const char *baseline, report_scale x_scale, size_t count,
                            const double *times, const double *differences);
/* The latest steps of a history, for about `seconds`. */
void charts_add_history(report_chart *chart, const series *counts, double seconds);
