#include "forecast/report/findings.h"

#include "base/error.h"
#include "forecast/forecaster.h"
#include "forecast/report/charts.h"

#include <math.h>

static const struct {
    const char *name;
    double probability;
} columns[] = {
    {"players", NAN}, {"low_95", 0.025}, {"low_80", 0.1}, {"high_80", 0.9}, {"high_95", 0.975}};

static void draw(report *page, const throng_forecaster *forecaster, size_t steps,
                 const double *times, const double *paths)
{
    double least = paths[0];
    double most = paths[0];
    for (size_t step = 1; step < steps; step++) {
        least = fmin(least, paths[step]);
        most = fmax(most, paths[step]);
    }
    const history *past = &forecaster->past;
    report_add_figure(page, "At the latest sample", round(history_value(past, past->newest)),
                      "players");
    report_add_figure(page, "Fewest expected", round(least), "players");
    report_add_figure(page, "Most expected", round(most), "players");
    report_set_valid_until(page, times[steps - 1]);
    report_chart *chart = report_add_chart(page, &(report_chart_options){.title = "What is coming",
                                                                         .y_label = "players",
                                                                         .x_scale = REPORT_TIME,
                                                                         .wide = true});
    series recent = {.step_s = forecaster->options.step_seconds};
    recent.steps = MIN((size_t)(past->newest - history_oldest(past) + 1), MAX(4 * steps, 48));
    recent.start_s = forecaster_time(forecaster) - (double)(recent.steps - 1) * recent.step_s;
    g_autofree double *values = g_new(double, recent.steps);
    recent.values = values;
    for (size_t back = 0; back < recent.steps; back++)
        values[recent.steps - 1 - back] = history_value(past, past->newest - (int64_t)back);
    charts_add_history(chart, &recent, INFINITY);
    charts_add(chart, &(chart_column){.name = "forecast",
                                      .style = REPORT_LINE,
                                      .count = steps,
                                      .stride = 1,
                                      .x = times,
                                      .y = paths});
    charts_add(chart, &(chart_column){.name = "80% band",
                                      .style = REPORT_BAND,
                                      .count = steps,
                                      .stride = 1,
                                      .x = times,
                                      .y = paths + 2 * steps,
                                      .y_high = paths + 3 * steps});
    charts_add(chart, &(chart_column){.name = "95% band",
                                      .style = REPORT_BAND,
                                      .count = steps,
                                      .stride = 1,
                                      .x = times,
                                      .y = paths + steps,
                                      .y_high = paths + 4 * steps});
}

bool findings_add_prediction(json_t *result, report *page, const throng_forecaster *forecaster,
                             double horizon_s, throng_error *error)
{
    double step_s = forecaster->options.step_seconds;
    horizon_s = horizon_s > 0 ? horizon_s : forecaster->options.horizon_seconds;
    size_t steps = (size_t)fmax(1, round(horizon_s / step_s));
    if (forecaster_is_empty(forecaster))
        return error_set(error, THRONG_INVALID, "the model has seen no samples; give it a FILE");
    if (!study_check_horizon(horizon_s, step_s, error))
        return false;
    if (horizon_s > forecaster->options.horizon_seconds)
        g_printerr("throng: the model was trained to see %s ahead; the rest is extrapolated\n",
                   duration_format(forecaster->options.horizon_seconds).text);
    g_autofree double *paths = g_new(double, COUNT_OF(columns) * steps);
    g_autofree double *times = g_new(double, steps);
    for (size_t column = 0; column < COUNT_OF(columns); column++)
        throng_forecaster_path(forecaster, columns[column].probability, paths + column * steps,
                               steps);
    json_t *rows = json_array();
    for (size_t step = 0; step < steps; step++) {
        times[step] =
            timestamp_of_step(forecaster_time(forecaster) + (double)(step + 1) * step_s, step_s);
        json_t *row = json_pack("{ss}", "time", timestamp_format(times[step]).text);
        for (size_t column = 0; column < COUNT_OF(columns); column++)
            json_object_set_new(row, columns[column].name,
                                json_real(round(10 * paths[column * steps + step]) / 10));
        json_array_append_new(rows, row);
    }
    json_object_set_new(result, "forecast", rows);
    if (page) {
        draw(page, forecaster, steps, times, paths);
        report_add_table(page, "Forecast", json_incref(rows));
    }
    return true;
}
