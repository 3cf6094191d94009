/* The files of a game's page. Whatever `page:` names, and wherever a link in it leads, the server's
   own files stay private. Each rule is applied to where a file really is. */
#include "server/release/pack.h"

#include "model/map/loaded_map.h"
#include "platform/net/http.h"

enum { HEAD_BYTES = 4096 };

/* Both paths are real. A folder is within itself. */
static bool is_within(const char *path, const char *folder)
{
    size_t length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
    return strncmp(path, folder, length) == 0 && (path[length] == '/' || !path[length]);
}

static bool has_ending(const char *path, const char *const *endings)
{
    const char *ending = strrchr(path, '.');
    g_autofree char *lower = g_ascii_strdown(ending ? ending : "", -1);
    return g_strv_contains(endings, lower);
}

/* By how it begins, so that a copy or a hard link under another name is no way round. */
static bool holds_secrets(const char *path)
{
    static const char *const beginnings[] = {"\177ELF", "SQLite format 3", "PGDMP", "THRONGRC",
                                             "THRONGCR"};
    char head[HEAD_BYTES] = "";
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "rbe") : NULL;
    if (!file)
        return false;
    head[fread(head, 1, sizeof head - 1, file)] = '\0';
    fclose(file);
    for (size_t index = 0; index < G_N_ELEMENTS(beginnings); index++) {
        if (g_str_has_prefix(head, beginnings[index]))
            return true;
    }
    return strstr(head, "PRIVATE KEY-----") || strstr(head, "\"signing_key\"");
}

static bool is_for_the_server(const char *path)
{
    static const char *const endings[] = {".a",     ".c",   ".cc",         ".cmake",  ".cpp",
                                          ".crash", ".db",  ".db-journal", ".db-shm", ".db-wal",
                                          ".h",     ".hpp", ".key",        ".lock",   ".o",
                                          ".pem",   ".rec", ".so",         NULL};
    return has_ending(path, endings) || g_str_has_suffix(path, "/world.yaml") ||
           g_str_has_suffix(path, "/CMakeLists.txt") || holds_secrets(path);
}

/* Where a page's files lie among the server's, only those that a browser is meant for are served.
 */
static bool is_for_a_browser(const char *path)
{
    static const char *const ambiguous[] = {".map", ".txt", ".xml", ".yaml", NULL};
    return strcmp(http_content_type(path), "application/octet-stream") != 0 &&
           !has_ending(path, ambiguous) && !g_str_has_suffix(path, "/compile_commands.json");
}

/* All are real paths. The last may be NULL. */
typedef struct page_walk {
    char *page, *game, *data;
    GHashTable *files;
    GHashTable
        *open; /* The folders that it is in, so that a link to one of them leads no further. */
    GHashTable *maps; /* Their documents, of which /v1/map serves the public part. */
} page_walk;

/* Any world's. */
static bool is_data_folder(const page_walk *walk, const char *folder)
{
    g_autofree char *keys = g_build_filename(folder, "keys.json", NULL);
    return g_strcmp0(walk->data, folder) == 0 || holds_secrets(keys);
}

/* Whether it, or any folder between it and `root`, is hidden or holds a world's data. */
static bool lies_in_private(const page_walk *walk, const char *path, const char *root)
{
    g_autofree char *step = g_strdup(path);
    while (strlen(step) > strlen(root)) {
        char *last = strrchr(step, '/');
        bool may_be_shelves = strcmp(last, "/releases") == 0;
        if (last[1] == '.' || is_data_folder(walk, step))
            return true;
        *last = '\0';
        if (may_be_shelves && is_data_folder(walk, step))
            return true;
    }
    return false;
}

static bool may_enter(const page_walk *walk, const char *path)
{
    bool is_in_page = is_within(path, walk->page);
    return (is_in_page || is_within(path, walk->game)) &&
           !lies_in_private(walk, path, is_in_page ? walk->page : walk->game);
}

static bool may_serve(const page_walk *walk, const char *path)
{
    bool is_among_others = !is_within(path, walk->page) || is_within(walk->game, walk->page) ||
                           is_data_folder(walk, walk->page);
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
           (!is_among_others || is_for_a_browser(path)) && !is_for_the_server(path) &&
           !g_hash_table_contains(walk->maps, path);
}

static void walk_folder(const page_walk *walk, char *folder, const char *prefix)
{
    g_hash_table_add(walk->open, folder);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries)) &&
                           g_hash_table_size(walk->files) <= MOST_RELEASE_FILES;) {
        g_autofree char *named = g_build_filename(folder, name, NULL);
        g_autofree char *real = *name != '.' ? realpath(named, NULL) : NULL;
        if (!real || g_hash_table_contains(walk->open, real) || !may_enter(walk, real))
            continue;
        g_autofree char *inner = g_strconcat(prefix, name, "/", NULL);
        if (g_file_test(real, G_FILE_TEST_IS_DIR))
            walk_folder(walk, real, inner);
        else if (may_serve(walk, real))
            g_hash_table_insert(walk->files, g_strconcat(prefix, name, NULL), g_strdup(real));
    }
    g_hash_table_remove(walk->open, folder);
}

static GHashTable *list_map_documents(const loaded_game *game)
{
    GHashTable *documents = g_hash_table_new_full(g_str_hash, g_str_equal, free, NULL);
    for (uint32_t index = 0; index < game->areas.maps.count; index++) {
        const throng_map *map = game->areas.maps.items[index];
        g_autoptr(GPtrArray) paths = map_list_files(map);
        for (guint at = 0; map->public_name && at < paths->len; at++) {
            char *real =
                map_is_read_from(map, paths->pdata[at]) ? realpath(paths->pdata[at], NULL) : NULL;
            if (real)
                g_hash_table_add(documents, real);
        }
    }
    return documents;
}

void page_list_files(const loaded_game *game, const char *data_folder, GHashTable *files)
{
    g_autofree char *page = game->page_folder ? realpath(game->page_folder, NULL) : NULL;
    g_autofree char *folder = realpath(game->folder, NULL);
    g_autofree char *data = data_folder ? realpath(data_folder, NULL) : NULL;
    g_autoptr(GHashTable) open = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) maps = list_map_documents(game);
    if (page && folder)
        walk_folder(&(page_walk){page, folder, data, files, open, maps}, page, "");
}
