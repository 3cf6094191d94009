#include "base/clock.h"
#include "cli/output.h"
#include "quake/cli/local_match.h"
#include "quake/protocol/protocol.h"

#include <poll.h>

#define DEFAULT_MAP "oa_dm1"
#define DEFAULT_SERVER "/usr/games/openarena-server"
#define DEFAULT_GAME "/usr/lib/openarena-server/baseoa/qagamex86_64.so"

enum { TEND_MS = 25, MOST_MIRRORS = 256 };

/* Passes on the whole lines that have been typed. False once there will be no more. */
static bool read_console(q3_local_match *match, GString *line)
{
    char typed[Q3_TEXT_BYTES];
    if (poll(&(struct pollfd){STDIN_FILENO, POLLIN}, 1, 0) != 1)
        return true;
    ssize_t size = read(STDIN_FILENO, typed, sizeof typed);
    for (ssize_t index = 0; index < size; index++) {
        if (typed[index] != '\n') {
            g_string_append_len(line, &typed[index], line->len < Q3_TEXT_BYTES);
            continue;
        }
        if (line->len < Q3_TEXT_BYTES)
            q3_local_console(match, line->str);
        else
            g_printerr("throng: a console command is at most %d bytes\n", Q3_TEXT_BYTES - 1);
        g_string_truncate(line, 0);
    }
    return size > 0;
}

static bool serve(q3_local_match *match, double seconds, bool as_json, throng_error *error)
{
    q3_local_state state = Q3_LOCAL_STARTING;
    while (state == Q3_LOCAL_STARTING && !serving_is_interrupted(TEND_MS))
        state = q3_local_tend(match, error);
    if (state != Q3_LOCAL_RUNNING)
        return state != Q3_LOCAL_FAILED;
    output_result(q3_local_describe(match), as_json);
    fflush(stdout);
    g_printerr("throng: the match is running. In OpenArena, /connect to a mirror's address. Type "
               "console commands here, and press Ctrl-C to stop\n");
    /* In the background of a shell, reading then fails and does not stop the process. */
    signal(SIGTTIN, SIG_IGN);
    g_autoptr(GString) line = g_string_new(NULL);
    double end_us = seconds > 0 ? (double)clock_monotonic_us() + seconds * 1e6 : INFINITY;
    for (bool reading = true; state == Q3_LOCAL_RUNNING && (double)clock_monotonic_us() < end_us &&
                              !serving_is_interrupted(TEND_MS);) {
        if (reading && q3_local_is_listening(match))
            reading = read_console(match, line);
        state = q3_local_tend(match, error);
    }
    return state != Q3_LOCAL_FAILED;
}

static int run(q3_local_options *options, const char *udp, double seconds, bool as_json)
{
    throng_error error;
    if (!serving_parse_address("--udp", udp, Q3_DEFAULT_UDP, &options->udp, &error))
        return command_fail(&error);
    int ports_left = UINT16_MAX + 1 - options->udp.port;
    if (!command_check_range("--mirrors", options->mirrors, 0, MIN(MOST_MIRRORS, ports_left)) ||
        !command_check_range("--for", seconds, 0, 1e9) || !q3_check_mirror_flags(&options->mirror))
        return EXIT_USAGE;
    q3_game_flags *game = &options->game;
    game->map = game->map ? game->map : g_strdup(DEFAULT_MAP);
    game->server = game->server ? game->server : g_strdup(DEFAULT_SERVER);
    game->game = game->game ? game->game : g_strdup(DEFAULT_GAME);
    serving_prepare();
    q3_local_match *match = q3_local_start(options, &error);
    bool served = match && serve(match, seconds, as_json, &error);
    if (match)
        q3_local_stop(match);
    return served ? EXIT_SUCCESS : command_fail(&error);
}

int quake_run_command(int argc, char **argv)
{
    q3_local_options given = {.mirror.most_viewers = Q3_DEFAULT_VIEWERS, .mirrors = 1};
    q3_game_flags *game = &given.game;
    g_autofree char *udp = NULL;
    double seconds = 0;
    gboolean as_json = FALSE;
    const GOptionEntry flags[] = {
        {"map", 0, 0, G_OPTION_ARG_STRING, &game->map, "The first map (" DEFAULT_MAP ")", "NAME"},
        {"mirrors", 0, 0, G_OPTION_ARG_INT, &given.mirrors, "Start N mirrors (1)", "N"},
        {"udp", 0, 0, G_OPTION_ARG_STRING, &udp,
         "For the first mirror (" Q3_DEFAULT_UDP "); the rest take the next ports", "ADDR:PORT"},
        {"set", 0, 0, G_OPTION_ARG_STRING_ARRAY, &game->settings,
         "A setting of the game server, such as fraglimit=30", "KEY=VALUE"},
        {"command", 0, 0, G_OPTION_ARG_STRING_ARRAY, &game->commands,
         "A console command to run once the map is loaded", "TEXT"},
        {"files", 0, 0, G_OPTION_ARG_FILENAME, &game->files, "A folder of more .pk3 and .cfg files",
         "DIR"},
        {"log", 0, 0, G_OPTION_ARG_STRING, &given.log, "Use this Redis, and start none", "URL"},
        Q3_MIRROR_FLAGS(given.mirror),
        {"server", 0, 0, G_OPTION_ARG_FILENAME, &game->server, "The dedicated server (Debian's)",
         "PROGRAM"},
        {"game", 0, 0, G_OPTION_ARG_FILENAME, &game->game, "The native game module (Debian's)",
         "FILE"},
        {"for", 0, 0, G_OPTION_ARG_DOUBLE, &seconds, "Stop after this long", "SECONDS"},
        {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print the addresses as JSON"},
        {0},
    };
    const command_usage usage = {
        "throng quake run", NULL,
        "Serves an OpenArena match through mirrors. Standard input is the game's console.",
        "throng quake run --map oa_dm1 --mirrors 2 --command 'addbot sarge 3'"};
    int status = command_parse(&usage, flags, &argc, &argv) ? run(&given, udp, seconds, as_json)
                                                            : EXIT_USAGE;
    g_free(game->map);
    g_free(game->server);
    g_free(game->game);
    g_free(game->files);
    g_strfreev(game->settings);
    g_strfreev(game->commands);
    g_free(given.log);
    return status;
}
