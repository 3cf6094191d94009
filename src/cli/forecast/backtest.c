#include "cli/forecast/forecast.h"

#include "forecast/forecaster.h"

static const command_usage usage = {
    .path = "throng forecast backtest",
    .arguments = "FILE",
    .summary =
        "Trains on the first part of a history of counts, and scores every predictor on the\n"
        "rest. FILE is a table of times and counts, or Prometheus' range-query JSON.",
    .example = "throng forecast backtest players.csv --ahead 6 --report backtest.html",
    .min_arguments = 1,
    .max_arguments = 1,
};

static bool study(const forecast_call *call, const series *counts, const void *settings,
                  json_t *result, throng_error *error)
{
    return findings_add_backtest(result, call->page, counts, settings, error);
}

int forecast_backtest_command(int argc, char **argv)
{
    backtest_settings settings = {.ahead = 1, .holdout = 0.3};
    const GOptionEntry flags[] = {
        {"ahead", 0, 0, G_OPTION_ARG_INT, &settings.ahead, "How far to look (1)", "STEPS"},
        {"holdout", 0, 0, G_OPTION_ARG_DOUBLE, &settings.holdout, "The part to score on (0.3)",
         "SHARE"},
        {0},
    };
    g_auto(forecast_call) call = {0};
    if (!forecast_parse(&call, &usage, flags, argc, argv) ||
        !command_check_range("--ahead", settings.ahead, 1, FORECAST_MOST_AHEAD) ||
        !command_check_range("--holdout", settings.holdout, 0.01, 1))
        return EXIT_USAGE;
    settings.seed = call.seed;
    throng_error error;
    if (!forecast_begin(&call, "Backtest", 0, &error))
        return command_fail(&error);
    json_t *result = forecast_study_each(&call, study, &settings, &error);
    findings_sum_up_backtests(result);
    return forecast_finish(&call, result, &error);
}
