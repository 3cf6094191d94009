#include "cli/bench/bench.h"

#include "bench/cluster.h"
#include "cli/output.h"

int bench_cluster_command(int argc, char **argv)
{
    int players = 1000;
    gboolean only_deploys = FALSE;
    gboolean as_json = FALSE;
    const GOptionEntry flags[] = {
        {"players", 0, 0, G_OPTION_ARG_INT, &players,
         "For each zone, and in all for deploys (1000)", "N"},
        {"deploys", 0, 0, G_OPTION_ARG_NONE, &only_deploys, "Measure only those"},
        JSON_FLAG(as_json),
        {0},
    };
    const command_usage usage = {
        .path = "throng bench cluster",
        .summary = "Measures the busiest shard as zones or replicas are added, and how long "
                   "hand-offs, live changes, deploys and a node's death hold up players' inputs.",
        .example = "throng bench cluster --players 2000"};
    if (!command_parse(&usage, flags, &argc, &argv) ||
        !command_check_range("--players", players, 10, 20000))
        return EXIT_USAGE;
    throng_error error;
    json_auto_t *result = only_deploys ? json_object() : bench_cluster(players, &error);
    if (!result || json_object_update_new(result, bench_deploys(players, &error)) != 0)
        return command_fail(&error);
    output_result(json_incref(result), as_json);
    return EXIT_SUCCESS;
}
