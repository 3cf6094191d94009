#include "base/clock.h"
#include "cli/commands.h"
#include "cli/world/link_flags.h"
#include "cli/world/local_world.h"
#include "host/bots.h"

typedef struct run_flags {
    char *http, *udp, *log;
    int bots, nodes, mirrors;
    double seconds;
    world_flags world;
    link_flags link;
} run_flags;

static void announce(const local_world *world, const run_flags *flags)
{
    g_print("%s\n", world->url);
    const loaded_game *game = world->options.game;
    g_printerr("throng: %s is running with %d bots; %s, and press Ctrl-C to stop\n", game->name,
               flags->bots,
               game->page_folder ? "open the address above to play"
                                 : "clients join at the address above");
}

static bool serve(local_world *world, const run_flags *flags, throng_error *error)
{
    while (!local_world_is_ready(world)) {
        if (serving_is_interrupted(20) || !local_world_tend(world))
            return true;
    }
    throng_bots *swarm = NULL;
    const bots_options bots = {world->url, flags->bots, flags->world.seed,
                               world->options.game->bots_path};
    if (flags->bots && !(swarm = bots_start(&bots, error)))
        return false;
    announce(world, flags);
    double end_us =
        flags->seconds > 0 ? (double)clock_monotonic_us() + flags->seconds * 1e6 : INFINITY;
    for (double left_ms = 1; left_ms > 0 && local_world_tend(world);) {
        left_ms = (end_us - (double)clock_monotonic_us()) / 1000;
        if (serving_is_interrupted((int)CLAMP(left_ms, 0, 200)))
            break;
    }
    if (swarm)
        bots_finish(swarm, NULL);
    return true;
}

static int run(const char *folder, run_flags *flags, local_world *world)
{
    if (!command_check_range("--bots", flags->bots, 0, 100000) ||
        !command_check_range("--nodes", flags->nodes, 1, 256) ||
        !command_check_range("--mirrors", flags->mirrors, 1, 256) ||
        !command_check_range("--for", flags->seconds, 0, 1e9))
        return EXIT_USAGE;
    serving_prepare();
    if (flags->world.shards == INT_MIN)
        flags->world.shards = flags->nodes;
    *world = (local_world){.flags = &flags->world,
                           .redis_url = flags->log,
                           .nodes = flags->nodes,
                           .mirrors = flags->mirrors};
    host_options *options = &world->options;
    if (!link_flags_read(&flags->link, &options->simulated))
        return EXIT_USAGE;
    throng_error error;
    if (!serving_parse_address("--http", flags->http, DEFAULT_HTTP, &options->http, &error) ||
        !serving_parse_address("--udp", flags->udp, DEFAULT_UDP, &options->udp, &error) ||
        (flags->log && !serving_find_log(flags->log, &options->redis, &error)) ||
        !serving_load_world(folder, &flags->world, options, &error))
        return command_fail(&error);
    bool served = local_world_start(world, &error) && serve(world, flags, &error);
    return local_world_stop(world, &error) && served ? EXIT_SUCCESS : command_fail(&error);
}

int run_command(int argc, char **argv)
{
    run_flags given = {.nodes = 1, .mirrors = 1, .world = {.shards = INT_MIN, .seed = 1}};
    const GOptionEntry flags[] = {
        {"http", 0, 0, G_OPTION_ARG_STRING, &given.http,
         "For the page, joins and browsers (" DEFAULT_HTTP ")", "ADDR:PORT"},
        {"udp", 0, 0, G_OPTION_ARG_STRING, &given.udp, "For other clients (" DEFAULT_UDP ")",
         "ADDR:PORT"},
        {"bots", 0, 0, G_OPTION_ARG_INT, &given.bots, "Add N bots", "N"},
        {"for", 0, 0, G_OPTION_ARG_DOUBLE, &given.seconds, "Stop after this long", "SECONDS"},
        {"mirrors", 0, 0, G_OPTION_ARG_INT, &given.mirrors, "Serve players from N mirrors (1)",
         "N"},
        {"nodes", 0, 0, G_OPTION_ARG_INT, &given.nodes,
         "Run shards on N nodes (1), with as many zones unless --shards says", "N"},
        {"log", 0, 0, G_OPTION_ARG_STRING, &given.log,
         "Use this Redis, and processes in place of threads", "URL"},
        LINK_FLAGS(given.link),
        WORLD_FLAGS(given.world),
        {0},
    };
    const command_usage usage = {
        "throng run",
        "[WORLD]",
        "Serves a world on this machine. WORLD is a game's folder, and by default the example.",
        "throng run --bots 300 --shards 4",
        0,
        1};
    local_world world = {0};
    int status =
        command_parse(&usage, flags, &argc, &argv) ? run(argv[1], &given, &world) : EXIT_USAGE;
    serving_release_world(&given.world, &world.options);
    g_free(given.http);
    g_free(given.udp);
    g_free(given.log);
    return status;
}
