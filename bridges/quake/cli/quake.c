#include "quake/cli/quake.h"

#include "cli/commands.h"

int quake_command(int argc, char **argv)
{
    static const command commands[] = {
        {"run", "Serve a match: Redis, the game server and its mirrors", quake_run_command},
        {"mirror", "Serve a running match to more clients", quake_mirror_command},
        {"bots", "Load a mirror or a stock server with clients", quake_bots_command},
        {0},
    };
    return command_dispatch("throng quake", commands, argc, argv);
}
