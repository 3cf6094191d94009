#include "cli/forecast/forecast.h"

#include "base/error.h"
#include "forecast/study/provision.h"

#include <math.h>

enum { DAY_S = 86400, HOUR_S = 3600, SHOWN_DAYS = 3, SCHEDULE_HISTORY_STEPS = 20000 };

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

static const char *const policy_names[PROVISION_POLICIES] = {"static", "buffer", "percent_buffer",
                                                             "forecast"};

typedef struct plan_settings {
    provision_options replay;
    double price, horizon_s;
} plan_settings;

static json_t *describe_outcomes(const provision_study *study, const plan_settings *settings)
{
    json_t *rows = json_array();
    for (provision_policy policy = 0; policy < PROVISION_POLICIES; policy++) {
        const provision_outcome *outcome = &study->outcomes[policy];
        g_autofree char *margin =
            policy == PROVISION_STATIC   ? g_strdup_printf("%.0f servers", outcome->margin)
            : policy == PROVISION_BUFFER ? g_strdup_printf("%.0f spare", outcome->margin)
            : policy == PROVISION_PERCENT_BUFFER
                ? g_strdup_printf("%.1f%% spare", outcome->margin)
                : g_strdup_printf("%.4g%% bound", 100 * outcome->margin);
        json_array_append_new(
            rows, json_pack("{ss ss sf sf sf sf sf}", "policy", policy_names[policy], "margin",
                            margin, "server_hours", outcome->server_hours, "idle_server_hours",
                            outcome->idle_hours, "cost", outcome->server_hours * settings->price,
                            "unserved_player_minutes", outcome->unserved_minutes,
                            "unserved_percent", 100 * outcome->unserved_share));
        if (outcome->unserved_share > settings->replay.shortfall)
            g_printerr("throng: %s misses the shortfall even at its widest margin\n",
                       policy_names[policy]);
    }
    return rows;
}

static void draw_replay(report *page, const series *counts, const provision_study *study,
                        const plan_settings *settings)
{
    const provision_outcome *ours = &study->outcomes[PROVISION_FORECAST];
    const provision_outcome *buffer = &study->outcomes[PROVISION_BUFFER];
    if (study->outcomes[PROVISION_PERCENT_BUFFER].idle_hours < buffer->idle_hours)
        buffer = &study->outcomes[PROVISION_PERCENT_BUFFER];
    report_add_figure(page, "Idle with the forecast", ours->idle_hours, "server-hours");
    report_add_figure(page, "Idle with the better buffer", buffer->idle_hours, "server-hours");
    report_add_figure(page, "Cost saved on that buffer",
                      100 * (1 - ours->server_hours / buffer->server_hours), "%");
    report_add_figure(
        page, "Cost saved on static",
        100 * (1 - ours->server_hours / study->outcomes[PROVISION_STATIC].server_hours), "%");

    size_t count =
        (size_t)fmin((double)study->steps, fmax(50, SHOWN_DAYS * DAY_S / counts->step_s));
    size_t first = study->steps - count;
    g_autofree double *times = g_new(double, count);
    g_autofree double *needed = g_new(double, count);
    g_autofree double *spare = g_new(double, count);
    for (size_t index = 0; index < count; index++) {
        size_t step = study->first + first + index;
        times[index] = series_time(counts, step);
        needed[index] = ceil(counts->values[step] / settings->replay.players_per_server);
    }
    report_chart_options options = {"Servers ready, at the end of the replay", .y_label = "servers",
                                    .x_scale = REPORT_TIME, .wide = true};
    report_chart *fleets = report_add_chart(page, &options);
    options.title = "Servers to spare";
    options.caption = "Below zero, players wait.";
    report_chart *margins = report_add_chart(page, &options);
    charts_add(fleets, &(chart_column){"needed", REPORT_DASHED, count, 1, times, needed});
    for (provision_policy policy = 0; policy < PROVISION_POLICIES; policy++) {
        const double *ready = study->outcomes[policy].ready + first;
        const char *name = policy_names[policy];
        charts_add(fleets, &(chart_column){name, REPORT_LINE, count, 1, times, ready});
        for (size_t index = 0; index < count; index++)
            spare[index] = ready[index] - needed[index];
        if (policy != PROVISION_STATIC)
            charts_add(margins, &(chart_column){name, REPORT_LINE, count, 1, times, spare});
    }
}

/* A row an hour, or a step if that is longer, with servers for the highest bound within it. */
static json_t *make_schedule(const forecast_call *call, const series *counts,
                             const plan_settings *settings, double probability)
{
    const provision_options *options = &settings->replay;
    size_t steps = (size_t)ceil(settings->horizon_s / counts->step_s);
    size_t steps_a_row = (size_t)fmax(1, round(HOUR_S / counts->step_s));
    throng_forecaster *forecaster = study_forecaster(
        counts,
        (throng_forecaster_options){.horizon_seconds = (double)MIN(steps, 1440) * counts->step_s,
                                    .seed = options->seed},
        NULL);
    study_observe(forecaster, counts, counts->steps - MIN(counts->steps, SCHEDULE_HISTORY_STEPS),
                  counts->steps);
    g_autofree double *likely = g_new(double, steps);
    g_autofree double *bound = g_new(double, steps);
    g_autofree double *times = g_new0(double, steps);
    throng_forecaster_path(forecaster, 0.5, likely, steps);
    throng_forecaster_path(forecaster, probability, bound, steps);
    throng_forecaster_destroy(forecaster);

    json_t *rows = json_array();
    for (size_t first = 0; first < steps; first += steps_a_row) {
        size_t end = MIN(first + steps_a_row, steps);
        double players = 0;
        double servers = 0;
        for (size_t step = first; step < end; step++) {
            players = fmax(players, likely[step]);
            servers = fmax(servers, ceil(bound[step] / options->players_per_server - 1e-6));
            times[step] = series_time(counts, counts->steps + step);
        }
        for (size_t step = first; step < end; step++)
            bound[step] = servers * options->players_per_server;
        json_array_append_new(
            rows, json_pack("{ss ss sI sI}", "start_at",
                            timestamp_format(times[first] - options->startup_s).text, "ready_at",
                            timestamp_format(times[first]).text, "peak_players", llround(players),
                            "servers", llround(servers)));
    }
    if (call->page) {
        report_chart *chart = report_add_chart(
            call->page, &(report_chart_options){"The schedule", .y_label = "players",
                                                .x_scale = REPORT_TIME, .wide = true});
        charts_add_history(chart, counts, fmax(settings->horizon_s, 14 * counts->step_s));
        charts_add(chart, &(chart_column){"forecast", REPORT_LINE, steps, 1, times, likely});
        charts_add(chart, &(chart_column){"places", REPORT_STEPS, steps, 1, times, bound});
        report_add_table(call->page, "Schedule", json_incref(rows));
    }
    return rows;
}

/* Bounds come from past errors at that distance, of which a short history has too few. */
static bool check_horizon(const series *counts, double horizon_s, throng_error *error)
{
    if (horizon_s <= DAY_S)
        return true;
    double history_s = (double)counts->steps * counts->step_s;
    if (history_s < 3 * horizon_s)
        return error_set(error, THRONG_INVALID,
                         "a schedule for %s needs %s of history, and this is %s; give more, or a "
                         "shorter --horizon",
                         duration_format(horizon_s).text, duration_format(3 * horizon_s).text,
                         duration_format(history_s).text);
    return forecast_check_horizon(horizon_s, counts->step_s, error);
}

static bool study(const forecast_call *call, const series *counts, const void *given,
                  json_t *result, throng_error *error)
{
    const plan_settings *settings = given;
    if (!check_horizon(counts, settings->horizon_s, error))
        return false;
    provision_study replay;
    bool good = provision_compare(counts, &settings->replay, &replay, error);
    if (good) {
        json_t *outcomes = describe_outcomes(&replay, settings);
        if (call->page) {
            draw_replay(call->page, counts, &replay, settings);
            report_add_table(call->page, "The whole replay", json_incref(outcomes));
        }
        size_t startup_steps = provision_startup_steps(counts, settings->replay.startup_s);
        /* A schedule cannot correct itself as the replay did, so it has a floor on its margin. */
        double probability = fmax(replay.outcomes[PROVISION_FORECAST].margin, 0.95);
        json_object_update_new(result,
                               json_pack("{ss sf sf so sf so}", "replayed_from",
                                         timestamp_format(series_time(counts, replay.first)).text,
                                         "startup_seconds", (double)startup_steps * counts->step_s,
                                         "needed_server_hours", replay.needed_hours, "policies",
                                         outcomes, "schedule_confidence", probability, "schedule",
                                         make_schedule(call, counts, settings, probability)));
    }
    provision_release(&replay);
    return good;
}

int forecast_plan_command(int argc, char **argv)
{
    plan_settings settings = {
        {NAN, .startup_s = 600, .shortfall = 0.001, .holdout = 0.3}, 0.1, DAY_S};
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
