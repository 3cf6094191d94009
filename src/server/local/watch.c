#include "server/local/watch.h"

#include "cluster/keeper/keeper.h"
#include "model/map/loaded_map.h"
#include "platform/net/web_client.h"
#include "platform/thread/timer.h"
#include "server/local/game_build.h"

#include <sys/stat.h>

enum { MOST_DEPTH = 8, SETTLE_MS = 30 };

struct game_watch {
    uv_loop_t loop;
    char *folder;
    GPtrArray *events; /* Of uv_fs_event_t: one for each folder, since none is recursive. */
    const loaded_game *running; /* NULL before the first update. */
    struct timespec module_time;
    bool has_news, has_edit, has_new_rules, has_complained;
};

static bool is_source(const char *name)
{
    static const char *const endings[] = {".c",   ".h",    ".cc",  ".cpp", ".hpp", ".cmake",
                                          ".txt", ".yaml", ".csv", ".ts",  NULL};
    return *name != '.' && strchr(name, '.') && g_strv_contains(endings, strrchr(name, '.'));
}

/* Godot's or Unity's, in which an editor keeps thousands of files. */
static bool is_client_project(const char *path)
{
    g_autofree char *godot = g_build_filename(path, "project.godot", NULL);
    g_autofree char *unity = g_build_filename(path, "ProjectSettings", NULL);
    return g_file_test(godot, G_FILE_TEST_EXISTS) || g_file_test(unity, G_FILE_TEST_EXISTS);
}

/* The page is left out, since it is read afresh for each request. */
static bool is_left_out(const game_watch *watch, const char *path)
{
    static const char *const names[] = {"build", "node_modules", "throng-data", NULL};
    if (strcmp(path, watch->folder) == 0)
        return false;
    const char *name = strrchr(path, '/') + 1;
    return *name == '.' || g_strv_contains(names, name) || is_client_project(path) ||
           (watch->running && g_strcmp0(path, watch->running->page_folder) == 0);
}

static void on_event(uv_fs_event_t *event, const char *name, int kinds, int status)
{
    (void)kinds;
    game_watch *watch = event->data;
    char folder[PATH_MAX];
    if (status || !name || uv_fs_event_getpath(event, folder, &(size_t){sizeof folder}) ||
        is_left_out(watch, folder))
        return;
    g_autofree char *path = g_build_filename(folder, name, NULL);
    bool is_new_folder = g_file_test(path, G_FILE_TEST_IS_DIR) && !is_left_out(watch, path);
    /* The hash covers neither a map's objects nor its list of files. */
    bool is_map = false;
    for (uint32_t index = 0; watch->running && index < watch->running->areas.maps.count; index++)
        is_map |= map_is_read_from(watch->running->areas.maps.items[index], path);
    watch->has_news |= is_source(name) || is_map || is_new_folder;
    watch->has_edit |= is_source(name) || is_map;
    watch->has_new_rules |= is_map || strcmp(name, "world.yaml") == 0;
}

static void watch_path(game_watch *watch, const char *path, int depth)
{
    uv_fs_event_t *event = g_new(uv_fs_event_t, 1);
    uv_fs_event_init(&watch->loop, event);
    event->data = watch;
    g_ptr_array_add(watch->events, event);
    int status = uv_fs_event_start(event, on_event, path, 0);
    if (status && status != UV_ENOENT && !watch->has_complained) {
        g_printerr("throng: cannot watch %s: %s; see the sysctls fs.inotify.*\n", path,
                   uv_strerror(status));
        watch->has_complained = true;
    }
    g_autoptr(GDir) entries = depth < MOST_DEPTH ? g_dir_open(path, 0, NULL) : NULL;
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *inner = g_build_filename(path, name, NULL);
        /* A folder's events say nothing of what its links lead to. */
        GFileTest wanted = is_source(name) ? G_FILE_TEST_IS_SYMLINK : G_FILE_TEST_IS_DIR;
        if (g_file_test(inner, wanted) && !is_left_out(watch, inner))
            watch_path(watch, inner, depth + 1);
    }
}

/* The new handles start before the old ones stop, so that no event falls between them. */
static void watch_folders(game_watch *watch)
{
    g_autoptr(GPtrArray) former = watch->events;
    watch->events = g_ptr_array_new_with_free_func(handle_destroy);
    watch_path(watch, watch->folder, 0);
}

game_watch *watch_open(const char *folder)
{
    game_watch *watch = g_new0(game_watch, 1);
    uv_loop_init(&watch->loop);
    watch->folder = g_canonicalize_filename(folder, NULL);
    watch_folders(watch);
    return watch;
}

void watch_close(game_watch *watch)
{
    if (!watch)
        return;
    g_ptr_array_unref(watch->events);
    uv_run(&watch->loop, UV_RUN_DEFAULT);
    uv_loop_close(&watch->loop);
    g_free(watch->folder);
    g_free(watch);
}

/* By its time, and not by events, since it may lie anywhere and its folder be made anew. */
static bool has_new_module(game_watch *watch)
{
    struct stat about = {0};
    stat(watch->running->module_path, &about);
    bool is_new = memcmp(&about.st_mtim, &watch->module_time, sizeof about.st_mtim) != 0;
    watch->module_time = about.st_mtim;
    return is_new;
}

/* Waits for the end of an edit, which an editor may save in several steps. */
static bool take_edit(game_watch *watch)
{
    for (;;) {
        watch->has_news = has_new_module(watch);
        watch->has_edit |= watch->has_news;
        uv_run(&watch->loop, UV_RUN_NOWAIT);
        if (!watch->has_news)
            break;
        watch_folders(watch);
        uv_sleep(SETTLE_MS);
    }
    bool has_edit = watch->has_edit;
    watch->has_edit = false;
    return has_edit;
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

/* They are in no hash, and mirrors keep to them. Both games have the same types. */
static bool has_same_rates(const loaded_game *game, const loaded_game *other)
{
    for (uint32_t index = 0; index < game->schema->types.count; index++) {
        if (game->schema->types.items[index].rate != other->schema->types.items[index].rate)
            return false;
    }
    return true;
}

bool watch_update(game_watch *watch, local_world *world)
{
    bool is_first = !watch->running;
    watch->running = world->options.game;
    if (is_first)
        has_new_module(watch);
    if (!take_edit(watch))
        return false;

    throng_error error;
    loaded_game *game = NULL;
    if (game_build(watch->folder, &error))
        game = game_load_checked(watch->folder, world->options.settings, &error);
    has_new_module(watch);
    if (game && game->hash == watch->running->hash && has_same_rates(game, watch->running) &&
        !watch->has_new_rules) {
        bool ok = local_world_swap(world, &error);
        game_free(game);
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
