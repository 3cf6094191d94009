#include "server/release/release.h"

#include "base/error.h"
#include "model/schema/lineage.h"
#include "server/release/check.h"

#include <glib/gstdio.h>
#include <unistd.h>
#include <utime.h>

release_name release_name_of(const uint8_t *files)
{
    release_name name;
    g_strlcpy(name.text, digest_format(files).text, sizeof name.text);
    return name;
}

/* Manifests -------------------------------------------------------------------------------------
 */

static bool stays_within(const char *path)
{
    g_autofree char *fenced = g_strconcat("/", path, "/", NULL);
    return !strstr(fenced, "/../");
}

static bool is_sound(json_t *manifest)
{
    const char *home = NULL;
    json_t *files = NULL;
    if (json_unpack(manifest, "{ss ss so}", "home", &home, "settings", &(const char *){NULL},
                    "files", &files) != 0 ||
        !stays_within(home) || json_object_size(files) > MOST_RELEASE_FILES)
        return false;
    const char *path;
    json_t *digest;
    json_object_foreach (files, path, digest) {
        if (!stays_within(path) ||
            !digest_parse(json_string_value(digest), (uint8_t[DIGEST_BYTES]){0}))
            return false;
    }
    return json_is_object(files);
}

json_t *release_read_manifest(const char *shelf, const uint8_t *files, throng_error *error)
{
    const release_name name = release_name_of(files);
    g_autoptr(GBytes) bytes = shelf_get(shelf, digest_format(files).text);
    json_auto_t *manifest =
        bytes ? json_loadb(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), 0, NULL) : NULL;
    json_int_t version = json_integer_value(json_object_get(manifest, "version"));
    if (!bytes)
        error_set(error, THRONG_INVALID, "%s does not have release %s", shelf, name.text);
    else if (version > MANIFEST_VERSION)
        error_set(error, THRONG_INVALID,
                  "release %s is of version %lld, and this Throng reads %d; upgrade it", name.text,
                  version, MANIFEST_VERSION);
    else if (!is_sound(manifest))
        error_set(error, THRONG_INVALID, "%s is no release", name.text);
    else
        return json_incref(manifest);
    return NULL;
}

/* Adds the hashes of the manifest and of what it lists. */
static void list_digests(const char *shelf, const uint8_t *files, GHashTable *digests)
{
    g_hash_table_add(digests, g_strdup(digest_format(files).text));
    json_auto_t *manifest = release_read_manifest(shelf, files, NULL);
    const char *path;
    json_t *digest;
    json_object_foreach (json_object_get(manifest, "files"), path, digest)
        g_hash_table_add(digests, g_strdup(json_string_value(digest)));
}

static GHashTable *new_set(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

GStrv release_list_missing(const char *shelf, const uint8_t *files)
{
    g_autoptr(GHashTable) digests = new_set();
    list_digests(shelf, files, digests);
    g_autoptr(GStrvBuilder) missing = g_strv_builder_new();
    g_autofree char **all = (char **)g_hash_table_get_keys_as_array(digests, NULL);
    for (char **digest = all; *digest; digest++) {
        g_autoptr(GBytes) bytes = shelf_get(shelf, *digest);
        if (!bytes || !shelf_has(shelf, *digest))
            g_strv_builder_add(missing, *digest);
    }
    return g_strv_builder_end(missing);
}

GPtrArray *release_map(const char *shelf, const release_order *order)
{
    g_autoptr(GHashTable) digests = new_set();
    list_digests(shelf, order->files, digests);
    g_hash_table_add(digests, g_strdup(digest_format(order->lineage).text));
    GPtrArray *mapped = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    g_autofree char **all = (char **)g_hash_table_get_keys_as_array(digests, NULL);
    for (char **digest = all; *digest; digest++) {
        GBytes *bytes = shelf_map(shelf, *digest);
        if (bytes)
            g_ptr_array_add(mapped, bytes);
    }
    return mapped;
}

void release_prune(const char *shelf, const world_releases *releases)
{
    g_autoptr(GHashTable) kept = new_set();
    const release_order *const orders[] = {&releases->running, &releases->next,
                                           &releases->previous};
    for (size_t index = 0; index < COUNT_OF(orders); index++) {
        list_digests(shelf, orders[index]->files, kept);
        g_hash_table_add(kept, g_strdup(digest_format(orders[index]->lineage).text));
        g_hash_table_add(kept, g_strdup(release_name_of(orders[index]->files).text));
    }
    shelf_prune(shelf, kept);
}

/* Unpacking -------------------------------------------------------------------------------------
 */

static bool holds(const char *path, GBytes *bytes)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    g_autoptr(GBytes) held = file ? g_mapped_file_get_bytes(file) : NULL;
    return held && g_bytes_equal(held, bytes);
}

/* A module is copied. Through a link, two releases that have it would share its variables. */
static bool lay_out(const char *shelf, const char *digest, const char *path, throng_error *error)
{
    g_autoptr(GBytes) bytes = shelf_map(shelf, digest);
    if (!bytes)
        return error_set(error, THRONG_FAILED, "%s has lost the file for %s", shelf, path);
    if (holds(path, bytes))
        return true;
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *shelved = shelf_path(shelf, digest);
    g_mkdir_with_parents(folder, 0700);
    size_t size;
    const char *contents = g_bytes_get_data(bytes, &size);
    bool is_module = size > 4 && memcmp(contents, "\177ELF", 4) == 0;
    g_autoptr(GError) problem = NULL;
    return (!is_module && link(shelved, path) == 0) ||
           g_file_set_contents_full(path, contents, (gssize)size, G_FILE_SET_CONTENTS_CONSISTENT,
                                    0600, &problem) ||
           error_set(error, THRONG_FAILED, "%s", problem->message);
}

static char *tree_of(const char *shelf, const uint8_t *files)
{
    return shelf_path(shelf, release_name_of(files).text);
}

static bool unpack(const char *shelf, const char *tree, json_t *manifest, throng_error *error)
{
    const char *name;
    json_t *digest;
    json_object_foreach (json_object_get(manifest, "files"), name, digest) {
        g_autofree char *path = g_build_filename(tree, name, NULL);
        if (!lay_out(shelf, json_string_value(digest), path, error))
            return false;
    }
    g_utime(tree, NULL);
    return true;
}

bool release_unpack(const char *shelf, const uint8_t *files, throng_error *error)
{
    json_auto_t *manifest = release_read_manifest(shelf, files, error);
    g_autofree char *tree = tree_of(shelf, files);
    return manifest && unpack(shelf, tree, manifest, error);
}

/* Loading ---------------------------------------------------------------------------------------
 */

static loaded_game *load_files(const char *shelf, const uint8_t *files, release_use use,
                               throng_error *error)
{
    json_auto_t *manifest = release_read_manifest(shelf, files, error);
    g_autofree char *tree = tree_of(shelf, files);
    if (!manifest || !unpack(shelf, tree, manifest, error))
        return NULL;
    g_autofree char *root = g_build_filename(tree, "game", NULL);
    g_autofree char *folder =
        g_build_filename(root, json_string_value(json_object_get(manifest, "home")), NULL);
    const game_request request = {.folder = folder,
                                  .settings =
                                      json_string_value(json_object_get(manifest, "settings")),
                                  .callbacks = use == USE_FILES ? &(throng_game){0} : NULL,
                                  .origin = json_string_value(json_object_get(manifest, "origin")),
                                  .root = root};
    if (use == USE_CHECKED_CODE && !check_module(&request, NULL, error))
        return NULL;
    loaded_game *game = game_open(&request, error);
    if (game && game->page_folder) {
        g_free(game->page_folder);
        game->page_folder = g_build_filename(tree, "page", NULL);
    }
    return game;
}

schema *release_read_lineage(const char *shelf, const release_order *order)
{
    g_autoptr(GBytes) bytes = shelf_get(shelf, digest_format(order->lineage).text);
    return bytes ? lineage_read(cursor_over(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)),
                                0)
                 : NULL;
}

loaded_game *release_load(const char *shelf, const release_order *order, release_use use,
                          throng_error *error)
{
    loaded_game *game = load_files(shelf, order->files, use, error);
    if (!game)
        return NULL;
    schema *known = release_read_lineage(shelf, order);
    int64_t generation = known ? (int64_t)known->generation : -1;
    lineage_follow(game->schema, known);
    game->release = order->number;
    if (game->schema->generation == generation)
        return game;
    error_set(error, THRONG_INVALID,
              "this Throng reads the schema of release %s otherwise than the director's does; two "
              "such versions cannot mix",
              release_name_of(order->files).text);
    game_free(game);
    return NULL;
}

static bool shelve_lineage(const char *shelf, const schema *present, uint8_t *digest,
                           throng_error *error)
{
    buffer written = {0};
    lineage_write(present, &written);
    g_autoptr(GBytes) bytes = g_bytes_new_take(written.items, written.count);
    digest_text name;
    return shelf_put(shelf, bytes, &name, error) && digest_parse(name.text, digest);
}

loaded_game *release_prepare(release_draft draft, release_order *order, throng_error *error)
{
    loaded_game *game = load_files(draft.shelf, draft.files, USE_FILES, error);
    if (!game) {
        schema_free(draft.known);
        return NULL;
    }
    game->schema->undoes = draft.undoes;
    game->schema->drops_all = draft.drops_all;
    *order = (release_order){0};
    bool ok = lineage_follow(game->schema, draft.known) ||
              error_set(error, THRONG_INVALID, "this world has had %d schemas, which is the limit",
                        MOST_GENERATIONS);
    if (!ok || !shelve_lineage(draft.shelf, game->schema, order->lineage, error)) {
        game_free(game);
        return NULL;
    }
    memcpy(order->files, draft.files, sizeof order->files);
    release_sign(order, draft.shelf, draft.follows, draft.cluster_key);
    game->release = order->number;
    return game;
}
