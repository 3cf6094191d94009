#include "server/release/check.h"

#include "base/error.h"
#include "platform/launch/local.h"

#include <sys/wait.h>

/* Begins a line, which goes on with 0 or 1 and a path. The game may print lines too. */
#define LOCATED "throng located "

bool check_module_here(const game_request *request, throng_error *error)
{
    loaded_game *game = game_open(request, error);
    if (!game)
        return false;
    GHashTableIter each;
    g_hash_table_iter_init(&each, game->located);
    for (void *path, *is_absolute; g_hash_table_iter_next(&each, &path, &is_absolute);) {
        g_autofree char *escaped = g_strescape(path, NULL);
        g_print("\n" LOCATED "%d%s\n", GPOINTER_TO_INT(is_absolute), escaped);
    }
    game_free(game);
    return true;
}

static void take_located(const char *output, GHashTable *located)
{
    g_auto(GStrv) lines = g_strsplit(output, "\n", 0);
    for (char **line = lines; located && *line; line++) {
        const char *rest = g_str_has_prefix(*line, LOCATED) ? *line + strlen(LOCATED) : "";
        if (*rest)
            g_hash_table_insert(located, g_strcompress(rest + 1), GINT_TO_POINTER(*rest == '1'));
    }
}

bool check_module(const game_request *request, GHashTable *located, throng_error *error)
{
    g_autofree char *output = NULL;
    g_autofree char *complaint = NULL;
    /* Not by its name, under which there may by now be another version. */
    const char *const words[] = {"/proc/self/exe",
                                 "node",
                                 request->folder,
                                 "--check",
                                 request->settings ? request->settings : "",
                                 request->origin,
                                 request->root,
                                 NULL};
    local_command node = {.words = words, .output = &output, .complaint = &complaint};
    if (!local_run(&node, error))
        return false;
    if (!node.wait_status) {
        take_located(output, located);
        return true;
    }
    const char *own = g_strrstr(g_strchomp(complaint), "throng: ");
    if (WIFEXITED(node.wait_status) && own)
        return error_set(error, THRONG_INVALID, "%s", own + strlen("throng: "));
    return error_set(error, THRONG_INVALID,
                     "the game's module crashes as it loads; to see where: gdb -ex run --args "
                     "throng node %s --check ''",
                     request->folder);
}

loaded_game *game_load_checked(const char *folder, const char *settings, throng_error *error)
{
    loaded_game *game = game_load_files(folder, settings, error);
    if (game && !check_module(&(game_request){game->folder, settings}, game->located, error))
        g_clear_pointer(&game, game_free);
    return game;
}
