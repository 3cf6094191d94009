#include "base/clock.h"
#include "cli/commands.h"
#include "cli/world/front.h"
#include "cli/world/hosting.h"
#include "cli/world/link_flags.h"
#include "server/bots/bots.h"
#include "server/local/live_recorder.h"
#include "server/local/watch.h"

#include <unistd.h>

enum { LOOK_MS = 20 };

typedef struct run_flags {
    char *http, *udp, *log, *record;
    int bots, nodes, mirrors;
    double seconds;
    gboolean watch;
    world_flags world;
    front_flags front;
    link_flags link;
    game_watch *edits;
} run_flags;

static void announce(const local_world *world, const run_flags *flags)
{
    g_print("%s\n", world->url);
    const loaded_game *game = world->options.game;
    g_printerr("throng: %s is running with %d bots; %s, and press Ctrl-C to stop\n", game->name,
               flags->bots,
               game->page_folder ? "open the address above to play"
                                 : "clients join at the address above");
    /* The key goes only to a person, and not into a log. */
    g_autofree char *key = g_uri_escape_string(world->options.keys.admin, NULL, FALSE);
    g_printerr("throng: its console is at %sconsole%s%s\n", world->url,
               isatty(STDERR_FILENO) ? "#key=" : "", isatty(STDERR_FILENO) ? key : "");
}

static void keep_running(local_world *world, const run_flags *flags, live_recorder *recording)
{
    double end_us =
        flags->seconds > 0 ? (double)clock_monotonic_us() + flags->seconds * 1e6 : INFINITY;
    for (double left_ms = 1; left_ms > 0 && local_world_tend(world);) {
        if (flags->edits)
            watch_update(flags->edits, world, flags->world.game);
        live_recorder_update(recording);
        left_ms = (end_us - (double)clock_monotonic_us()) / 1000;
        if (serving_is_interrupted((int)CLAMP(left_ms, 0, LOOK_MS)))
            break;
    }
    live_recorder_update(recording);
}

static bool serve(local_world *world, run_flags *flags, live_recorder *recording,
                  throng_error *error)
{
    if (flags->record && !live_recorder_begin(recording, flags->record, &world->options, error))
        return false;
    while (!local_world_is_ready(world)) {
        live_recorder_update(recording);
        if (serving_is_interrupted(20) || !local_world_tend(world))
            return true;
    }
    const bots_options bots = {.url = world->url,
                               .count = flags->bots,
                               .seed = flags->world.seed,
                               .module = world->options.game->bots_path};
    throng_bots *swarm = flags->bots ? bots_start(&bots, error) : NULL;
    if (flags->bots && !swarm)
        return false;
    announce(world, flags);
    keep_running(world, flags, recording);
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
    *world = (local_world){.nodes = flags->nodes, .mirrors = flags->mirrors};
    host_options *options = &world->options;
    g_autofree char *watched = flags->watch ? hosting_find_folder(folder) : NULL;
    flags->edits = watched ? watch_open(watched) : NULL;
    if (!link_flags_read(&flags->link, &options->simulated))
        return EXIT_USAGE;
    throng_error error;
    if (!serving_parse_address("--http", flags->http, DEFAULT_HTTP, &options->http, &error) ||
        !serving_parse_address("--udp", flags->udp, DEFAULT_UDP, &options->udp, &error) ||
        !front_flags_read(&flags->front, options, &error) ||
        (flags->log && !hosting_find_log(flags->log, &options->redis, &error)) ||
        !hosting_load_world(folder, &flags->world, options, &error))
        return command_fail(&error);
    live_recorder recording = {0};
    bool served = local_world_start(world, &error) && serve(world, flags, &recording, &error);
    live_recorder_end(&recording);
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
         "Use this Redis, and a process for each role", "URL"},
        LINK_FLAGS(given.link),
        {"watch", 0, 0, G_OPTION_ARG_NONE, &given.watch,
         "Build the game when its files change, and deploy it"},
        {"record", 0, 0, G_OPTION_ARG_FILENAME, &given.record,
         "Keep all that happens, for 'throng replay'", "FILE"},
        WORLD_FLAGS(given.world),
        FRONT_FLAGS(given.front),
        {0},
    };
    const command_usage usage = {"throng run",
                                 "[WORLD]",
                                 "Serves a world on this machine. WORLD is a game's folder, which "
                                 "is built if it needs to be; by default it is the example.",
                                 "throng run --bots 300 --shards 4",
                                 0,
                                 1};
    local_world world = {0};
    int status =
        command_parse(&usage, flags, &argc, &argv) ? run(argv[1], &given, &world) : EXIT_USAGE;
    watch_close(given.edits);
    hosting_release_world(&given.world, &world.options);
    g_free(given.http);
    g_free(given.udp);
    g_free(given.log);
    g_free(given.record);
    front_flags_release(&given.front);
    return status;
}
