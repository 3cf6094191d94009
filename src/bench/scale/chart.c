#include "base/report.h"
#include "bench/scale/scale.h"

#include <glib.h>

/* A line for each role. */
static void add_chart(report *page, const json_t *runs, const char *key,
                      report_chart_options options)
{
    options.x_label = "Players";
    options.x_scale = REPORT_LOGARITHMIC;
    options.y_scale = REPORT_FROM_ZERO;
    report_chart *chart = report_add_chart(page, &options);
    size_t count = json_array_size(runs);
    g_autofree double *x = g_new(double, count);
    g_autofree double *y = g_new(double, count);
    const char *role;
    json_t *unused;
    json_object_foreach (json_object_get(json_array_get(runs, 0), key), role, unused) {
        for (size_t index = 0; index < count; index++) {
            const json_t *run = json_array_get(runs, index);
            x[index] = json_number_value(json_object_get(run, "players"));
            y[index] = json_number_value(json_object_get(json_object_get(run, key), role));
        }
        report_chart_add(chart, &(report_series){.name = role, .count = count, .x = x, .y = y});
    }
}

bool bench_scale_report(const json_t *runs, const char *path, throng_error *error)
{
    report *page = report_new("Scale", "One world, on virtual time");
    const json_t *largest = json_array_get(runs, json_array_size(runs) - 1);
    report_add_figure(page, "Players", json_number_value(json_object_get(largest, "players")),
                      NULL);
    report_add_figure(page, "Processes", json_number_value(json_object_get(largest, "processes")),
                      NULL);
    report_add_figure(page, "A player's tick",
                      json_number_value(json_object_get(largest, "cpu_us_per_player_tick")), "µs");
    add_chart(page, runs, "cpu_us_by_role",
              (report_chart_options){.title = "What a player costs", .y_label = "µs a tick"});
    add_chart(page, runs, "busiest_share",
              (report_chart_options){.title = "Each role's busiest process",
                                     .y_label = "Share of a core"});
    add_chart(page, runs, "memory_mb",
              (report_chart_options){.title = "Each role's largest process", .y_label = "MB"});
    add_chart(page, runs, "processes_by_role", (report_chart_options){.title = "Processes"});
    bool ok = report_write(page, path, error);
    report_free(page);
    return ok;
}
