#include "cli/commands.h"
#include "cli/world/front.h"
#include "cli/world/hosting.h"

int director_command(int argc, char **argv)
{
    g_autofree char *log = NULL;
    g_autofree char *http = NULL;
    world_flags world = {.shards = 1, .seed = 1, .may_stand_by = true};
    front_flags front = {0};
    const GOptionEntry flags[] = {
        {"log", 0, 0, G_OPTION_ARG_STRING, &log, "The world's Redis (or set THRONG_LOG)", "URL"},
        {"http", 0, 0, G_OPTION_ARG_STRING, &http, "For joins and admin (" DEFAULT_HTTP ")",
         "ADDR:PORT"},
        FRONT_FLAGS(front),
        WORLD_FLAGS(world),
        {0},
    };
    const command_usage usage = {
        "throng director",
        "[WORLD]",
        "Starts a world in the log, or picks up the one that is there, and assigns its shards to "
        "nodes. A second director stands by.",
        "throng director my-game --log redis://127.0.0.1:6379 --shards 4",
        0,
        1};
    host_options options = {0};
    throng_error error;
    int status = EXIT_USAGE;
    if (command_parse(&usage, flags, &argc, &argv)) {
        serving_prepare();
        bool ok = serving_parse_address("--http", http, DEFAULT_HTTP, &options.http, &error) &&
                  front_flags_read(&front, &options, &error) &&
                  hosting_find_log(log, &options.redis, &error) &&
                  hosting_load_world(argv[1], &world, &options, &error);
        status = ok ? hosting_run(&options) : command_fail(&error);
    }
    hosting_release_world(&world, &options);
    front_flags_release(&front);
    return status;
}
