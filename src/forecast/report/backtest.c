#include "forecast/report/findings.h"

#include "forecast/report/charts.h"

#include <math.h>

enum { CLOSE_UP_ROWS = 300 };

static void draw_forecasts(report *page, const char *title, const backtest_row *scored,
                           size_t scored_count, double step_s)
{
    /* A row for every step, so that gaps stay open. */
    size_t count = llround((scored[scored_count - 1].time_s - scored->time_s) / step_s) + 1;
    g_autofree backtest_row *rows = g_new(backtest_row, count);
    for (size_t step = 0; step < count; step++)
        rows[step] = (backtest_row){.time_s = scored->time_s + (double)step * step_s,
                                    .real = NAN,
                                    .forecasts = {NAN},
                                    .low = NAN,
                                    .high = NAN};
    for (size_t index = 0; index < scored_count; index++)
        rows[llround((scored[index].time_s - scored->time_s) / step_s)] = scored[index];

    report_chart *chart = report_add_chart(
        page, &(report_chart_options){
                  .title = title, .y_label = "players", .x_scale = REPORT_TIME, .wide = true});
    const size_t stride = sizeof *rows / sizeof rows->real;
    const chart_column columns[] = {
        {"real", REPORT_LINE, count, stride, &rows->time_s, &rows->real},
        {"predicted", REPORT_LINE, count, stride, &rows->time_s,
         &rows->forecasts[THRONG_PREDICT_AUTO]},
        {"5% to 95%", REPORT_BAND, count, stride, &rows->time_s, &rows->low, &rows->high},
    };
    for (size_t index = 0; index < COUNT_OF(columns); index++)
        charts_add(chart, &columns[index]);
}

static void draw(report *page, const backtest *run, double step_s, int ahead, json_t *errors)
{
    const backtest_row *rows = run->rows.items;
    size_t count = run->rows.count;
    report_add_figure(page, "Looking ahead", ahead * step_s / 60, "min");
    report_add_figure(page, "Mean error", run->errors[THRONG_PREDICT_AUTO], "players");
    report_add_figure(page, "Last value's error", run->errors[THRONG_PREDICT_LAST], "players");
    report_add_figure(page, "Under the 95% bound", 100 * run->coverage, "%");
    draw_forecasts(page, "Real against predicted", rows, count, step_s);
    if (count > 2 * CLOSE_UP_ROWS)
        draw_forecasts(page, "The end, close up", rows + count - CLOSE_UP_ROWS, CLOSE_UP_ROWS,
                       step_s);
    charts_draw_errors(page, errors, "players");
    charts_draw_training(page, &run->eras, "players");

    g_autofree double *times = g_new(double, count);
    g_autofree double *differences = g_new(double, count);
    for (int baseline = THRONG_PREDICT_LAST; baseline < THRONG_PREDICT_NEURAL; baseline++) {
        for (size_t index = 0; index < count; index++) {
            const backtest_row *row = &rows[index];
            times[index] = row->time_s;
            differences[index] = fabs(row->forecasts[THRONG_PREDICT_NEURAL] - row->real) -
                                 fabs(row->forecasts[baseline] - row->real);
        }
        charts_draw_difference(page, backtest_column_name(baseline), REPORT_TIME, count, times,
                               differences);
    }
}

bool findings_add_backtest(json_t *result, report *page, const series *counts,
                           const backtest_settings *settings, throng_error *error)
{
    backtest run;
    bool good =
        backtest_run(counts, settings->ahead, settings->holdout, settings->seed, &run, error);
    if (good) {
        json_t *errors = json_object();
        for (int column = 1; column <= BACKTEST_COLUMNS; column++)
            json_object_set_new(errors, backtest_column_name(column % BACKTEST_COLUMNS),
                                json_real(run.errors[column % BACKTEST_COLUMNS]));
        json_object_update_new(
            result,
            json_pack("{si sI sI sf ss sf so}", "ahead", settings->ahead, "scored",
                      (json_int_t)run.rows.count, "eras", (json_int_t)run.eras.count, "amplitude",
                      run.eras.count ? run.eras.items[run.eras.count - 1].amplitude : 1.0, "chosen",
                      run.chosen ? throng_predictor_name(run.chosen) : "blend", "coverage_95",
                      run.coverage, "mae", errors));
        if (page)
            draw(page, &run, counts->step_s, settings->ahead, errors);
    }
    backtest_release(&run);
    return good;
}

void findings_sum_up_backtests(json_t *result)
{
    json_t *parts = json_object_get(result, "series");
    size_t count = json_array_size(parts);
    if (count == 0)
        return;
    json_int_t samples = 0;
    json_t *means = json_object();
    for (size_t index = 0; index < count; index++) {
        json_t *part = json_array_get(parts, index);
        samples += json_integer_value(json_object_get(part, "samples"));
        json_t *errors = json_object_get(part, "mae");
        for (void *at = json_object_iter(errors); at; at = json_object_iter_next(errors, at)) {
            const char *name = json_object_iter_key(at);
            double share = json_real_value(json_object_iter_value(at)) / (double)count;
            json_object_set_new(means, name,
                                json_real(json_real_value(json_object_get(means, name)) + share));
        }
    }
    json_t *step = json_object_get(json_array_get(parts, 0), "step_seconds");
    json_object_update_new(
        result, json_pack("{sI sO so}", "samples", samples, "step_seconds", step, "mae", means));
}
