#include "cli/forecast/forecast.h"

#include <math.h>

static const command_usage usage = {
    .path = "throng forecast plan",
    .arguments = "FILE",
    .summary =
        "Replays the last part of a history under static provisioning, reactive buffers and\n"
        "the forecast, each tuned to the shortfall. Then schedules the coming hours or days.",
    .example = "throng forecast plan players.csv --players-per-server 100 --startup 10m "
               "--horizon 7d",
    .min_arguments = 1,
    .max_arguments = 1,
};

static bool study(const forecast_call *call, const series *counts, const void *settings,
                  json_t *result, throng_error *error)
{
    return findings_add_plan(result, call->page, counts, settings, error);
}

int forecast_plan_command(int argc, char **argv)
{
    plan_settings settings = {
        .replay = {.players_per_server = NAN, .startup_s = 600, .shortfall = 0.001, .holdout = 0.3},
        .price = 0.1,
        .horizon_s = 86400};
    provision_options *replay = &settings.replay;
    const GOptionEntry flags[] = {
        {"players-per-server", 0, 0, G_OPTION_ARG_DOUBLE, &replay->players_per_server,
         "What one server holds (required)", "N"},
        {"startup", 0, 0, G_OPTION_ARG_DOUBLE, &replay->startup_s,
         "How long one takes to start (10m)", "TIME"},
        {"shortfall", 0, 0, G_OPTION_ARG_DOUBLE, &replay->shortfall,
         "Player-minutes that may go unserved (0.1%)", "SHARE"},
        {"horizon", 0, 0, G_OPTION_ARG_DOUBLE, &settings.horizon_s, "How far to schedule (24h)",
         "TIME"},
        {"price", 0, 0, G_OPTION_ARG_DOUBLE, &settings.price, "Of a server-hour (0.10)", "PRICE"},
        {"holdout", 0, 0, G_OPTION_ARG_DOUBLE, &replay->holdout, "The part to replay (0.3)",
         "SHARE"},
        {0},
    };
    g_auto(forecast_call) call = {0};
    if (!forecast_parse(&call, &usage, flags, argc, argv))
        return EXIT_USAGE;
    if (isnan(replay->players_per_server))
        return command_reject("say what one server holds, as in --players-per-server 100");
    if (!command_check_range("--players-per-server", replay->players_per_server, 1, 1e9) ||
        !command_check_range("--horizon", settings.horizon_s, 1, FORECAST_MOST_SECONDS) ||
        !command_check_range("--price", settings.price, 0, 1e9) ||
        !command_check_range("--startup", replay->startup_s, 0, FORECAST_MOST_SECONDS) ||
        !command_check_range("--shortfall", replay->shortfall, 0, 0.5) ||
        !command_check_range("--holdout", replay->holdout, 0.01, 1))
        return EXIT_USAGE;
    replay->seed = call.seed;
    throng_error error;
    if (!forecast_begin(&call, "Capacity plan", 0, &error))
        return command_fail(&error);
    return forecast_finish(&call, forecast_study_each(&call, study, &settings, &error), &error);
}
