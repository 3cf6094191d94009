#include "cli/forecast/forecast.h"

#include "base/error.h"
#include "forecast/forecaster.h"
#include "forecast/host/model_file.h"

#include <math.h>

static const command_usage usage = {
    .path = "throng forecast predict",
    .arguments = "[FILE]",
    .summary =
        "Forecasts the hours after the latest sample. With FILE alone it trains first; with\n"
        "--model it uses that, after showing it any newer samples in FILE.",
    .example = "throng forecast predict players.csv --horizon 12h --report forecast.html",
    .max_arguments = 1,
};

static const struct {
    const char *name;
    double probability;
} columns[] = {
    {"players", NAN}, {"low_95", 0.025}, {"low_80", 0.1}, {"high_80", 0.9}, {"high_95", 0.975}};

typedef struct predict_settings {
    throng_forecaster_options options;
    throng_forecaster *loaded;
} predict_settings;

static void draw(report *page, const throng_forecaster *forecaster, size_t steps,
                 const double *times, const double *paths)
{
    report_chart *chart =
        report_add_chart(page, &(report_chart_options){"What is coming", .y_label = "players",
                                                       .x_scale = REPORT_TIME, .wide = true});
    const history *past = &forecaster->past;
    series recent = {.step_s = forecaster->options.step_seconds};
    recent.steps = MIN((size_t)(past->newest - history_oldest(past) + 1), MAX(4 * steps, 48));
    recent.start_s = forecaster_time(forecaster) - (double)(recent.steps - 1) * recent.step_s;
    g_autofree double *values = recent.values = g_new(double, recent.steps);
    for (size_t back = 0; back < recent.steps; back++)
        values[recent.steps - 1 - back] = history_value(past, past->newest - (int64_t)back);
    charts_add_history(chart, &recent, INFINITY);
    charts_add(chart, &(chart_column){"forecast", REPORT_LINE, steps, 1, times, paths});
    charts_add(chart, &(chart_column){"80% band", REPORT_BAND, steps, 1, times, paths + 2 * steps,
                                      paths + 3 * steps});
    charts_add(chart, &(chart_column){"95% band", REPORT_BAND, steps, 1, times, paths + steps,
                                      paths + 4 * steps});
}

static bool predict(report *page, const throng_forecaster *forecaster, double horizon_s,
                    json_t *result, throng_error *error)
{
    double step_s = forecaster->options.step_seconds;
    horizon_s = horizon_s > 0 ? horizon_s : forecaster->options.horizon_seconds;
    size_t steps = (size_t)fmax(1, round(horizon_s / step_s));
    if (forecaster_is_empty(forecaster))
        return error_set(error, THRONG_INVALID, "the model has seen no samples; give it a FILE");
    if (!forecast_check_horizon(horizon_s, step_s, error))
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
        times[step] = forecaster_time(forecaster) + (double)(step + 1) * step_s;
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

static bool study(const forecast_call *call, const series *counts, const void *given,
                  json_t *result, throng_error *error)
{
    const predict_settings *settings = given;
    throng_forecaster *forecaster = settings->loaded;
    if (!forecaster && !(forecaster = forecast_create(counts, settings->options, error)))
        return false;
    if (settings->loaded) {
        study_observe(forecaster, counts, 0, counts->steps);
    } else {
        study_skim(forecaster, counts, counts->steps);
        study_train(forecaster, NULL);
    }
    bool good = predict(call->page, forecaster, settings->options.horizon_seconds, result, error);
    if (!settings->loaded)
        throng_forecaster_destroy(forecaster);
    return good;
}

static json_t *run(forecast_call *call, const predict_settings *settings, throng_error *error)
{
    double step_s = settings->loaded ? settings->loaded->options.step_seconds : 0;
    if (!forecast_begin(call, "Forecast", step_s, error) ||
        (settings->loaded && !forecast_need_one(call, error)))
        return NULL;
    if (call->path || !settings->loaded)
        return forecast_study_each(call, study, settings, error);
    json_t *result = json_pack("{sf}", "step_seconds", step_s);
    if (predict(call->page, settings->loaded, settings->options.horizon_seconds, result, error))
        return result;
    json_decref(result);
    return NULL;
}

int forecast_predict_command(int argc, char **argv)
{
    predict_settings settings = {0};
    g_autofree char *model = NULL;
    g_autofree char *predictor = NULL;
    const GOptionEntry flags[] = {
        {"model", 0, 0, G_OPTION_ARG_FILENAME, &model, "One saved by train or serve", "FILE"},
        {"horizon", 0, 0, G_OPTION_ARG_DOUBLE, &settings.options.horizon_seconds,
         "How far to look (the model's, or 6h)", "TIME"},
        {"predictor", 0, 0, G_OPTION_ARG_STRING, &predictor, "Without --model, which to use (auto)",
         "NAME"},
        {0},
    };
    g_auto(forecast_call) call = {0};
    if (!forecast_parse(&call, &usage, flags, argc, argv) ||
        !command_check_range("--horizon", settings.options.horizon_seconds, 0,
                             FORECAST_MOST_SECONDS) ||
        !forecast_parse_predictor(predictor, &settings.options.predictor))
        return EXIT_USAGE;
    if (!call.path && !model)
        return command_reject("give FILE, --model or both, as in: %s", usage.example);
    settings.options.seed = call.seed;
    throng_error error;
    if (model && !(settings.loaded = model_file_read(model, &error)))
        return command_fail(&error);
    if (!model && g_file_test(call.path, G_FILE_TEST_IS_REGULAR) &&
        (settings.loaded = model_file_read(call.path, NULL)))
        call.path = NULL;
    json_t *result = run(&call, &settings, &error);
    throng_forecaster_destroy(settings.loaded);
    return forecast_finish(&call, result, &error);
}
