#include "bench/steering.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/parallel.h"
#include "base/report.h"
#include "cluster/steering/sim/rehearsal.h"
#include "forecast/input/series.h"

#include <math.h>

enum { FORECAST, REACTIVE, STATIC, SLOWED, LARGE, RUN_COUNT };
enum {
    DAY_STEPS = 86400 / REHEARSAL_STEP_S,
    HOUR_STEPS = DAY_STEPS / 24,
    CHART_STEPS = HOUR_STEPS / 12
};
enum { LARGE_SHARDS = 1000, LARGE_PLAYERS = 1000000 };

typedef struct trials {
    double start_s;
    rehearsal_options options[RUN_COUNT];
    rehearsal_results results[RUN_COUNT];
    throng_error errors[RUN_COUNT];
} trials;

static const char *const run_names[] = {"forecast", "reactive", "static"};

static double day_start(const char *date)
{
    g_autofree char *whole = g_strconcat(date, "T00:00:00Z", NULL);
    g_autoptr(GDateTime) moment = g_date_time_new_from_iso8601(whole, NULL);
    return moment ? (double)g_date_time_to_unix(moment) : NAN;
}

/* In a straight line between samples, and across gaps. */
static void resample(const series *counts, double start_s, double *players, uint32_t steps)
{
    size_t before = 0;
    size_t after = 0;
    for (uint32_t step = 0; step < steps; step++) {
        double at = (start_s + step * REHEARSAL_STEP_S - counts->start_s) / counts->step_s;
        while (after + 1 < counts->steps && ((double)after <= at || isnan(counts->values[after]))) {
            before = isnan(counts->values[after]) ? before : after;
            after++;
        }
        double share = after > before ? (at - (double)before) / (double)(after - before) : 0;
        players[step] = counts->values[before] +
                        (counts->values[after] - counts->values[before]) * fmin(share, 1);
    }
}

static bool read_trace(const char *path, const char *from, double *start_s, double *players,
                       uint32_t steps, throng_error *error)
{
    series_list all = {0};
    bool ok = series_read_file(path, &(series_request){0}, &all, error);
    const series *counts = all.items;
    if (ok) {
        double latest_s = series_time(counts, counts->steps - 1) - (steps - 1) * REHEARSAL_STEP_S;
        *start_s = day_start(from ? from : USUAL_START);
        if (!from && (*start_s < counts->start_s || *start_s > latest_s))
            *start_s = counts->start_s;
        ok = (*start_s >= counts->start_s && *start_s <= latest_s) ||
             error_set(error, THRONG_INVALID,
                       "%s runs from %s to %s; give --start a YYYY-MM-DD and --days within that",
                       path, timestamp_format(counts->start_s).text,
                       timestamp_format(series_time(counts, counts->steps - 1)).text);
    }
    if (ok)
        resample(counts, *start_s, players, steps);
    for (uint32_t step = 0; ok && step < steps; step++)
        ok = players[step] <= 5e6 ||
             error_set(error, THRONG_INVALID, "%s has more than 5 million players", path);
    series_list_release(&all);
    return ok;
}

static bool read_latencies(const char *path, latency_matrix *latencies, throng_error *error)
{
    latencies->ms = sheet_read_square(path, 8000, &latencies->hosts, error);
    return latencies->ms &&
           (latencies->hosts <= 2000 ||
            error_set(error, THRONG_INVALID, "%s has more than 2,000 hosts", path));
}

static void run_one(void *context, uint32_t worker, uint64_t index)
{
    (void)worker;
    trials *all = context;
    rehearsal_run(&all->options[index], &all->results[index], &all->errors[index]);
}

static double ratio_of(const rehearsal_results *results)
{
    return results->server_hours / results->ideal_server_hours;
}

static json_t *describe_runs(const trials *all)
{
    json_t *rows = json_array();
    for (int index = FORECAST; index <= STATIC; index++) {
        const rehearsal_results *each = &all->results[index];
        json_array_append_new(rows,
                              json_pack("{ss sf sf sf sI}", "steering", run_names[index],
                                        "held_percent", 100 * each->contracts_held, "server_hours",
                                        round(each->server_hours), "server_hours_ratio",
                                        ratio_of(each), "starts", (json_int_t)each->starts));
    }
    return rows;
}

/* Null if it never did. */
static json_t *minutes_to_leave(const trials *all)
{
    uint32_t from = all->options[SLOWED].slow_from;
    for (uint32_t step = from; step < all->options[SLOWED].steps; step++) {
        if (!all->results[SLOWED].steps[step].on_slow_hoster)
            return json_real((step - from) * REHEARSAL_STEP_S / 60.0);
    }
    return json_null();
}

static void add_line(report_chart *chart, const trials *all, int run, const char *name,
                     size_t member, report_style style)
{
    uint32_t count = all->options[run].steps / CHART_STEPS;
    g_autofree double *x = g_new(double, count);
    g_autofree double *y = g_new0(double, count);
    for (uint32_t step = 0; step < count * CHART_STEPS; step++) {
        x[step / CHART_STEPS] = all->start_s + step * REHEARSAL_STEP_S;
        const double *value = member == SIZE_MAX
                                  ? &all->options[run].players[step]
                                  : G_STRUCT_MEMBER_P(&all->results[run].steps[step], member);
        y[step / CHART_STEPS] += *value / CHART_STEPS;
    }
    report_chart_add(
        chart, &(report_series){.name = name, .style = style, .count = count, .x = x, .y = y});
}

static report_chart *add_chart(report *page, const char *title, const char *unit)
{
    return report_add_chart(page, &(report_chart_options){.title = title,
                                                          .y_label = unit,
                                                          .x_scale = REPORT_TIME,
                                                          .y_scale = REPORT_FROM_ZERO,
                                                          .wide = true});
}

static bool write_report(const trials *all, const char *path, throng_error *error)
{
    report *page = report_new(
        "Steering", "The real director and scheduler, against modelled players and servers.");
    report_add_figure(page, "Player-minutes with the contract held",
                      100 * all->results[FORECAST].contracts_held, "%");
    report_add_figure(page, "Server-hours, against a planner that knows the future",
                      ratio_of(&all->results[FORECAST]), "×");
    report_add_figure(page, "Slowest decision for 1,000 shards",
                      all->results[LARGE].slowest_decision_ms, "ms");
    report_add_table(page, "Three ways to steer", describe_runs(all));
    report_chart *servers = add_chart(page, "Servers, running or starting", "servers");
    add_line(servers, all, FORECAST, "knows the future", offsetof(rehearsal_step, ideal_servers),
             REPORT_DASHED);
    report_chart *broken = add_chart(page, "Players whose contract is broken", "players");
    for (int run = FORECAST; run <= STATIC; run++) {
        add_line(servers, all, run, run_names[run], offsetof(rehearsal_step, servers), REPORT_LINE);
        add_line(broken, all, run, run_names[run], offsetof(rehearsal_step, broken), REPORT_LINE);
    }
    add_line(add_chart(page, "Players", "players"), all, FORECAST, "players", SIZE_MAX,
             REPORT_LINE);
    add_line(add_chart(page, "Shards", "shards"), all, FORECAST, "forecast",
             offsetof(rehearsal_step, shards), REPORT_STEPS);
    report_chart *slowed =
        add_chart(page, "After an hour, outside load slows the busiest hoster", "servers");
    add_line(slowed, all, SLOWED, "in all", offsetof(rehearsal_step, servers), REPORT_STEPS);
    add_line(slowed, all, SLOWED, "on the slow hoster", offsetof(rehearsal_step, on_slow_hoster),
             REPORT_STEPS);
    bool ok = report_write(page, path, error);
    report_free(page);
    return ok;
}

static json_t *describe(const trials *all, double took_s)
{
    const rehearsal_results *main = &all->results[FORECAST];
    return json_pack("{ss sf sf sf sf sf so sf so sf}", "from", timestamp_format(all->start_s).text,
                     "contracts_held", main->contracts_held, "server_hours_ratio", ratio_of(main),
                     "ideal_server_hours", round(main->ideal_server_hours), "share_out_of_reach",
                     main->unmeetable, "learnt_mirror_us", main->learnt_mirror_us,
                     "minutes_to_leave_slow_hoster", minutes_to_leave(all),
                     "decision_ms_1000_shards", all->results[LARGE].slowest_decision_ms, "runs",
                     describe_runs(all), "cpu_seconds", took_s);
}

static bool run_all(trials *all, rehearsal_options options, throng_error *error)
{
    double crowd[HOUR_STEPS / 6];
    for (size_t step = 0; step < COUNT_OF(crowd); step++)
        crowd[step] = LARGE_PLAYERS * (1 + 0.001 * step);
    for (int index = 0; index < RUN_COUNT; index++)
        all->options[index] = options;
    all->options[REACTIVE].style = STYLE_REACTIVE;
    all->options[STATIC].style = STYLE_STATIC;
    all->options[SLOWED].steps = MIN(options.steps, 3 * HOUR_STEPS);
    all->options[SLOWED].slow_from = HOUR_STEPS;
    all->options[LARGE] = (rehearsal_options){.players = crowd,
                                              .steps = COUNT_OF(crowd),
                                              .latencies = options.latencies,
                                              .seed = options.seed,
                                              .zones = LARGE_SHARDS};
    parallel_run(parallel_threads(0), RUN_COUNT, run_one, all);
    for (int index = 0; index < RUN_COUNT; index++) {
        if (all->errors[index].code)
            return error_set(error, all->errors[index].code, "%s", all->errors[index].message);
    }
    return true;
}

json_t *bench_steering(const steering_bench *bench, throng_error *error)
{
    g_autofree char *folder = g_path_get_dirname(bench->trace);
    g_autofree char *beside = g_build_filename(folder, "../world/planetlab-rtt.tsv", NULL);
    const char *table = bench->latencies;
    if (!table && g_file_test(beside, G_FILE_TEST_EXISTS))
        table = beside;
    uint32_t steps = (uint32_t)(bench->days * DAY_STEPS);
    g_autofree double *players = g_new(double, steps);
    rehearsal_options options = {.players = players, .steps = steps, .seed = bench->seed};
    g_autofree trials *all = g_new0(trials, 1);
    bool ok = read_trace(bench->trace, bench->first_day, &all->start_s, players, steps, error) &&
              (!table || read_latencies(table, &options.latencies, error)) &&
              run_all(all, options, error) &&
              (!bench->report_path || write_report(all, bench->report_path, error));
    json_t *result = NULL;
    if (ok) {
        result = describe(all, clock_process_cpu_seconds());
        json_object_set_new(result, "latencies", json_string(table ? "measured" : "made up"));
    }
    for (int index = 0; index < RUN_COUNT; index++)
        g_free(all->results[index].steps);
    g_free((double *)options.latencies.ms);
    return result;
}
