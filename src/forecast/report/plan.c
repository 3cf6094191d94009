#include "forecast/report/findings.h"

#include "base/error.h"
#include "forecast/report/charts.h"

#include <math.h>

enum { DAY_S = 86400, HOUR_S = 3600, SHOWN_DAYS = 3, SCHEDULE_HISTORY_STEPS = 20000 };

static const char *const policy_names[PROVISION_POLICIES] = {"static", "buffer", "percent_buffer",
                                                             "forecast"};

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
    report_chart_options options = {.title = "Servers ready, at the end of the replay",
                                    .y_label = "servers",
                                    .x_scale = REPORT_TIME,
                                    .wide = true};
    report_chart *fleets = report_add_chart(page, &options);
    options.title = "Servers to spare";
    options.caption = "Below zero, players wait.";
    report_chart *margins = report_add_chart(page, &options);
    charts_add(fleets, &(chart_column){.name = "needed",
                                       .style = REPORT_DASHED,
                                       .count = count,
                                       .stride = 1,
                                       .x = times,
                                       .y = needed});
    for (provision_policy policy = 0; policy < PROVISION_POLICIES; policy++) {
        const double *ready = study->outcomes[policy].ready + first;
        const char *name = policy_names[policy];
        charts_add(fleets, &(chart_column){.name = name,
                                           .style = REPORT_LINE,
                                           .count = count,
                                           .stride = 1,
                                           .x = times,
                                           .y = ready});
        for (size_t index = 0; index < count; index++)
            spare[index] = ready[index] - needed[index];
        if (policy != PROVISION_STATIC)
            charts_add(margins, &(chart_column){.name = name,
                                                .style = REPORT_LINE,
                                                .count = count,
                                                .stride = 1,
                                                .x = times,
                                                .y = spare});
    }
}

/* A row an hour, or a step if that is longer, with servers for the highest bound within it. */
static json_t *make_schedule(report *page, const series *counts, const plan_settings *settings,
                             double probability)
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
    if (page) {
        report_chart *chart =
            report_add_chart(page, &(report_chart_options){.title = "The schedule",
                                                           .y_label = "players",
                                                           .x_scale = REPORT_TIME,
                                                           .wide = true});
        charts_add_history(chart, counts, fmax(settings->horizon_s, 14 * counts->step_s));
        charts_add(chart, &(chart_column){.name = "forecast",
                                          .style = REPORT_LINE,
                                          .count = steps,
                                          .stride = 1,
                                          .x = times,
                                          .y = likely});
        charts_add(chart, &(chart_column){.name = "places",
                                          .style = REPORT_STEPS,
                                          .count = steps,
                                          .stride = 1,
                                          .x = times,
                                          .y = bound});
        report_set_valid_until(page, times[steps - 1]);
        report_add_table(page, "Schedule", json_incref(rows));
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
    return study_check_horizon(horizon_s, counts->step_s, error);
}

bool findings_add_plan(json_t *result, report *page, const series *counts,
                       const plan_settings *settings, throng_error *error)
{
    if (!check_horizon(counts, settings->horizon_s, error))
        return false;
    provision_study replay;
    bool good = provision_compare(counts, &settings->replay, &replay, error);
    if (good) {
        json_t *outcomes = describe_outcomes(&replay, settings);
        if (page) {
            draw_replay(page, counts, &replay, settings);
            report_add_table(page, "The whole replay", json_incref(outcomes));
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
                                         make_schedule(page, counts, settings, probability)));
    }
    provision_release(&replay);
    return good;
}
