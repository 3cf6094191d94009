#include "model/game/world_file.h"

#include "base/error.h"
#include "model/wire/backend_message.h"

static const char *const keys[] = {
    "version",
    "name",
    "schema",
    "module",
    "bots",
    "page",
    "avatar",
    "guests",
    "accounts",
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

static bool read_overrides(loaded_game *game, throng_error *error)
{
    g_auto(GStrv) lines = g_strsplit(game->settings, "\n", 0);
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
    ok = ok && account_rules_read(game_setting(game, "accounts"), &game->accounts, error);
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

bool world_file_read(loaded_game *game, const char *folder, throng_error *error)
{
    g_autofree char *path = g_build_filename(folder, "world.yaml", NULL);
    game->file = yaml_read_file(path, error);
    return game->file && yaml_expect_version(game->file, 1, error) &&
           yaml_expect_keys(game->file, keys, error) && read_overrides(game, error) &&
           read_numbers(game, error) && check_services(yaml_find(game->file, "services"), error) &&
           check_services(yaml_find(game->overrides, "services"), error);
}
