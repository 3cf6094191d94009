/* Reading world.yaml, and the files that it names. */
#include "model/game/game.h"

#include "base/error.h"
#include "base/hash.h"
#include "base/suggest.h"
#include "model/map/loaded_map.h"
#include "model/schema/tools.h"
#include "model/wire/backend_message.h"

#include <dlfcn.h>

static const char *const keys[] = {
    "version",
    "name",
    "schema",
    "module",
    "bots",
    "page",
    "avatar",
    "guests",
    "bounds",
    "map",
    "view_radius",
    "reach",
    "tick_rate",
    "grace_seconds",
    "inputs_per_second",
    "bandwidth",
    "instances",
    "areas",
    "max_players",
    "settings",
    "services",
    "save_seconds",
    "patience_seconds",
    "directory_shards",
    "joins_per_second",
    "steering",
    "scheduler",
    "predict",
    "rewind_ms",
    "game_version",
    NULL,
};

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

const yaml_value *game_setting(const loaded_game *game, const char *key)
{
    const yaml_value *overridden = yaml_find(game->overrides, key);
    return overridden ? overridden : yaml_find(game->file, key);
}

/* `--set` names the game's own settings and Throng's keys alike. */
static bool check_overrides(const loaded_game *game, throng_error *error)
{
    const yaml_value *own = yaml_find(game->file, "settings");
    const yaml_value *whole = yaml_find(game->overrides, "settings");
    if (!yaml_expect(own, YAML_MAP, error))
        return false;
    if (whole)
        return yaml_fail(whole, error, "give each setting by its own name, as in --set %s=1",
                         whole->count ? whole->items[0]->key : "NAME");
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (uint32_t index = 0; own && index < own->count; index++) {
        const yaml_value *item = own->items[index];
        if (g_strv_contains(keys, item->key))
            return yaml_fail(item, error, "'%s' is also a key of world.yaml; rename the setting",
                             item->key);
        g_strv_builder_add(builder, item->key);
    }
    g_strv_builder_addv(builder, (const char **)keys);
    g_auto(GStrv) known = g_strv_builder_end(builder);
    return yaml_expect_keys(game->overrides, (const char *const *)known, error);
}

static bool read_overrides(loaded_game *game, const char *settings, throng_error *error)
{
    g_auto(GStrv) lines = g_strsplit(settings ? settings : "", "\n", 0);
    g_autoptr(GString) text = g_string_new(NULL);
    for (char **line = lines; *line; line++) {
        const char *equals = strchr(g_strstrip(*line), '=');
        if (equals)
            g_string_append_printf(text, "%.*s: %s\n", (int)(equals - *line), *line, equals + 1);
        else if (**line)
            return error_set(error, THRONG_INVALID, "--set is '%s'; write KEY=VALUE", *line);
    }
    game->overrides = yaml_read_text("--set", text->str, text->len, error);
    return game->overrides && check_overrides(game, error);
}

static bool read_numbers(loaded_game *game, throng_error *error)
{
    double tick_rate = 25;
    double view_radius = 100;
    double reach = 50;
    game->grace_seconds = 30;
    game->bandwidth = 64000;
    game->inputs_per_second = 200;
    game->max_players = 10000;
    game->save_seconds = 5;
    game->patience_seconds = 10;
    game->joins_per_second = 200;
    bool ok =
        yaml_to_bool(game_setting(game, "guests"), &game->guests, error) &&
        yaml_to_number(game_setting(game, "tick_rate"), 1, 240, &tick_rate, error) &&
        yaml_to_number(game_setting(game, "view_radius"), 0.01, 1e6, &view_radius, error) &&
        yaml_to_number(game_setting(game, "reach"), 0, 1e6, &reach, error) &&
        yaml_to_count(game_setting(game, "grace_seconds"), 0, 86400, &game->grace_seconds, error) &&
        yaml_to_count(game_setting(game, "bandwidth"), ceil(LEAST_BYTES_A_TICK * tick_rate), 1e9,
                      &game->bandwidth, error) &&
        yaml_to_count(game_setting(game, "inputs_per_second"), 1, 5000, &game->inputs_per_second,
                      error) &&
        yaml_to_number(game_setting(game, "save_seconds"), 0.1, 3600, &game->save_seconds, error) &&
        yaml_to_number(game_setting(game, "patience_seconds"), 2, 86400, &game->patience_seconds,
                       error) &&
        yaml_to_count(game_setting(game, "directory_shards"), 1, 1024, &game->directory_shards,
                      error) &&
        yaml_to_number(game_setting(game, "joins_per_second"), 0.01, 1e6, &game->joins_per_second,
                       error) &&
        yaml_to_count(game_setting(game, "max_players"), 1, 1000000, &game->max_players, error);
    game->bandwidth = MAX(game->bandwidth, ceil(LEAST_BYTES_A_TICK * tick_rate));
    game->tick_us = (uint32_t)round(1e6 / tick_rate);
    game->view_radius = (float)view_radius;
    game->reach = (float)reach;
    return ok;
}

static bool check_services(const yaml_value *services, throng_error *error)
{
    if (!yaml_expect(services, YAML_MAP, error))
        return false;
    for (uint32_t index = 0; services && index < services->count; index++) {
        const yaml_value *url = services->items[index];
        const char *scheme = g_uri_peek_scheme(url->text);
        if (strlen(url->key) > MAX_SERVICE_BYTES)
            return yaml_fail(url, error, "keep a service's name to %d bytes", MAX_SERVICE_BYTES);
        if (*url->text != '/' && g_strcmp0(scheme, "http") != 0 && g_strcmp0(scheme, "https") != 0)
            return yaml_fail(url, error,
                             "%s is '%s'; give a URL that begins with http:// or https://",
                             url->key, url->text);
    }
    return true;
}

const char *game_service_url(const loaded_game *game, const char *service)
{
    const yaml_value *url = yaml_find(yaml_find(game->overrides, "services"), service);
    url = url ? url : yaml_find(yaml_find(game->file, "services"), service);
    return url ? url->text : NULL;
}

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
    g_autofree char *path = g_build_filename(files->folder, "world.yaml", NULL);
    game->file = yaml_read_file(path, error);
    if (game->file && yaml_expect_version(game->file, 1, error) &&
        yaml_expect_keys(game->file, keys, error) && read_overrides(game, files->settings, error) &&
        read_numbers(game, error) && check_services(yaml_find(game->file, "services"), error) &&
        check_services(yaml_find(game->overrides, "services"), error) && read_schema(game, error) &&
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
