/* What the steering benchmark found, as JSON and as a page. */
#include "base/clock.h"
#include "base/report.h"
#include "bench/steering_trials.h"

enum { CHART_POINTS = 2000 };

static const char *const style_names[] = {"forecast", "quick", "reactive", "static"};
static const char *const scenario_names[] = {"launch_day", "flash_crowd", "announced_crowd",
                                             "lost_region", "slow_hoster"};
static const char *const scenario_titles[] = {
    "Launch day, with no history", "A flash crowd", "The same crowd, announced",
    "A region is lost for two hours", "Outside load slows the busiest hoster"};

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

json_t *trials_describe(const trials *all, steering_depth depth)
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

bool trials_write_report(const trials *all, const steering_bench *bench, throng_error *error)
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
