#include "cli/forecast/forecast.h"

#include "base/file.h"
#include "forecast/forecaster.h"
#include "forecast/host/model_file.h"

static const command_usage usage = {
    .path = "throng forecast predict",
    .arguments = "[FILE]",
    .summary =
        "Forecasts the hours after the latest sample. With FILE alone it trains first; with\n"
        "--model it uses that, after showing it any newer samples in FILE.",
    .example = "throng forecast predict players.csv --horizon 12h --report forecast.html",
    .max_arguments = 1,
};

typedef struct predict_settings {
    throng_forecaster_options options;
    throng_forecaster *loaded;
} predict_settings;

static bool study(const forecast_call *call, const series *counts, const void *given,
                  json_t *result, throng_error *error)
{
    const predict_settings *settings = given;
    throng_forecaster *forecaster = settings->loaded
                                        ? settings->loaded
                                        : study_usual_forecaster(counts, settings->options, error);
    if (!forecaster)
        return false;
    if (settings->loaded) {
        study_observe(forecaster, counts, 0, counts->steps);
    } else {
        study_skim(forecaster, counts, counts->steps);
        study_train(forecaster, NULL);
    }
    bool good = findings_add_prediction(result, call->page, forecaster,
                                        settings->options.horizon_seconds, error);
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
    if (findings_add_prediction(result, call->page, settings->loaded,
                                settings->options.horizon_seconds, error))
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
    if (!model && file_begins_with(call.path, FORECASTER_MAGIC))
        model = g_strdup(g_steal_pointer(&call.path));
    if (model) {
        settings.loaded = model_file_read(model, &error);
        if (!settings.loaded)
            return command_fail(&error);
    }
    json_t *result = run(&call, &settings, &error);
    throng_forecaster_destroy(settings.loaded);
    return forecast_finish(&call, result, &error);
}
