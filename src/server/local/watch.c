#include "server/local/watch.h"

#include "platform/thread/timer.h"
#include "server/local/ship.h"

#include <sys/stat.h>

enum { MOST_DEPTH = 8, SETTLE_MS = 30 };

struct game_watch {
    uv_loop_t loop;
    char *folder;
    GPtrArray *events;        /* Of uv_fs_event_t: one for each folder, since none is recursive. */
    const loaded_game *first; /* These three are NULL before the first update. */
    char *data_folder;
    GHashTable *sources; /* The files that the last release was made of. */
    struct timespec module_time;
    bool has_news, has_edit, has_complained;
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

static bool is_left_out(const game_watch *watch, const char *path)
{
    static const char *const names[] = {"build", "node_modules", "throng-data", NULL};
    if (strcmp(path, watch->folder) == 0)
        return false;
    const char *name = strrchr(path, '/') + 1;
    return *name == '.' || g_strv_contains(names, name) || is_client_project(path) ||
           g_strcmp0(path, watch->data_folder) == 0;
}

/* A page may be the game's own folder, in which a log or a recording may be growing. */
static bool is_shipped(const game_watch *watch, const char *path)
{
    if (!watch->first)
        return false;
    const char *page = watch->first->page_folder;
    bool is_in_page = page && strcmp(page, watch->folder) != 0 && g_str_has_prefix(path, page) &&
                      !is_left_out(watch, path);
    return is_in_page || g_hash_table_contains(watch->sources, path);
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
    bool is_edit = is_source(name) || is_shipped(watch, path);
    watch->has_news |= is_edit || is_new_folder;
    watch->has_edit |= is_edit;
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
    if (watch->first && watch->first->page_folder)
        watch_path(watch, watch->first->page_folder, 0);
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
    g_clear_pointer(&watch->sources, g_hash_table_unref);
    g_free(watch->data_folder);
    g_free(watch->folder);
    g_free(watch);
}

/* By its time, and not by events, since it may lie anywhere and its folder be made anew. */
static bool has_new_module(game_watch *watch)
{
    struct stat about = {0};
    stat(watch->first->module_path, &about);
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

static void begin(game_watch *watch, const local_world *world, const loaded_game *first)
{
    g_auto(packed_release) packed = {0};
    pack_release(first, world->options.data_folder, &packed, NULL);
    watch->sources = g_hash_table_ref(packed.sources);
    watch->data_folder = g_canonicalize_filename(world->options.data_folder, NULL);
    watch->first = first;
    has_new_module(watch);
    uv_run(&watch->loop, UV_RUN_NOWAIT);
    watch_folders(watch);
}

void watch_update(game_watch *watch, const local_world *world, const loaded_game *first)
{
    if (!watch->first)
        begin(watch, world, first);
    if (!take_edit(watch))
        return;
    const host_options *options = &world->options;
    const ship_target target = {world->url, options->keys.admin, "watch"};
    const ship_options wanted = {watch->folder, options->settings, options->data_folder};
    g_auto(packed_release) packed = {0};
    throng_error error;
    /* The director says what became of one that reached it. */
    json_auto_t *record = ship_folder(&target, &wanted, &packed, &error);
    has_new_module(watch);
    if (!record) {
        g_printerr("throng: %s\nthrong: the old module goes on running\n", error.message);
        return;
    }
    g_hash_table_unref(watch->sources);
    watch->sources = g_hash_table_ref(packed.sources);
}
