#include "cli/world/watch.h"

#include "base/random.h"
#include "cluster/keeper/keeper.h"
#include "platform/net/web_client.h"
#include "server/game_build.h"

#include <sys/stat.h>
#include <unistd.h>

enum { MOST_DEPTH = 8, SETTLE_US = 30000 };

static uint64_t digest_file(const char *path, uint64_t *newest_us)
{
    struct stat about;
    if (stat(path, &about))
        return 0;
    uint64_t changed_us = about.st_mtim.tv_sec * 1000000 + about.st_mtim.tv_nsec / 1000;
    if (newest_us)
        *newest_us = MAX(*newest_us, changed_us);
    return random_mix(changed_us + about.st_size) + g_str_hash(path);
}

/* The page is left out, since it is read afresh for each request. */
static uint64_t digest_folder(watcher *watch, const char *folder, const loaded_game *game,
                              int depth)
{
    static const char *const skipped[] = {"build", "node_modules", DEFAULT_DATA, NULL};
    static const char *const endings[] = {".c",   ".h",    ".cc",  ".cpp", ".hpp", ".cmake",
                                          ".txt", ".yaml", ".csv", ".ts",  NULL};
    uint64_t digest = 0;
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (*name == '.' || g_strv_contains(skipped, name) ||
            g_strcmp0(path, game->page_folder) == 0)
            continue;
        if (strchr(name, '.') && g_strv_contains(endings, strrchr(name, '.')))
            digest += digest_file(path, &watch->newest_us);
        else if (depth < MOST_DEPTH)
            digest += digest_folder(watch, path, game, depth + 1);
    }
    return digest;
}

/* Saves first, since what the world holds now is what must be converted. */
static bool can_upgrade(const local_world *world, const loaded_game *game, throng_error *error)
{
    const host_options *options = &world->options;
    json_t *saved = web_ask(world->url, "v1/admin/save", options->keys.admin, json_object(), error);
    if (!saved)
        return false;
    json_decref(saved);
    store *kept = keeper_open_store(options->store_url, options->data_folder, error);
    bool ok = kept && keeper_recall(kept, game, NULL, NULL, error);
    store_close(kept);
    return ok;
}

static bool has_changed(watcher *watch, const loaded_game *game)
{
    watcher before = *watch;
    watch->sources = digest_folder(watch, game->folder, game, 0);
    watch->module = digest_file(game->module_path, NULL);
    /* The first look comes only once the world is up, and an edit may be quicker. */
    return before.sources ? before.sources != watch->sources || before.module != watch->module
                          : watch->newest_us > watch->began_us;
}

bool watch_update(watcher *watch, local_world *world)
{
    const loaded_game *running = world->node_game ? world->node_game : world->options.game;
    g_autofree char *rules = g_build_filename(running->folder, "world.yaml", NULL);
    watch->rules = watch->rules ? watch->rules : digest_file(rules, NULL);
    if (!has_changed(watch, running))
        return false;
    do /* An editor may save in several steps. */
        g_usleep(SETTLE_US);
    while (has_changed(watch, running));

    throng_error error;
    loaded_game *game = game_build(running->folder, &error)
                            ? game_load_again(running, world->options.settings, &error)
                            : NULL;
    watch->module = digest_file(running->module_path, NULL);
    if (game && game->hash == running->hash && digest_file(rules, NULL) == watch->rules) {
        bool ok = local_world_swap(world, game, &error);
        g_printerr("throng: %s\n", ok ? "the new module is running" : error.message);
        return false;
    }
    bool restarts = game && can_upgrade(world, game, &error);
    game_free(game);
    if (restarts)
        g_printerr(
            "throng: the schema, map or world.yaml has changed; saving and starting again\n");
    else
        g_printerr("throng: %s\nthrong: the old module goes on running\n", error.message);
    return restarts;
}
