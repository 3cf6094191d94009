#include "cli/bench/bench.h"

#include "base/report.h"
#include "bench/scale/scale.h"
#include "cli/output.h"

enum { FIRST_PLAYERS = 1000 };

/* 1,000, 3,000, 10,000 and so on, each with the usual numbers of processes. */
static bool run_smaller(const scale_run *largest, json_t *runs, throng_error *error)
{
    for (int players = FIRST_PLAYERS; players < largest->players;) {
        const scale_run run = {players, largest->seconds, -1, -1, -1};
        if (json_array_append_new(runs, bench_scale(&run, error)))
            return false;
        players = players % 3 ? players * 3 : players / 3 * 10;
    }
    return true;
}

int bench_scale_command(int argc, char **argv)
{
    scale_run run = {.players = 10000, .seconds = 30, .zones = -1, .mirrors = -1, .keepers = -1};
    gboolean as_json = FALSE;
    gboolean has_outage = FALSE;
    g_autofree char *report_path = NULL;
    const GOptionEntry flags[] = {
        {"players", 0, 0, G_OPTION_ARG_INT, &run.players, "In the world at once (10000)", "N"},
        {"seconds", 0, 0, G_OPTION_ARG_DOUBLE, &run.seconds, "Of virtual time to measure (30)",
         "S"},
        {"zones", 0, 0, G_OPTION_ARG_INT, &run.zones, "Each on a node (one for 6,000 players)",
         "N"},
        {"mirrors", 0, 0, G_OPTION_ARG_INT, &run.mirrors, "How many (one for 1,850 players)", "N"},
        {"keepers", 0, 0, G_OPTION_ARG_INT, &run.keepers,
         "Beside the director's (one for 25,000 players)", "N"},
        {"outage", 0, 0, G_OPTION_ARG_NONE, &has_outage,
         "Then all leave, and come back at 5,000 a second", NULL},
        REPORT_FLAG(report_path),
        JSON_FLAG(as_json),
        {0},
    };
    const command_usage usage = {
        .path = "throng bench scale",
        .summary = "Runs a whole world of real processes around a Redis Cluster, on virtual time, "
                   "and charges each role its own processor time. With --report it runs smaller "
                   "worlds first, and plots them all. Needs redis-server.",
        .example = "throng bench scale --players 100000 --report scale.html"};
    if (!command_parse(&usage, flags, &argc, &argv) ||
        !command_check_range("--players", run.players, 10, 2000000) ||
        !command_check_range("--seconds", run.seconds, 1, 3600) ||
        (run.zones != -1 && !command_check_range("--zones", run.zones, 1, 1000)) ||
        (run.mirrors != -1 && !command_check_range("--mirrors", run.mirrors, 1, 2000)) ||
        (run.keepers != -1 && !command_check_range("--keepers", run.keepers, 0, 100)))
        return EXIT_USAGE;
    run.has_outage = has_outage;
    throng_error error;
    json_auto_t *runs = json_array();
    if ((report_path &&
         (!report_check_path(report_path, &error) || !run_smaller(&run, runs, &error))) ||
        json_array_append_new(runs, bench_scale(&run, &error)) ||
        (report_path && !bench_scale_report(runs, report_path, &error)))
        return command_fail(&error);
    json_t *result = json_deep_copy(json_array_get(runs, json_array_size(runs) - 1));
    if (report_path && as_json)
        json_object_set(result, "runs", runs);
    output_result(result, as_json);
    return EXIT_SUCCESS;
}
