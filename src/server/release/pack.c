#include "server/release/pack.h"

#include "base/error.h"
#include "base/file.h"
#include "model/map/loaded_map.h"

static GHashTable *new_paths(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

static void add_file(GHashTable *files, const char *path, const char *source)
{
    if (g_file_test(source, G_FILE_TEST_IS_REGULAR))
        g_hash_table_insert(files, g_strdup(path), g_strdup(source));
}

/* Run from its sources, a game that comes with Throng has these in the folder that was built. */
static void add_built(const loaded_game *game, GHashTable *files, const char *source)
{
    g_autofree char *bundled = game_bundled_folder(game->name);
    if (!source || g_hash_table_contains(game->located, source) || !bundled ||
        !g_str_has_prefix(source, bundled))
        return;
    g_autofree char *path = g_build_filename(game->folder, source + strlen(bundled), NULL);
    add_file(files, path, source);
}

/* Gives each file's source under the path that the game knows it by. */
static GHashTable *list_game_files(const loaded_game *game, bool *has_absolute_path)
{
    GHashTable *files = new_paths();
    g_autofree char *world = g_build_filename(game->folder, "world.yaml", NULL);
    add_file(files, world, world);
    GHashTableIter each;
    g_hash_table_iter_init(&each, game->located);
    for (void *path, *is_absolute; g_hash_table_iter_next(&each, &path, &is_absolute);) {
        add_file(files, path, path);
        *has_absolute_path |= is_absolute != NULL;
    }
    add_built(game, files, game->module_path);
    add_built(game, files, game->bots_path);
    for (uint32_t index = 0; index < game->areas.maps.count; index++) {
        g_autoptr(GPtrArray) paths = map_list_files(game->areas.maps.items[index]);
        for (guint at = 0; at < paths->len; at++)
            add_file(files, paths->pdata[at], paths->pdata[at]);
    }
    return files;
}

/* The nearest folder that holds them all, with a slash at its end. */
static char *find_root(const char *folder, GHashTable *files)
{
    char *root = g_build_filename(folder, "/", NULL);
    size_t length = strlen(root);
    GHashTableIter each;
    g_hash_table_iter_init(&each, files);
    for (void *path; g_hash_table_iter_next(&each, &path, NULL);) {
        while (root[length - 1] != '/' || strncmp(root, path, length) != 0)
            length--;
    }
    root[length] = 0;
    return root;
}

typedef struct packing {
    packed_release *packed;
    json_t *names;
    size_t bytes;
    throng_error *error;
} packing;

static digest_text keep(packed_release *packed, char *contents, size_t size)
{
    GBytes *bytes = g_bytes_new_take(contents, size);
    digest_text digest = digest_of(bytes);
    g_hash_table_insert(packed->contents, g_strdup(digest.text), bytes);
    return digest;
}

/* Each path loses its first `skipped` bytes, and gains the prefix. */
static bool take_files(packing *self, GHashTable *files, const char *prefix, size_t skipped)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, files);
    for (void *path, *source; g_hash_table_iter_next(&each, &path, &source);) {
        size_t size = 0;
        char *contents = file_read(source, MOST_RELEASE_BYTES, &size, self->error);
        if (!contents)
            return false;
        g_hash_table_add(self->packed->sources, g_strdup(source));
        g_autofree char *name = g_strconcat(prefix, (char *)path + skipped, NULL);
        if (json_object_set_new(self->names, name,
                                json_string(keep(self->packed, contents, size).text)) != 0)
            return error_set(self->error, THRONG_INVALID, "the name of %s is not UTF-8; rename it",
                             (char *)source);
        self->bytes += size;
        if (self->bytes > MOST_RELEASE_BYTES || json_object_size(self->names) > MOST_RELEASE_FILES)
            return error_set(self->error, THRONG_INVALID,
                             "with %s, the game and its page are over %d files or %d MiB; serve "
                             "large files from elsewhere",
                             (char *)source, MOST_RELEASE_FILES, MOST_RELEASE_BYTES >> 20);
    }
    return true;
}

bool pack_release(const loaded_game *game, const char *data_folder, packed_release *packed,
                  throng_error *error)
{
    *packed =
        (packed_release){.contents = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                                           (GDestroyNotify)g_bytes_unref),
                         .sources = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    bool has_absolute_path = false;
    g_autoptr(GHashTable) files = list_game_files(game, &has_absolute_path);
    g_autoptr(GHashTable) page = new_paths();
    page_list_files(game, data_folder, page);
    g_autofree char *root = find_root(game->folder, files);
    json_auto_t *names = json_object();
    packing self = {.packed = packed, .names = names, .error = error};
    if (!take_files(&self, files, "game/", strlen(root)) || !take_files(&self, page, "page/", 0))
        return false;
    const char *home = game->folder + MIN(strlen(root), strlen(game->folder));
    json_auto_t *manifest =
        json_pack("{si ss ss? ss sO}", "version", MANIFEST_VERSION, "home", home, "origin",
                  has_absolute_path ? root : NULL, "settings", game->settings, "files", names);
    if (!manifest)
        return error_set(error, THRONG_INVALID, "%s or a --set flag is not UTF-8", game->folder);
    char *text = json_dumps(manifest, JSON_SORT_KEYS | JSON_INDENT(1));
    return digest_parse(keep(packed, text, strlen(text)).text, packed->files);
}

bool packed_release_shelve(const packed_release *packed, const char *shelf, throng_error *error)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, packed->contents);
    for (void *bytes; g_hash_table_iter_next(&each, NULL, &bytes);) {
        if (!shelf_put(shelf, bytes, NULL, error))
            return false;
    }
    return true;
}

void packed_release_free(packed_release *packed)
{
    g_clear_pointer(&packed->contents, g_hash_table_unref);
    g_clear_pointer(&packed->sources, g_hash_table_unref);
}
