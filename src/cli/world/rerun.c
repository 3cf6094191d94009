/* A crash file may come from anyone, so it never decides what code is built or loaded. */
#include "base/error.h"
#include "cli/commands.h"
#include "cli/world/hosting.h"
#include "cluster/record/crash.h"
#include "server/local/game_build.h"
#include "server/node_host.h"

static bool is_same_folder(const char *first, const char *second)
{
    g_autofree char *first_real = realpath(first, NULL);
    g_autofree char *second_real = realpath(second, NULL);
    return first_real && g_strcmp0(first_real, second_real) == 0;
}

/* The file's own folder counts only if it is the current one, or a game that comes with Throng. */
static char *choose_folder(const crash_file *file, const char *given, throng_error *error)
{
    if (given)
        return game_find_folder(given);
    if (is_same_folder(file->folder, "."))
        return g_get_current_dir();
    g_autofree char *name = g_path_get_basename(file->folder);
    g_autofree char *bundled = game_bundled_folder(name);
    if (bundled && is_same_folder(file->folder, bundled))
        return g_steal_pointer(&bundled);
    g_autofree char *named = g_strescape(file->folder, NULL);
    error_set(error, THRONG_INVALID,
              "name the game to build and run, as in: throng rerun FILE WORLD; this file is of %s",
              named);
    return NULL;
}

/* The file has its world's --set flags too. They are read here without loading any module. */
static bool check_settings(const crash_file *file, const char *folder, throng_error *error)
{
    loaded_game *game = game_load_files(folder, file->plan.settings, error);
    if (!game)
        return false;
    bool is_named_after_game = !yaml_find(game->file, "module");
    bool picks_module = yaml_find(game->overrides, "module") ||
                        (is_named_after_game && yaml_find(game->overrides, "name"));
    game_free(game);
    return !picks_module ||
           error_set(error, THRONG_INVALID,
                     "that world's --set flags chose its module, which a crash file may not; "
                     "give all of them again here");
}

/* `settings` take the place of the file's, unless NULL. */
static bool rerun(const crash_file *file, const char *world, const char *settings,
                  throng_error *error)
{
    g_autofree char *folder = choose_folder(file, world, error);
    if (!folder || (!settings && !check_settings(file, folder, error)) ||
        !game_build(folder, error))
        return false;
    loaded_game *game = game_load(folder, settings ? settings : file->plan.settings, error);
    bool ran =
        game && crash_run(file, game, &(shard_hooks){.log = node_host_print_game_line}, error);
    game_free(game);
    return ran;
}

int rerun_command(int argc, char **argv)
{
    const command_usage usage = {
        .path = "throng rerun",
        .arguments = "FILE [WORLD]",
        .summary = "Runs again the tick in which game code crashed or hung, for a debugger, or to "
                   "try a fix. WORLD may be left out in the game's own folder.",
        .example = "gdb -ex run --args throng rerun throng-data/shard-2.crash my-game",
        .min_arguments = 1,
        .max_arguments = 2,
    };
    g_auto(GStrv) overrides = NULL;
    const GOptionEntry flags[] = {
        {"set", 0, 0, G_OPTION_ARG_STRING_ARRAY, &overrides,
         "In place of all those that the world ran with", "KEY=VALUE"},
        {0},
    };
    if (!command_parse(&usage, flags, &argc, &argv))
        return EXIT_USAGE;
    g_autofree char *settings = overrides ? g_strjoinv("\n", overrides) : NULL;
    throng_error error;
    crash_file file;
    bool ran = crash_read(&file, argv[1], &error) &&
               rerun(&file, argc > 2 ? argv[2] : NULL, settings, &error);
    crash_release(&file);
    if (!ran)
        return command_fail(&error);
    g_print("The tick ran to its end.\n");
    return EXIT_SUCCESS;
}
