/* Finding a game's folder, and the games that come with Throng. */
#include "model/game/game.h"

char *game_program_folder(void)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    return g_path_get_dirname(program ? program : ".");
}

char *game_bundled_folder(const char *name)
{
    if (!g_ascii_isalpha(*name) || strchr(name, '/'))
        return NULL;
    /* In a build folder, and once installed. */
    const char *const places[] = {"worlds", "../lib/throng/worlds"};
    g_autofree char *home = game_program_folder();
    for (size_t index = 0; index < COUNT_OF(places); index++) {
        g_autofree char *world = g_build_filename(home, places[index], name, NULL);
        if (g_file_test(world, G_FILE_TEST_IS_DIR))
            return g_steal_pointer(&world);
    }
    return NULL;
}

char *game_find_folder(const char *given)
{
    g_autofree char *file = g_build_filename(given, "world.yaml", NULL);
    if (strcmp(given, "world.yaml") == 0 || g_str_has_suffix(given, "/world.yaml"))
        return g_path_get_dirname(given);
    char *bundled = g_file_test(file, G_FILE_TEST_EXISTS) ? NULL : game_bundled_folder(given);
    return bundled ? bundled : g_strdup(given);
}
