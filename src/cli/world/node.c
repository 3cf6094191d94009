#include "cli/commands.h"
#include "cli/world/hosting.h"

int node_command(int argc, char **argv)
{
    g_autofree char *log = NULL;
    g_autofree char *data = NULL;
    int tag = 0;
    const GOptionEntry flags[] = {
        TAG_FLAG(tag),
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
    serving_prepare();
    g_autofree char *folder = argc > 1 ? game_find_folder(argv[1]) : NULL;
    host_options options = {
        .node = true, .folder = folder, .tag = tag, .data_folder = data ? data : DEFAULT_DATA};
    throng_error error;
    return hosting_find_log(log, &options.redis, &error) ? hosting_run(&options)
                                                         : command_fail(&error);
}
