#include "forecast/report/findings.h"

#include "forecast/report/charts.h"
#include "forecast/spatial.h"

#include <math.h>

enum { MOST_SPECKS = 5000 };

static void draw_map(report *page, const char *title, const char *caption,
                     const throng_spatial *spatial, const double *values, double most,
                     const report_marks *marks)
{
    const throng_spatial_options *grid = &spatial->options;
    report_map *map =
        report_add_map(page, &(report_map_options){.title = title,
                                                   .caption = caption,
                                                   .width = grid->max_x - grid->min_x,
                                                   .height = grid->max_y - grid->min_y});
    report_map_set_heat(map, &(report_heat){.unit = "entities",
                                            .columns = grid->columns,
                                            .rows = grid->rows,
                                            .values = values,
                                            .low = 0,
                                            .high = most});
    if (marks)
        report_map_add(map, marks);
}

static void draw_last_step(report *page, const spatial_backtest *run, const movements *seen)
{
    const throng_spatial *spatial = run->spatial;
    size_t cells = spatial->cells;
    g_autofree double *real = g_new(double, cells);
    g_autofree double *predicted = g_new(double, cells);
    double most = 1;
    for (size_t cell = 0; cell < cells; cell++) {
        real[cell] = run->real.items[run->real.count - cells + cell];
        predicted[cell] = run->predicted.items[run->real.count - cells + cell];
        most = fmax(most, fmax(real[cell], predicted[cell]));
    }
    uint32_t first = seen->ends.items[seen->ends.count - 2];
    size_t count = MIN(seen->ends.items[seen->ends.count - 1] - first, MOST_SPECKS);
    g_autofree double *xy = g_new(double, 2 * count);
    for (size_t index = 0; index < count; index++) {
        xy[2 * index] = seen->sightings.items[first + index].x - spatial->options.min_x;
        xy[2 * index + 1] = seen->sightings.items[first + index].y - spatial->options.min_y;
    }
    draw_map(page, "The last step, as it was",
             "Each subarea also counts the rim of its neighbours.", spatial, real, most,
             &(report_marks){.name = "entities", .shape = REPORT_DOTS, .count = count, .xy = xy});
    draw_map(page, "The last step, as predicted", "On the same scale.", spatial, predicted, most,
             NULL);
}

static void draw_liveliest(report *page, const spatial_backtest *run, const double *times)
{
    size_t cells = run->spatial->cells;
    size_t count = run->rows.count;
    g_autofree double *changes = g_new0(double, cells);
    size_t liveliest = 0;
    for (size_t index = cells; index < run->real.count; index++) {
        changes[index % cells] += fabsf(run->real.items[index] - run->real.items[index - cells]);
        liveliest = changes[index % cells] > changes[liveliest] ? index % cells : liveliest;
    }
    g_autofree double *real = g_new(double, count);
    g_autofree double *predicted = g_new(double, count);
    for (size_t row = 0; row < count; row++) {
        real[row] = run->real.items[row * cells + liveliest];
        predicted[row] = run->predicted.items[row * cells + liveliest];
    }
    report_chart *chart = report_add_chart(
        page, &(report_chart_options){.title = "Real against predicted, in the liveliest subarea",
                                      .x_label = "seconds",
                                      .y_label = "entities",
                                      .wide = true});
    charts_add(chart, &(chart_column){.name = "real",
                                      .style = REPORT_LINE,
                                      .count = count,
                                      .stride = 1,
                                      .x = times,
                                      .y = real});
    charts_add(chart, &(chart_column){.name = "predicted",
                                      .style = REPORT_LINE,
                                      .count = count,
                                      .stride = 1,
                                      .x = times,
                                      .y = predicted});
}

static void draw(report *page, const spatial_backtest *run, const movements *seen, json_t *errors)
{
    spatial_row mean = spatial_backtest_mean(run);
    double ours = mean.errors[THRONG_PREDICT_NEURAL];
    report_add_figure(page, "Mean error", ours, "entities");
    report_add_figure(page, "Less than moving average's",
                      100 * (1 - ours / mean.errors[THRONG_PREDICT_MOVING_AVERAGE]), "%");
    report_add_figure(page, "Less than smoothing's",
                      100 * (1 - ours / mean.errors[THRONG_PREDICT_SMOOTHING]), "%");
    report_add_figure(page, "Less than last value's",
                      100 * (1 - ours / mean.errors[THRONG_PREDICT_LAST]), "%");
    size_t count = run->rows.count;
    g_autofree double *times = g_new(double, count);
    for (size_t row = 0; row < count; row++)
        times[row] = (double)(run->steps - count + row) * seen->step_s;
    draw_last_step(page, run, seen);
    draw_liveliest(page, run, times);
    charts_draw_errors(page, errors, "entities");
    charts_draw_training(page, &run->eras, "entities");
    g_autofree double *differences = g_new(double, count);
    for (const int *column = spatial_columns; *column != THRONG_PREDICT_NEURAL; column++) {
        for (size_t row = 0; row < count; row++) {
            const double *scored = run->rows.items[row].errors;
            differences[row] = scored[THRONG_PREDICT_NEURAL] - scored[*column];
        }
        charts_draw_difference(page, backtest_column_name(*column), REPORT_LINEAR, count, times,
                               differences);
    }
}

static json_t *describe_coming(const throng_spatial *spatial, double probability)
{
    g_autofree double *counts = g_new(double, spatial->cells);
    throng_spatial_predict(spatial, probability, counts);
    json_t *rows = json_array();
    for (int64_t cell = 0; cell < spatial->cells; cell++) {
        if (cell % spatial->options.columns == 0)
            json_array_append_new(rows, json_array());
        json_array_append_new(json_array_get(rows, json_array_size(rows) - 1),
                              json_real(round(10 * counts[cell]) / 10));
    }
    return rows;
}

json_t *findings_of_spatial(report *page, const spatial_backtest *run, const movements *seen,
                            bool with_forecast)
{
    spatial_row mean = spatial_backtest_mean(run);
    json_t *errors = json_object();
    json_t *gains = json_object();
    for (const int *column = spatial_columns; *column; column++) {
        double error = mean.errors[*column];
        json_object_set_new(errors, backtest_column_name(*column), json_real(error));
        if (*column < THRONG_PREDICT_NEURAL && error > 0)
            json_object_set_new(gains, backtest_column_name(*column),
                                json_real(100 * (1 - mean.errors[THRONG_PREDICT_NEURAL] / error)));
    }
    if (page)
        draw(page, run, seen, errors);
    const throng_spatial_options *grid = &run->spatial->options;
    json_t *result = json_pack(
        "{sI sf si si si sf sI sI sf sf so so}", "samples", (json_int_t)run->steps, "step_seconds",
        seen->step_s, "ahead", grid->ahead_steps, "columns", grid->columns, "rows", grid->rows,
        "overlap", grid->overlap, "scored", (json_int_t)run->rows.count, "eras",
        (json_int_t)run->eras.count, "amplitude", run->spatial->model.training.amplitude,
        "coverage_95", mean.covered, "mae", errors, "neural_gain_percent", gains);
    if (with_forecast)
        json_object_update_new(result, json_pack("{s[ffff] so so}", "bounds", grid->min_x,
                                                 grid->min_y, grid->max_x, grid->max_y, "forecast",
                                                 describe_coming(run->spatial, 0.5), "bound_95",
                                                 describe_coming(run->spatial, 0.95)));
    return result;
}
