#include "cli/bench/bench.h"

#include "base/report.h"
#include "bench/steering.h"
#include "cli/output.h"

int bench_steering_command(int argc, char **argv)
{
    g_autofree char *trace = NULL;
    g_autofree char *from = NULL;
    g_autofree char *latencies = NULL;
    g_autofree char *report_path = NULL;
    g_autofree char *settings = NULL;
    g_autofree char *runs = NULL;
    double days = 7;
    double step_s = 10;
    gint64 seed = 1;
    gboolean as_json = FALSE;
    const GOptionEntry flags[] = {
        {"trace", 0, 0, G_OPTION_ARG_FILENAME, &trace, "Player counts over time", "FILE"},
        {"start", 0, 0, G_OPTION_ARG_STRING, &from,
         "The first day (so that it ends with the trace). Steering is seeded with what came before",
         "DATE"},
        {"days", 0, 0, G_OPTION_ARG_DOUBLE, &days, "How many (7)", "N"},
        {"latencies", 0, 0, G_OPTION_ARG_FILENAME, &latencies,
         "A square table of round trips in ms (../world/planetlab-rtt.tsv from the trace, or else "
         "made up)",
         "FILE"},
        {"step", 0, 0, G_OPTION_ARG_DOUBLE, &step_s, "Between decisions (10s)", "TIME"},
        {"steering", 0, 0, G_OPTION_ARG_STRING, &settings,
         "Keys of `steering`, as in 'confidence: 0.9, spare_nodes: 1'", "YAML"},
        {"runs", 0, 0, G_OPTION_ARG_STRING, &runs,
         "forecast alone, with its baselines, or all, with the scenarios (all)", "WHICH"},
        {"seed", 0, 0, G_OPTION_ARG_INT64, &seed, "Seed of the hot spots and the noise (1)", "S"},
        REPORT_FLAG(report_path),
        JSON_FLAG(as_json),
        {0},
    };
    const command_usage usage = {
        .path = "throng bench steering",
        .summary = "Runs the real director against a modelled crowd that follows a trace, beside "
                   "quick, reactive and static steering.",
        .example = "throng bench steering --trace players.csv --days 7 --report steering.html"};
    if (!command_parse(&usage, flags, &argc, &argv) ||
        !command_check_range("--days", days, 0.001, 366) ||
        !command_check_range("--step", step_s, 1, 10))
        return EXIT_USAGE;
    const char *const depths[] = {"forecast", "baselines", "all", NULL};
    int depth = runs ? command_choose("--runs", runs, depths) : DEPTH_ALL;
    if (depth < 0)
        return EXIT_USAGE;
    if (!trace)
        return command_reject("--trace is missing; give a CSV of times and player counts");
    steering_bench bench = {.trace = trace,
                            .first_day = from,
                            .latencies = latencies,
                            .report_path = report_path,
                            .settings = settings,
                            .depth = depth,
                            .days = days,
                            .step_s = step_s,
                            .seed = seed};
    throng_error error;
    if (report_path && !report_check_path(report_path, &error))
        return command_fail(&error);
    json_t *result = bench_steering(&bench, &error);
    if (!result)
        return command_fail(&error);
    output_result(result, as_json);
    return EXIT_SUCCESS;
}
