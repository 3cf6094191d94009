#include "model/game/areas.h"

#include "base/error.h"
#include "base/hash.h"
#include "model/entities/listing.h"
#include "model/game/game.h"
#include "model/map/loaded_map.h"
#include "model/wire/layout.h"
#include "model/wire/packet.h"

/* The top bit also tells it from an index. */
static uint64_t area_key(const char *name)
{
    return hash_bytes(0, name, strlen(name)) | UINT64_C(1) << 63;
}

throng_id area_id(const char *name)
{
    return SHARED_AREAS + 1 + area_key(name) % (SHARED_AREAS - 1);
}

const game_area *areas_find(const game_areas *areas, uint64_t key)
{
    /* Version 1 of saves and crash files gave the index. */
    if (key < areas->all.count && !areas->all.items[key].is_lasting)
        return &areas->all.items[key];
    uint32_t place = GPOINTER_TO_UINT(id_map_get(&areas->by_key, key));
    return place ? &areas->all.items[place - 1] : NULL;
}

const game_area *areas_find_name(const game_areas *areas, const char *name)
{
    return name ? areas_find(areas, area_key(name)) : NULL;
}

const game_area *areas_at(const game_areas *areas, const entity_table *table, throng_id instance)
{
    if (!instance)
        return &areas->open_world;
    if (instance_is_lasting(instance))
        return areas_find(areas, instance);
    cursor purpose = table ? listing_purpose(table, instance) : (cursor){0};
    return purpose.left ? areas_find(areas, take_varint(&purpose)) : NULL;
}

cursor areas_open_doors(const entity_table *table, throng_id instance)
{
    const throng_entity *holder =
        table_find(table, instance_is_copy(instance) ? instance : DIRECTORY_ID);
    const attachment *doors = entity_attachment(holder, ATTACHED_DOORS, instance);
    return doors ? attachment_bytes(doors) : (cursor){0};
}

const char *areas_label(const game_areas *areas, throng_id instance)
{
    const game_area *area = instance ? areas_at(areas, NULL, instance) : NULL;
    return area ? area->name : instance == SHARED_AREAS ? "*" : NULL;
}

bool areas_need_sharer(const game_areas *areas, const layout *plan)
{
    return areas->has_lasting || (areas->all.count && plan->directories);
}

const char *areas_role_name(const game_areas *areas, const layout_shard *shard)
{
    static const char *const roles[] = {"home", "zone", "instance", "directory"};
    return roles[shard->instance == SHARED_AREAS && !areas->has_lasting ? SHARD_INSTANCE
                                                                        : shard->role];
}

const throng_box *areas_bounds(const game_areas *areas, throng_id instance)
{
    const game_area *area = instance_is_lasting(instance) ? areas_find(areas, instance) : NULL;
    return throng_geometry_bounds(area ? area->map->geometry : areas->open_world.map->geometry);
}

/* Reading world.yaml ----------------------------------------------------------------------------
 */

/* `at` is where world.yaml declares it. NULL on failure. */
static game_area *add_area(game_areas *areas, const yaml_value *at, const char *name,
                           throng_error *error)
{
    if (!*name || g_str_equal(name, "*") || strlen(name) > MAX_AREA_NAME ||
        !g_utf8_validate(name, -1, NULL)) {
        yaml_fail(at, error, "name each area in 1 to %d bytes of UTF-8, and none '*'",
                  MAX_AREA_NAME);
    } else if (areas_find_name(areas, name)) {
        yaml_fail(at, error, "two areas are named '%s'; rename one", name);
    } else if (areas->all.count == MOST_AREAS) {
        yaml_fail(at, error, "a world has at most %d areas", MOST_AREAS);
    } else {
        game_area *area = ARRAY_PUSH(areas->all);
        *area = (game_area){
            .name = g_strdup(name), .key = area_key(name), .map = areas->open_world.map};
        id_map_put(&areas->by_key, area->key, GUINT_TO_POINTER(areas->all.count));
        return area;
    }
    return NULL;
}

static bool take_map(game_areas *areas, game_area *area, throng_map *map)
{
    area->map = map;
    if (map)
        *ARRAY_PUSH(areas->maps) = map;
    return map;
}

static char *locate_map(loaded_game *game, const yaml_value *map)
{
    return map_setting_path(map) ? game_locate(game, map_setting_path(map)) : NULL;
}

static bool read_instance(loaded_game *game, const yaml_value *spec, throng_error *error)
{
    static const char *const keys[] = {"capacity", "map", "bounds", "linger_seconds", NULL};
    game_area *area = add_area(&game->areas, spec, spec->key, error);
    if (!area)
        return false;
    area->capacity = 40;
    area->linger_seconds = 2;
    if (!yaml_expect_keys(spec, keys, error) ||
        !yaml_to_count(yaml_find(spec, "capacity"), 1, 100000, &area->capacity, error) ||
        !yaml_to_number(yaml_find(spec, "linger_seconds"), 2, 30 * 86400, &area->linger_seconds,
                        error))
        return false;
    const yaml_value *map = yaml_find(spec, "map");
    const yaml_value *bounds = yaml_find(spec, "bounds");
    g_autofree char *path = locate_map(game, map);
    return (!map && !bounds) ||
           take_map(&game->areas, area, map_load_setting(map, bounds, path, error));
}

/* An entry under `areas` is a path, or has these keys. */
static const yaml_value *map_of(const yaml_value *spec)
{
    return spec->kind == YAML_TEXT ? spec : yaml_find(spec, "map");
}

static bool add_lasting(game_areas *areas, const yaml_value *spec, const char *name,
                        const char *path, throng_error *error)
{
    game_area *area = add_area(areas, spec, name, error);
    if (!area)
        return false;
    const game_area *twin = areas_find(areas, area_id(name));
    if (twin)
        return yaml_fail(spec, error, "'%s' and '%s' come to the same id; rename the newer",
                         twin->name, name);
    area->key = area_id(name);
    id_map_put(&areas->by_key, area->key, GUINT_TO_POINTER(areas->all.count));
    area->is_lasting = true;
    areas->has_lasting = true;
    return take_map(areas, area,
                    map_load_setting(map_of(spec), yaml_find(spec, "bounds"), path, error));
}

static int compare_paths(const void *first, const void *second)
{
    return strcmp(*(char *const *)first, *(char *const *)second);
}

static bool is_loaded(const game_areas *areas, const char *path)
{
    for (uint32_t index = 0; index < areas->maps.count; index++) {
        if (g_strcmp0(areas->maps.items[index]->file, path) == 0)
            return true;
    }
    return false;
}

/* Leaves out the maps that world.yaml uses otherwise. */
static bool add_folder(game_areas *areas, const yaml_value *spec, const char *path,
                       throng_error *error)
{
    static const char *const endings[] = {".tmx", ".tmj", NULL};
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        if (*name != '.' && map_has_ending(name, endings))
            g_ptr_array_add(names, g_strdup(name));
    }
    g_ptr_array_sort(names, compare_paths);
    for (guint index = 0; index < names->len; index++) {
        char *name = names->pdata[index];
        g_autofree char *file = g_build_filename(path, name, NULL);
        *strrchr(name, '.') = 0;
        if (!is_loaded(areas, file) && !id_map_get(&areas->dropped, area_id(name)) &&
            !add_lasting(areas, spec, name, file, error))
            return false;
    }
    return names->len ||
           yaml_fail(spec, error, "%s is no folder with .tmx or .tmj maps in it", path);
}

static bool read_lasting(loaded_game *game, const yaml_value *spec, bool wants_folder,
                         throng_error *error)
{
    if (g_str_equal(spec->text, "dropped")) {
        id_map_put(&game->areas.dropped, area_id(spec->key), game);
        return true;
    }
    if (spec->kind != YAML_TEXT &&
        !yaml_expect_keys(spec, (const char *[]){"map", "bounds", NULL}, error))
        return false;
    g_autofree char *path = locate_map(game, map_of(spec));
    bool is_folder = path && g_file_test(path, G_FILE_TEST_IS_DIR);
    if (is_folder != wants_folder)
        return true;
    return is_folder ? add_folder(&game->areas, spec, path, error)
                     : add_lasting(&game->areas, spec, spec->key, path, error);
}

static bool read_all_lasting(loaded_game *game, const yaml_value *list, throng_error *error)
{
    if (list && list->kind == YAML_TEXT) {
        g_autofree char *path = locate_map(game, list);
        return add_folder(&game->areas, list, path, error);
    }
    bool ok = yaml_expect(list, YAML_MAP, error);
    for (int wants_folder = 0; wants_folder < 2; wants_folder++) {
        for (uint32_t index = 0; ok && list && index < list->count; index++)
            ok = read_lasting(game, list->items[index], wants_folder, error);
    }
    return ok;
}

bool areas_load(loaded_game *game, throng_error *error)
{
    game_areas *areas = &game->areas;
    areas->open_world.name = "";
    g_autofree char *path = locate_map(game, game_setting(game, "map"));
    game->map =
        map_load_setting(game_setting(game, "map"), game_setting(game, "bounds"), path, error);
    const yaml_value *instances = game_setting(game, "instances");
    bool ok =
        take_map(areas, &areas->open_world, game->map) && yaml_expect(instances, YAML_MAP, error);
    for (uint32_t index = 0; ok && instances && index < instances->count; index++)
        ok = read_instance(game, instances->items[index], error);
    if (!ok || !read_all_lasting(game, game_setting(game, "areas"), error))
        return false;
    game->geometry = game->map->geometry;
    map_name_files_together(areas->maps.items, areas->maps.count);
    return true;
}

void areas_release(game_areas *areas)
{
    for (uint32_t index = 0; index < areas->all.count; index++)
        g_free(areas->all.items[index].name);
    for (uint32_t index = 0; index < areas->maps.count; index++)
        map_free(areas->maps.items[index]);
    free(areas->all.items);
    free(areas->maps.items);
    free(areas->by_key.entries);
    free(areas->dropped.entries);
}
