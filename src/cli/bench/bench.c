#include "cli/bench/bench.h"

#include "cli/commands.h"

int bench_command(int argc, char **argv)
{
    static const command commands[] = {
        {"views", "What a mirror spends on keeping many players up to date", bench_views_command},
        {"cluster", "How shards scale, and what failures and changes cost players",
         bench_cluster_command},
        {"scale", "What each role costs as one world grows", bench_scale_command},
        {"catalog", "How fast and how well the puzzle service deals", bench_catalog_command},
        {"steering", "How well the director keeps contracts, and on how many servers",
         bench_steering_command},
        {0},
    };
    return command_dispatch("throng bench", commands, argc, argv);
}
