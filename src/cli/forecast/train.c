#include "cli/forecast/forecast.h"

#include "base/error.h"
#include "base/progress.h"
#include "cli/forecast/train_live.h"
#include "cli/serving.h"
#include "forecast/forecaster.h"
#include "forecast/host/model_file.h"
#include "forecast/report/charts.h"

#include <math.h>
#include <signal.h>

static const command_usage usage = {
    .path = "throng forecast train",
    .arguments = "FILE",
    .summary = "Trains on a history in eras until it converges, and saves the model after each.\n"
               "Ctrl-C stops it at the end of the era; --resume goes on from there.\n"
               "With --http, a page shows it live, at an era a second, and can stop and resume it.",
    .example = "throng forecast train players.csv --save players.model --horizon 6h",
    .min_arguments = 1,
    .max_arguments = 1,
};

typedef struct train_settings {
    throng_forecaster_options options;
    throng_forecaster *resumed;
    char *model_path;
    int most_eras;
    const address *local; /* For the page; or NULL. */
} train_settings;

static bool run_eras(throng_forecaster *forecaster, const train_settings *settings, era_list *eras,
                     throng_error *error)
{
    sigset_t stops;
    sigemptyset(&stops);
    sigaddset(&stops, SIGINT);
    sigaddset(&stops, SIGTERM);
    sigprocmask(SIG_BLOCK, &stops, NULL);
    progress bar = {.label = "Training"};
    bool saved = true;
    for (bool done = false; saved && !done;) {
        throng_training state = throng_forecaster_train(forecaster);
        *ARRAY_PUSH(*eras) = state;
        progress_show(&bar, (double)state.era / LEARNER_MOST_ERAS);
        saved = model_file_write(settings->model_path, forecaster, error);
        done = state.converged || (int)eras->count == settings->most_eras ||
               sigtimedwait(&stops, NULL, &(struct timespec){0}) > 0;
    }
    progress_clear(&bar);
    return saved;
}

static bool watch_eras(const forecast_call *call, throng_forecaster *forecaster,
                       const train_settings *settings, era_list *eras, throng_error *error)
{
    g_autofree char *name = g_filename_display_basename(call->path);
    const live_training options = {.forecaster = forecaster,
                                   .name = name,
                                   .model_path = settings->model_path,
                                   .most_eras = settings->most_eras,
                                   .local = *settings->local};
    return train_live(&options, eras, error);
}

static void describe(const forecast_call *call, const throng_forecaster *forecaster,
                     const char *model_path, const era_list *eras, json_t *result)
{
    throng_training last = eras->items[eras->count - 1];
    g_autofree char *path = g_filename_display_name(model_path);
    json_object_update_new(
        result, json_pack("{ss ss sf sI sb sf sf sf}", "model", path, "predictor",
                          throng_predictor_name(forecaster->options.predictor), "horizon_seconds",
                          forecaster->options.horizon_seconds, "eras", (json_int_t)last.era,
                          "converged", last.converged, "training_error", last.training_error,
                          "test_error", last.test_error, "amplitude", last.amplitude));
    if (!last.converged)
        g_printerr("throng: stopped after era %u; add --resume to go on\n", last.era);
    if (last.era > 0)
        charts_draw_training(call->page, eras, "players");
}

static bool study(const forecast_call *call, const series *counts, const void *given,
                  json_t *result, throng_error *error)
{
    const train_settings *settings = given;
    throng_forecaster *forecaster = settings->resumed
                                        ? settings->resumed
                                        : study_usual_forecaster(counts, settings->options, error);
    if (!forecaster)
        return false;
    study_skim(forecaster, counts, counts->steps);
    era_list eras = {0};
    bool saved = settings->local ? watch_eras(call, forecaster, settings, &eras, error)
                                 : run_eras(forecaster, settings, &eras, error);
    if (saved)
        describe(call, forecaster, settings->model_path, &eras, result);
    free(eras.items);
    if (!settings->resumed)
        throng_forecaster_destroy(forecaster);
    return saved;
}

static int train(forecast_call *call, train_settings *settings, bool resume)
{
    throng_error error;
    /* An existing file is read even without --resume, so that only a model is ever overwritten. */
    if (resume || g_file_test(settings->model_path, G_FILE_TEST_EXISTS)) {
        settings->resumed = model_file_read(settings->model_path, &error);
        if (!settings->resumed)
            return resume ? command_fail(&error)
                          : command_reject("%s; remove it, or give another --save", error.message);
    }
    if (!resume)
        g_clear_pointer(&settings->resumed, throng_forecaster_destroy);
    json_t *result = NULL;
    if (forecast_begin(call, "Training", resume ? settings->resumed->options.step_seconds : 0,
                       &error) &&
        forecast_need_one(call, &error))
        result = forecast_study_each(call, study, settings, &error);
    throng_forecaster_destroy(settings->resumed);
    return forecast_finish(call, result, &error);
}

int forecast_train_command(int argc, char **argv)
{
    train_settings settings = {.most_eras = LEARNER_MOST_ERAS};
    g_autofree char *model = NULL;
    g_autofree char *predictor = NULL;
    g_autofree char *http = NULL;
    gboolean resume = FALSE;
    const GOptionEntry flags[] = {
        {"save", 0, FLAG_WRITES, G_OPTION_ARG_FILENAME, &model, "Where to save it (forecast.model)",
         "FILE"},
        {"horizon", 0, 0, G_OPTION_ARG_DOUBLE, &settings.options.horizon_seconds,
         "How far it learns to see (6h)", "TIME"},
        {"predictor", 0, 0, G_OPTION_ARG_STRING, &predictor, "Which to use (auto)", "NAME"},
        {"eras", 0, 0, G_OPTION_ARG_INT, &settings.most_eras, "Stop after this many more", "N"},
        {"resume", 0, 0, G_OPTION_ARG_NONE, &resume, "Go on from the saved model"},
        {"http", 0, 0, G_OPTION_ARG_STRING, &http, "Show it live, as at 127.0.0.1:8000",
         "ADDR:PORT"},
        {0},
    };
    g_auto(forecast_call) call = {0};
    if (!forecast_parse(&call, &usage, flags, argc, argv) ||
        !command_check_range("--horizon", settings.options.horizon_seconds, 0,
                             FORECAST_MOST_SECONDS) ||
        !forecast_parse_predictor(predictor, &settings.options.predictor) ||
        !command_check_range("--eras", settings.most_eras, 1, 1e6))
        return EXIT_USAGE;
    address local;
    throng_error error;
    if (http && !serving_parse_address("--http", http, NULL, &local, &error))
        return command_fail(&error);
    settings.local = http ? &local : NULL;
    settings.options.seed = call.seed;
    settings.model_path = model ? model : "forecast.model";
    return train(&call, &settings, resume);
}
