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
    double days = 7;
    gint64 seed = 1;
    gboolean as_json = FALSE;
    const GOptionEntry flags[] = {
        {"trace", 0, 0, G_OPTION_ARG_FILENAME, &trace, "Player counts over time", "FILE"},
        {"start", 0, 0, G_OPTION_ARG_STRING, &from,
         "The first day (" USUAL_START " if the trace has it, or else its start)", "DATE"},
        {"days", 0, 0, G_OPTION_ARG_DOUBLE, &days, "How many (7)", "N"},
        {"latencies", 0, 0, G_OPTION_ARG_FILENAME, &latencies,
         "A square table of round trips in ms (../world/planetlab-rtt.tsv from the trace, or else "
         "made up)",
         "FILE"},
        {"seed", 0, 0, G_OPTION_ARG_INT64, &seed, "Seed of the hot spots and the noise (1)", "S"},
        REPORT_FLAG(report_path),
        JSON_FLAG(as_json),
        {0},
    };
    const command_usage usage = {
        .path = "throng bench steering",
        .summary = "Runs the real director against a modelled crowd that follows a trace, beside "
                   "reactive and static steering.",
        .example = "throng bench steering --trace players.csv --days 7 --report steering.html"};
    if (!command_parse(&usage, flags, &argc, &argv) ||
        !command_check_range("--days", days, 0.1, 366))
        return EXIT_USAGE;
    if (!trace)
        return command_reject("--trace is missing; give a CSV of times and player counts");
    steering_bench bench = {.trace = trace,
                            .first_day = from,
                            .latencies = latencies,
                            .report_path = report_path,
                            .days = days,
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
