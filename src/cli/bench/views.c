#include "cli/bench/bench.h"

#include "bench/views.h"
#include "cli/output.h"

int bench_views_command(int argc, char **argv)
{
    views_run run = {.clients = 4000, .ticks = 100, .side = 1000, .seed = 1};
    gboolean as_json = FALSE;
    const GOptionEntry flags[] = {
        {"clients", 0, 0, G_OPTION_ARG_INT, &run.clients, "Players (4000)", "N"},
        {"side", 0, 0, G_OPTION_ARG_DOUBLE, &run.side, "Of the square world (1000)", "METRES"},
        {"jitter", 0, 0, G_OPTION_ARG_NONE, &run.jitter,
         "Everyone turns and changes speed every tick"},
        {"bandwidth", 0, 0, G_OPTION_ARG_INT, &run.bandwidth,
         "Bytes a second for each player (no limit)", "BYTES"},
        {"teams", 0, 0, G_OPTION_ARG_INT, &run.teams,
         "Hide a third of each of N teams from the others", "N"},
        {"ticks", 0, 0, G_OPTION_ARG_INT, &run.ticks, "How many to measure (100)", "N"},
        {"seed", 0, 0, G_OPTION_ARG_INT64, &run.seed, "Seed of the walks and losses (1)", "S"},
        JSON_FLAG(as_json),
        {0},
    };
    const command_usage usage = {
        .path = "throng bench views",
        .summary = "Times a real mirror as it applies frames, works out views, encodes snapshots "
                   "and takes acknowledgements. Real clients decode them.",
        .example = "throng bench views --clients 5000 --side 60 --jitter --bandwidth 64000"};
    if (!command_parse(&usage, flags, &argc, &argv) ||
        !command_check_range("--clients", run.clients, 1, 100000) ||
        !command_check_range("--side", run.side, 1, 1e5) ||
        (run.bandwidth && !command_check_range("--bandwidth", run.bandwidth, 7500, 1e9)) ||
        !command_check_range("--teams", run.teams, 0, 100) ||
        !command_check_range("--ticks", run.ticks, 1, 1e6))
        return EXIT_USAGE;
    throng_error error;
    json_t *result = bench_views(&run, &error);
    if (!result)
        return command_fail(&error);
    output_result(result, as_json);
    return EXIT_SUCCESS;
}
