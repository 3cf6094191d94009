#include "bench/steering.h"

#include "base/clock.h"
#include "base/report.h"
#include "bench/steering_trace.h"

#include <math.h>

enum { STYLE_COUNT = STYLE_STATIC + 1 };
enum { LAUNCH_DAY, FLASH_CROWD, ANNOUNCED_CROWD, LOST_REGION, SLOW_HOSTER, SCENARIO_COUNT };
enum { HOUR_S = 3600, SCENARIO_S = 4 * HOUR_S, CHART_POINTS = 2000 };
enum { FLASH_PLAYERS = 20000, FLASH_RISE_S = 300, LARGE_SHARDS = 1000, LARGE_PLAYERS = 1000000 };

static const char *const style_names[] = {"forecast", "quick", "reactive", "static"};
static const char *const scenario_names[] = {"launch_day", "flash_crowd", "announced_crowd",
                                             "lost_region", "slow_hoster"};
static const char *const scenario_titles[] = {
    "Launch day, with no history", "A flash crowd", "The same crowd, announced",
    "A region is lost for two hours", "Outside load slows the busiest hoster"};

/* The search for the reactive rule's buffer. */
static const double first_buffer = 0.02, largest_buffer = 1, buffer_precision = 0.0025;

typedef struct trial {
    rehearsal_options options;
    rehearsal_results results;
} trial;

typedef struct scenario {
    double *players, *gathered;
    reservation event;
    trial forecast, reactive;
} scenario;

typedef struct trials {
    steering_trace trace;
    trial styles[STYLE_COUNT];
    bool is_matched; /* Some buffer holds as many contracts. */
    scenario scenarios[SCENARIO_COUNT];
    trial large;
} trials;

static bool run(trial *into, rehearsal_options options, rehearsal_style style, throng_error *error)
{
    g_free(into->results.steps);
    *into = (trial){.options = options};
    into->options.style = style;
    return rehearsal_run(&into->options, &into->results, error);
}

/* Doubles the buffer until it holds as many contracts as the forecast, and then bisects. */
static bool match_reactive(trials *all, throng_error *error)
{
    rehearsal_options options = all->trace.options;
    double wanted = all->styles[STYLE_FORECAST].results.contracts_held;
    double low = -buffer_precision;
    double high = INFINITY;
    options.buffer = first_buffer;
    while (high - low > 1.01 * buffer_precision && options.buffer <= largest_buffer) {
        trial tried = {0};
        if (!run(&tried, options, STYLE_REACTIVE, error))
            return false;
        bool holds = tried.results.contracts_held >= wanted;
        trial *kept = &all->styles[STYLE_REACTIVE];
        if (holds || !all->is_matched) {
            g_free(kept->results.steps);
            *kept = tried;
        } else {
            g_free(tried.results.steps);
        }
        all->is_matched |= holds;
        high = holds ? options.buffer : high;
        low = holds ? low : options.buffer;
        double middle = floor((low + high) / 2 / buffer_precision + 0.01) * buffer_precision;
        options.buffer = all->is_matched ? middle : 2 * low;
    }
    return true;
}

/* Scenarios: each is the first hours of the trace, and begins after one of them. ----------------
 */

static uint32_t step_at(const rehearsal_options *options, double time_s)
{
    return (uint32_t)(time_s / options->step_s);
}

/* The doors open, and two thirds of those who are still outside come in each hour. */
static void open_doors(scenario *scene, rehearsal_options *options)
{
    for (uint32_t step = 0; step < options->steps; step++)
        scene->players[step] *= 1 - exp(-fmax(0, step * options->step_s / HOUR_S - 1));
    options->past = (crowd_history){0};
}

/* They come within five minutes, and an hour later they go as quickly. */
static void gather_crowd(scenario *scene, rehearsal_options *options)
{
    scene->gathered = g_new(double, options->steps);
    for (uint32_t step = 0; step < options->steps; step++) {
        double since_s = step * options->step_s - HOUR_S;
        double share = fmin(since_s, HOUR_S + FLASH_RISE_S - since_s) / FLASH_RISE_S;
        scene->gathered[step] = FLASH_PLAYERS * CLAMP(share, 0, 1);
        scene->players[step] += scene->gathered[step];
    }
    options->gathered = scene->gathered;
    scene->event = (reservation){.name = "flash",
                                 .players = FLASH_PLAYERS,
                                 .from_s = options->start_s + HOUR_S,
                                 .until_s = options->start_s + 2 * HOUR_S,
                                 .is_event = true,
                                 .x = GATHERING_X,
                                 .y = GATHERING_Y,
                                 .radius = GATHERING_RADIUS};
}

static bool run_scenario(trials *all, int kind, throng_error *error)
{
    scenario *scene = &all->scenarios[kind];
    rehearsal_options options = all->trace.options;
    options.steps = MIN(options.steps, step_at(&options, SCENARIO_S));
    scene->players = g_memdup2(options.players, options.steps * sizeof(double));
    options.players = scene->players;
    if (kind == LAUNCH_DAY)
        open_doors(scene, &options);
    if (kind == FLASH_CROWD || kind == ANNOUNCED_CROWD)
        gather_crowd(scene, &options);
    if (kind == ANNOUNCED_CROWD)
        options.event = &scene->event;
    if (kind == LOST_REGION)
        options.region_lost = (step_span){step_at(&options, HOUR_S), step_at(&options, 3 * HOUR_S)};
    if (kind == SLOW_HOSTER)
        options.slow_from = step_at(&options, HOUR_S);
    options.buffer = all->styles[STYLE_REACTIVE].options.buffer;
    return run(&scene->forecast, options, STYLE_FORECAST, error) &&
           run(&scene->reactive, options, STYLE_REACTIVE, error);
}

static bool run_large(trials *all, throng_error *error)
{
    double crowd[60];
    for (size_t step = 0; step < COUNT_OF(crowd); step++)
        crowd[step] = LARGE_PLAYERS * (1 + 0.001 * step);
    const rehearsal_options options = {.players = crowd,
                                       .steps = COUNT_OF(crowd),
                                       .latencies = all->trace.options.latencies,
                                       .seed = all->trace.options.seed,
                                       .zones = LARGE_SHARDS};
    return run(&all->large, options, STYLE_FORECAST, error);
}

static bool run_all(trials *all, steering_depth depth, throng_error *error)
{
    const rehearsal_options options = all->trace.options;
    bool ok = run(&all->styles[STYLE_FORECAST], options, STYLE_FORECAST, error);
    if (!ok || depth == DEPTH_FORECAST)
        return ok;
    ok = run(&all->styles[STYLE_QUICK], options, STYLE_QUICK, error) && match_reactive(all, error);
    if (!ok || depth == DEPTH_BASELINES)
        return ok;
    for (int kind = 0; ok && kind < SCENARIO_COUNT; kind++)
        ok = run_scenario(all, kind, error);
    return ok && run(&all->styles[STYLE_STATIC], options, STYLE_STATIC, error) &&
           run_large(all, error);
}

/* Findings ------------------------------------------------------------------------------------- */

static double ratio_of(const rehearsal_results *results)
{
    return results->server_hours / results->ideal_server_hours;
}

static double saving_against(const trials *all, rehearsal_style baseline)
{
    return 1 - all->styles[STYLE_FORECAST].results.server_hours /
                   all->styles[baseline].results.server_hours;
}

static json_t *describe_trial(const trial *each)
{
    const rehearsal_results *results = &each->results;
    return json_pack("{ss sf sf sf sf sI}", "steering", style_names[each->options.style],
                     "held_percent", 100 * results->contracts_held, "server_hours",
                     results->server_hours, "server_hours_ratio", ratio_of(results),
                     "steered_ratio", results->steered_hours / results->ideal_steered_hours,
                     "starts", (json_int_t)results->starts);
}

static json_t *describe_runs(const trials *all)
{
    json_t *rows = json_array();
    for (int style = 0; style < STYLE_COUNT; style++) {
        if (all->styles[style].results.steps)
            json_array_append_new(rows, describe_trial(&all->styles[style]));
    }
    return rows;
}

/* In which over one contract in a hundred is broken. */
static double bad_minutes(const trial *each)
{
    uint32_t steps = 0;
    for (uint32_t step = 0; step < each->options.steps; step++)
        steps += each->results.steps[step].broken > 0.01 * each->options.players[step];
    return steps * each->options.step_s / 60;
}

static json_t *describe_scenarios(const trials *all)
{
    json_t *rows = json_array();
    for (int kind = 0; kind < SCENARIO_COUNT; kind++) {
        const trial *both[] = {&all->scenarios[kind].forecast, &all->scenarios[kind].reactive};
        for (size_t index = 0; index < COUNT_OF(both); index++) {
            json_t *row = json_pack("{ss}", "scenario", scenario_names[kind]);
            json_object_update_new(row, describe_trial(both[index]));
            json_object_set_new(row, "bad_minutes", json_real(bad_minutes(both[index])));
            json_array_append_new(rows, row);
        }
    }
    return rows;
}

/* Null if it never did. */
static json_t *minutes_to_leave(const trial *slowed)
{
    uint32_t from = slowed->options.slow_from;
    for (uint32_t step = from; step < slowed->options.steps; step++) {
        if (!slowed->results.steps[step].on_slow_hoster)
            return json_real((step - from) * slowed->options.step_s / 60);
    }
    return json_null();
}

static json_t *describe(const trials *all, steering_depth depth)
{
    const rehearsal_results *main = &all->styles[STYLE_FORECAST].results;
    const role_times *cpu = &main->cpu_seconds;
    json_t *found =
        json_pack("{ss ss sf sf sf sf sf sf sf sf s{sf sf sf sf} so}", "from",
                  timestamp_format(all->trace.options.start_s).text, "latencies",
                  all->trace.options.latencies.hosts ? "measured" : "made up", "contracts_held",
                  main->contracts_held, "server_hours_ratio", ratio_of(main), "ideal_server_hours",
                  main->ideal_server_hours, "node_hours", main->node_hours, "mirror_hours",
                  main->steered_hours - main->node_hours, "keeper_load", main->keeper_load,
                  "share_out_of_reach", main->unmeetable, "learnt_mirror_us",
                  main->learnt_mirror_us, "modelled_cpu_seconds", "mirrors", cpu->mirrors, "nodes",
                  cpu->nodes, "keeper", cpu->keeper, "log", cpu->log, "runs", describe_runs(all));
    if (depth >= DEPTH_BASELINES)
        json_object_update_new(found,
                               json_pack("{sf sf sb sf}", "saving_against_reactive",
                                         saving_against(all, STYLE_REACTIVE), "reactive_buffer",
                                         all->styles[STYLE_REACTIVE].options.buffer,
                                         "reactive_is_matched", all->is_matched,
                                         "saving_against_quick", saving_against(all, STYLE_QUICK)));
    if (depth == DEPTH_ALL)
        json_object_update_new(
            found, json_pack("{so so sf}", "scenarios", describe_scenarios(all),
                             "minutes_to_leave_slow_hoster",
                             minutes_to_leave(&all->scenarios[SLOW_HOSTER].forecast),
                             "decision_ms_1000_shards", all->large.results.slowest_decision_ms));
    json_object_set_new(found, "cpu_seconds", json_real(clock_process_cpu_seconds()));
    return found;
}

/* `member` is of a rehearsal_step, or SIZE_MAX for the players. */
static void add_line(report_chart *chart, const trial *each, const char *name, size_t member,
                     report_style style)
{
    uint32_t width = each->options.steps / CHART_POINTS + 1;
    uint32_t count = each->options.steps / width;
    g_autofree double *x = g_new(double, count);
    g_autofree double *y = g_new0(double, count);
    for (uint32_t step = 0; step < count * width; step++) {
        x[step / width] = each->options.start_s + step * each->options.step_s;
        const double *value = member == SIZE_MAX
                                  ? &each->options.players[step]
                                  : G_STRUCT_MEMBER_P(&each->results.steps[step], member);
        y[step / width] += *value / width;
    }
    report_chart_add(
        chart, &(report_series){.name = name, .style = style, .count = count, .x = x, .y = y});
}

static report_chart *add_chart(report *page, const char *title, const char *unit, bool wide)
{
    return report_add_chart(page, &(report_chart_options){.title = title,
                                                          .y_label = unit,
                                                          .x_scale = REPORT_TIME,
                                                          .y_scale = REPORT_FROM_ZERO,
                                                          .wide = wide});
}

/* Leaves out those that were not run. */
static void draw_trials(report *page, const trial *each, size_t count, bool wide)
{
    report_chart *servers =
        add_chart(page, "Nodes and mirrors, running or starting", "servers", wide);
    report_chart *broken = add_chart(page, "Players whose contract is broken", "players", wide);
    add_line(servers, each, "knows the future", offsetof(rehearsal_step, ideal_servers),
             REPORT_DASHED);
    for (const trial *end = each + count; each < end && each->results.steps; each++) {
        const char *name = style_names[each->options.style];
        add_line(servers, each, name, offsetof(rehearsal_step, servers), REPORT_LINE);
        add_line(broken, each, name, offsetof(rehearsal_step, broken), REPORT_LINE);
    }
}

static bool write_report(const trials *all, const steering_bench *bench, throng_error *error)
{
    const trial *main = &all->styles[STYLE_FORECAST];
    report *page = report_new(
        "Steering", "The real director and scheduler, against modelled players and servers.");
    report_add_figure(page, "Player-minutes with the contract held",
                      100 * main->results.contracts_held, "%");
    report_add_figure(page, "Server-hours, against a planner that knows the future",
                      ratio_of(&main->results), "×");
    if (all->is_matched)
        report_add_figure(page, "Saved against a reactive rule that holds as many contracts",
                          100 * saving_against(all, STYLE_REACTIVE), "%");
    report_add_table(page, "Ways to steer", describe_runs(all));
    draw_trials(page, all->styles, STYLE_COUNT, true);
    add_line(add_chart(page, "Players", "players", true), main, "players", SIZE_MAX, REPORT_LINE);
    add_line(add_chart(page, "Shards", "shards", true), main, "forecast",
             offsetof(rehearsal_step, shards), REPORT_STEPS);
    for (int kind = 0; bench->depth == DEPTH_ALL && kind < SCENARIO_COUNT; kind++) {
        const trial both[] = {all->scenarios[kind].forecast, all->scenarios[kind].reactive};
        report_add_heading(page, scenario_titles[kind]);
        draw_trials(page, both, COUNT_OF(both), false);
    }
    bool ok = report_write(page, bench->report_path, error);
    report_free(page);
    return ok;
}

static void release(trials *all)
{
    for (int style = 0; style < STYLE_COUNT; style++)
        g_free(all->styles[style].results.steps);
    for (scenario *each = all->scenarios; each < all->scenarios + SCENARIO_COUNT; each++) {
        g_free(each->forecast.results.steps);
        g_free(each->reactive.results.steps);
        g_free(each->players);
        g_free(each->gathered);
    }
    g_free(all->large.results.steps);
    steering_trace_release(&all->trace);
}

json_t *bench_steering(const steering_bench *bench, throng_error *error)
{
    g_autofree trials *all = g_new0(trials, 1);
    bool ok = steering_trace_read(bench, &all->trace, error) && run_all(all, bench->depth, error) &&
              (!bench->report_path || write_report(all, bench, error));
    json_t *result = ok ? describe(all, bench->depth) : NULL;
    release(all);
    return result;
}
