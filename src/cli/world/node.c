#include "cli/commands.h"
#include "cli/world/hosting.h"
#include "server/release/check.h"

#include <unistd.h>

/* `throng node FOLDER --check SETTINGS`, which check.h runs. */
static int check_game(int argc, char **argv)
{
    const game_request request = {.folder = argv[1],
                                  .settings = argv[3],
                                  .origin = argc > 5 ? argv[4] : NULL,
                                  .root = argc > 5 ? argv[5] : NULL};
    throng_error error;
    return check_module_here(&request, &error) ? EXIT_SUCCESS : command_fail(&error);
}

int node_command(int argc, char **argv)
{
    if (argc > 3 && strcmp(argv[2], "--check") == 0)
        return check_game(argc, argv);
    g_autofree char *log = NULL;
    g_autofree char *data = NULL;
    g_autofree char *key = NULL;
    int tag = 0;
    const GOptionEntry flags[] = {
        TAG_FLAG(tag),
        {"data", 0, 0, G_OPTION_ARG_FILENAME, &data,
         "Where it keeps releases, and a tick that crashes (" DEFAULT_DATA ")", "DIR"},
        {"log", 0, 0, G_OPTION_ARG_STRING, &log, "The world's Redis (or set THRONG_LOG)", "URL"},
        {"release-key", 0, 0, G_OPTION_ARG_STRING, &key,
         "From 'throng admin status', unless --data is the director's (or set " RELEASE_KEY_VARIABLE
         ")",
         "KEY"},
        {0},
    };
    const command_usage usage = {
        .path = "throng node",
        .summary =
            "Runs whichever shards the director gives it. It fetches the game from there too.",
        .example = "throng node --log redis://127.0.0.1:6379"};
    if (!command_parse(&usage, flags, &argc, &argv))
        return EXIT_USAGE;
    serving_prepare();
    host_options options = {.node = true, .tag = tag, .data_folder = data ? data : DEFAULT_DATA};
    throng_error error;
    const char *inherited = getenv("THRONG_LOG");
    if (!log && inherited && g_str_has_prefix(inherited, LOCAL_LOG_SCHEME))
        g_strlcpy(options.local_log, inherited + strlen(LOCAL_LOG_SCHEME),
                  sizeof options.local_log);
    else if (!hosting_find_log(log, &options.redis, &error))
        return command_fail(&error);
    if (!keys_find_release_key(key, options.data_folder, &options.keys, &error))
        return command_fail(&error);
    /* Its parent takes nothing from standard output, and what game code prints must show. */
    if (*options.local_log && dup2(STDERR_FILENO, STDOUT_FILENO) >= 0)
        setvbuf(stdout, NULL, _IOLBF, 0);
    return hosting_run(&options);
}
