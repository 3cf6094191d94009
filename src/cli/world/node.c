#include "cli/commands.h"
#include "cli/world/hosting.h"

#include <unistd.h>

static int check_game(const char *folder, const char *settings)
{
    throng_error error;
    loaded_game *game = game_load(folder ? folder : ".", settings, &error);
    int status = game ? EXIT_SUCCESS : command_fail(&error);
    game_free(game);
    return status;
}

int node_command(int argc, char **argv)
{
    g_autofree char *log = NULL;
    g_autofree char *data = NULL;
    g_autofree char *checked = NULL;
    int tag = 0;
    const GOptionEntry flags[] = {
        TAG_FLAG(tag),
        {"check", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_FILENAME, &checked,
         "Only load the game, with these lines of settings", "SETTINGS"},
        {"data", 0, 0, G_OPTION_ARG_FILENAME, &data,
         "Where a tick that crashes is kept (" DEFAULT_DATA ")", "DIR"},
        {"log", 0, 0, G_OPTION_ARG_STRING, &log, "The world's Redis (or set THRONG_LOG)", "URL"},
        {0},
    };
    const command_usage usage = {"throng node",
                                 "[WORLD]",
                                 "Runs whichever shards the director gives it. Give WORLD if the "
                                 "game's folder is not where the director has it.",
                                 "throng node --log redis://127.0.0.1:6379",
                                 0,
                                 1};
    if (!command_parse(&usage, flags, &argc, &argv))
        return EXIT_USAGE;
    g_autofree char *folder = argc > 1 ? game_find_folder(argv[1]) : NULL;
    if (checked)
        return check_game(folder, checked);
    serving_prepare();
    host_options options = {
        .node = true, .folder = folder, .tag = tag, .data_folder = data ? data : DEFAULT_DATA};
    throng_error error;
    const char *inherited = getenv("THRONG_LOG");
    if (!log && inherited && g_str_has_prefix(inherited, LOCAL_LOG_SCHEME))
        g_strlcpy(options.local_log, inherited + strlen(LOCAL_LOG_SCHEME),
                  sizeof options.local_log);
    else if (!hosting_find_log(log, &options.redis, &error))
        return command_fail(&error);
    /* Its parent takes nothing from standard output, and what game code prints must show. */
    if (*options.local_log && dup2(STDERR_FILENO, STDOUT_FILENO) >= 0)
        setvbuf(stdout, NULL, _IOLBF, 0);
    return hosting_run(&options);
}
