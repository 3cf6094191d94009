#include "cli/overlay/overlay.h"

#include "cli/command.h"
#include "cli/commands.h"

int overlay_command(int argc, char **argv)
{
    static const command commands[] = {
        {"peer", "Walk and chat in a world without servers", overlay_peer_command},
        {"simulate", "Measure routing among thousands of simulated peers",
         overlay_simulate_command},
        {0},
    };
    return command_dispatch("throng overlay", commands, argc, argv);
}
