#include "cli/commands.h"
#include "cli/world/hosting.h"
#include "cluster/record/crash.h"
#include "server/local/game_build.h"
#include "server/node_host.h"

static bool rerun(const char *path, const char *folder, throng_error *error)
{
    crash_file file;
    bool is_read = crash_read(&file, path, error);
    folder = folder ? folder : file.folder;
    loaded_game *game =
        is_read && game_build(folder, error) ? game_load(folder, file.plan.settings, error) : NULL;
    bool ran = game && crash_run(&file, game, &(shard_hooks){node_host_print_game_line}, error);
    game_free(game);
    crash_release(&file);
    return ran;
}

int rerun_command(int argc, char **argv)
{
    const command_usage usage = {
        "throng rerun",
        "FILE [WORLD]",
        "Runs again the tick in which game code crashed or hung, for a debugger, or to try a fix. "
        "Give WORLD if the game's folder has moved.",
        "gdb -ex run --args throng rerun throng-data/shard-2.crash",
        1,
        2};
    if (!command_parse(&usage, (GOptionEntry[]){{0}}, &argc, &argv))
        return EXIT_USAGE;
    g_autofree char *folder = argc > 2 ? game_find_folder(argv[2]) : NULL;
    throng_error error;
    if (!rerun(argv[1], folder, &error))
        return command_fail(&error);
    g_print("The tick ran to its end.\n");
    return EXIT_SUCCESS;
}
