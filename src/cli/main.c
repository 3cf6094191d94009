#include "cli/command.h"
#include "cli/commands.h"

#include <locale.h>
#include <stdio.h>
#include <string.h>

static const command commands[] = {
    /* Worlds */
    {"new", "Write a small game to start from", new_command},
    {"run", "Serve a world on this machine", run_command},
    {"bots", "Play a world with many clients, and measure it", bots_command},
    {"replay", "Watch a recording, or print it", replay_command},
    {"rerun", "Run a tick that crashed again", rerun_command},
    {"director", "Keep a cluster's layout", director_command},
    {"node", "Run shards of a cluster", node_command},
    {"keeper", "Save a share of a large world", keeper_command},
    {"mirror", "Serve a cluster's players", mirror_command},
    {"admin", "Inspect or change a running world", admin_command},
    {"schema", "Generate C and TypeScript from a schema", schema_command},
    {"map", "Check a map, or find a way across it", map_command},
    {"test", "Build and run a game's tests", test_command},
    {"simulate", "Play a game, or check Throng itself, under simulated faults", simulate_command},
    {"bench", "Measure Throng itself on this machine", bench_command},

    /* Content and overlay */
    {"puzzle", "Solve, grade, count and generate puzzles", puzzle_command},
    {"quest", "Check and simulate zones of adaptive quests", quest_command},
    {"forecast", "Forecast the crowd, and plan its servers", forecast_command},
    {"overlay", "Run or simulate a world without servers", overlay_command},
#ifdef THRONG_QUAKE
    {"quake", "Serve Quake III to stock clients through the log", quake_command},
#endif
    {0},
};

int main(int argc, char **argv)
{
    /* Text is UTF-8 and numbers have a decimal point, whatever the user's locale. */
    setlocale(LC_CTYPE, "C.UTF-8");
    if (argc == 2 && strcmp(argv[1], "--version") == 0) {
        puts("throng " THRONG_VERSION);
        return EXIT_SUCCESS;
    }
    return command_dispatch("throng", commands, argc, argv);
}
