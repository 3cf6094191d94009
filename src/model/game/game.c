/* Loading the files that world.yaml names. */
#include "model/game/game.h"

#include "base/error.h"
#include "base/hash.h"
#include "base/suggest.h"
#include "model/game/world_file.h"
#include "model/map/loaded_map.h"
#include "model/schema/tools.h"

#include <dlfcn.h>

char *game_locate(loaded_game *game, const char *path)
{
    char *found = g_canonicalize_filename(path, game->folder);
    bool is_absolute = g_path_is_absolute(path);
    if (is_absolute && game->origin && g_str_has_prefix(found, game->origin)) {
        g_autofree char *written = found;
        found = g_build_filename(game->root, written + strlen(game->origin), NULL);
    }
    g_hash_table_insert(game->located, g_strdup(found), GINT_TO_POINTER(is_absolute));
    return found;
}

/* Leaves `path` NULL if the key is absent and has no fallback. */
static bool read_path(loaded_game *game, const char *key, const char *fallback, char **path,
                      throng_error *error)
{
    if (!yaml_to_text(game_setting(game, key), &fallback, error))
        return false;
    *path = fallback ? game_locate(game, fallback) : NULL;
    return true;
}

static bool read_avatar(loaded_game *game, throng_error *error)
{
    const yaml_value *avatar = game_setting(game, "avatar");
    if (!avatar)
        return yaml_fail(game->file, error,
                         "no avatar; add 'avatar: TYPE', the entity type that players get");
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (uint32_t index = 0; index < game->schema->types.count; index++) {
        const schema_type *type = &game->schema->types.items[index];
        if (type->position && g_ascii_strcasecmp(type->root.name, avatar->text) == 0)
            game->avatar = type;
        if (type->position)
            g_strv_builder_add(builder, type->root.name);
    }
    g_auto(GStrv) names = g_strv_builder_end(builder);
    return game->avatar ||
           yaml_fail(avatar, error, "avatar is '%s', which is no entity type with a position; %s",
                     avatar->text, suggest(avatar->text, (const char *const *)names).text);
}

static bool read_schema(loaded_game *game, throng_error *error)
{
    g_autofree char *path = NULL;
    if (read_path(game, "schema", "schema.yaml", &path, error))
        game->schema = schema_load(path, error);
    if (!game->schema)
        return false;
    game->name = game->schema->name;
    game->schema->tick_us = game->tick_us;
    game->schema->game_version = 1;
    return yaml_to_count(game_setting(game, "game_version"), 1, INT32_MAX,
                         &game->schema->game_version, error) &&
           yaml_to_text(game_setting(game, "name"), &game->name, error) &&
           read_avatar(game, error) &&
           latency_settings_read(game, game_setting(game, "predict"),
                                 game_setting(game, "rewind_ms"), error);
}

/* Run from its sources, a game that comes with Throng finds what was built from them. */
static void prefer_built(const loaded_game *game, const char *module_path, char **path)
{
    g_autofree char *bundled = game_bundled_folder(game->name);
    if (!bundled || !*path || !g_str_has_prefix(*path, game->folder) ||
        g_file_test(module_path, G_FILE_TEST_EXISTS))
        return;
    char *built = g_build_filename(bundled, *path + strlen(game->folder), NULL);
    bool exists = g_file_test(built, G_FILE_TEST_EXISTS);
    g_free(exists ? *path : built);
    *path = exists ? built : *path;
}

static bool find_module(loaded_game *game, throng_error *error)
{
    g_autofree char *fallback = g_strconcat(game->name, ".so", NULL);
    g_autofree char *path = NULL;
    if (!read_path(game, "module", fallback, &path, error) ||
        !read_path(game, "page", NULL, &game->page_folder, error) ||
        !read_path(game, "bots", NULL, &game->bots_path, error))
        return false;
    prefer_built(game, path, &game->page_folder);
    prefer_built(game, path, &game->bots_path);
    prefer_built(game, path, &path);
    game->module_path = g_strdup(path);
    return true;
}

static bool open_module(loaded_game *game, const throng_game *callbacks, throng_error *error)
{
    game->build = 1;
    game->finds_accounts = true;
    if (callbacks) {
        game->callbacks = *callbacks;
        return true;
    }
    const char *path = game->module_path;
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    g_autoptr(GBytes) bytes = file ? g_mapped_file_get_bytes(file) : NULL;
    game->build = bytes ? MAX(g_bytes_hash(bytes), 1) : 1;
    game->module =
        module_open(path, "throng_game_module", &game->callbacks, sizeof game->callbacks, error);
    game->finds_accounts = game->module && module_mentions(game->module, "throng_find_account");
    return game->module &&
           (game->callbacks.schema_hash == game->schema->hash ||
            error_set(error, THRONG_INVALID,
                      "%s was built from another schema; run 'throng schema' and build it again",
                      path));
}

static void write_for_clients(loaded_game *game)
{
    schema_write(game->schema, ACCESS_OWNER, &game->client_schema);
    uint64_t hash = hash_bytes((uint64_t)game->tick_us << 32 | game->schema->hash,
                               game->map->bytes.items, game->map->bytes.count);
    for (uint32_t index = 0; index < game->areas.all.count; index++) {
        const game_area *area = &game->areas.all.items[index];
        if (area->map != game->map)
            hash = random_mix(random_mix(hash + area->key + area->is_lasting) + area->map->hash);
    }
    for (uint32_t index = 0; index < game->schema->types.count; index++) {
        if (game->schema->types.items[index].is_scoped)
            hash = random_mix(hash + index);
    }
    game->hash = (uint32_t)hash;
}

loaded_game *game_open(const game_request *files, throng_error *error)
{
    loaded_game *game = g_new0(loaded_game, 1);
    game->folder = g_canonicalize_filename(files->folder, NULL);
    game->source = g_strdup(game->folder);
    game->settings = g_strdup(files->settings ? files->settings : "");
    game->origin = g_strdup(files->origin);
    game->root = g_strdup(files->root);
    game->located = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    game->allocations = g_ptr_array_new_with_free_func(g_free);
    if (world_file_read(game, files->folder, error) && read_schema(game, error) &&
        areas_load(game, error) && find_module(game, error) &&
        open_module(game, files->callbacks, error) && module_load_assets(game, error)) {
        write_for_clients(game);
        return game;
    }
    game_free(game);
    return NULL;
}

loaded_game *game_load_with(const char *folder, const char *settings, const throng_game *callbacks,
                            throng_error *error)
{
    return game_open(&(game_request){folder, settings, callbacks}, error);
}

loaded_game *game_load_files(const char *folder, const char *settings, throng_error *error)
{
    return game_load_with(folder, settings, &(throng_game){0}, error);
}

loaded_game *game_load(const char *folder, const char *settings, throng_error *error)
{
    return game_load_with(folder, settings, NULL, error);
}

loaded_game *game_load_bundled(const char *name, const char *settings, throng_error *error)
{
    g_autofree char *folder = game_bundled_folder(name);
    if (!folder)
        error_set(error, THRONG_FAILED, "worlds/%s is missing beside the program; build it again",
                  name);
    return folder ? game_load(folder, settings, error) : NULL;
}

loaded_game *game_share(const loaded_game *game)
{
    loaded_game *shared = (loaded_game *)game;
    shared->sharers++;
    return shared;
}

void game_free(const loaded_game *freed)
{
    loaded_game *game = (loaded_game *)freed;
    if (!game || game->sharers-- > 0)
        return;
    if (game->module)
        dlclose(game->module);
    schema_free(game->schema);
    areas_release(&game->areas);
    yaml_free(game->file);
    yaml_free(game->overrides);
    g_ptr_array_unref(game->allocations);
    free(game->client_schema.items);
    g_free(game->page_folder);
    g_free(game->bots_path);
    g_free(game->module_path);
    g_free(game->folder);
    g_free(game->source);
    g_free(game->settings);
    g_free(game->origin);
    g_free(game->root);
    g_hash_table_unref(game->located);
    g_free(game);
}
