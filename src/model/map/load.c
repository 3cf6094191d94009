#include "base/error.h"
#include "base/file.h"
#include "base/hash.h"
#include "model/geometry/map.h"
#include "model/map/loaded_map.h"

#define FARTHEST 1e6

enum { MOST_DOORS = 1000 };

static throng_geometry *create_within(const double *bounds)
{
    return geometry_create((throng_vec3){bounds[0], bounds[1], -FARTHEST},
                           (throng_vec3){bounds[2], bounds[3], FARTHEST});
}

static bool load_boxes(throng_map *map, const map_options *options, throng_error *error)
{
    static const double usual[] = {-1000, -1000, 1000, 1000};
    map->geometry = create_within(options->bounds ? options->bounds : usual);
    if (!options->file)
        return true;
    if (options->tiled.scale || options->tiled.collision || options->height)
        return error_set(error, THRONG_INVALID,
                         "%s is a map of boxes, which takes no scale, collision or height",
                         options->file);
    yaml_value *root = yaml_read_file(options->file, error);
    bool ok = root && map_parse(root, map->geometry, error);
    yaml_free(root);
    return ok;
}

/* False if it lies too far out. */
static bool scale_rectangle(const flat_box *tiles, double scale, double *sides)
{
    bool ok = true;
    for (int axis = 0; axis < 2; axis++) {
        sides[axis] = tiles->min[axis] * scale;
        sides[axis + 2] = tiles->max[axis] * scale;
        ok &= sides[axis] >= -FARTHEST && sides[axis + 2] <= FARTHEST;
    }
    return ok;
}

/* False if any lies too far out. */
static bool add_boxes(throng_map *map, const cover *solid, const char *name, uint32_t blocks,
                      float height)
{
    uint32_t made_of = map->geometry->material_count++;
    material *made = &map->geometry->materials[made_of];
    g_strlcpy(made->name, name, sizeof made->name);
    made->blocks = blocks;
    for (uint32_t index = 0; index < solid->rectangles.count; index++) {
        double sides[4];
        if (!scale_rectangle(&solid->rectangles.items[index], map->scale, sides))
            return false;
        geometry_add_box(map->geometry, (throng_vec3){sides[0], sides[1], 0},
                         (throng_vec3){sides[2], sides[3], height}, made_of);
    }
    return true;
}

static bool build_walls(throng_map *map, const map_options *options, throng_error *error)
{
    cover *solid = &map->art.solid;
    const cover *shut = &map->art.shut;
    cover *low = &map->art.low;
    cover_merge(solid);
    cover_merge(low);
    if (solid->is_full || low->is_full || shut->is_full ||
        solid->rectangles.count + low->rectangles.count + shut->rectangles.count >
            GEOMETRY_MAX_BOXES)
        return error_set(error, THRONG_INVALID,
                         "%s: what blocks comes to more than %d boxes; use fewer or plainer shapes",
                         options->file, GEOMETRY_MAX_BOXES);
    if (map->art.doors.count > MOST_DOORS)
        return error_set(error, THRONG_INVALID, "%s has more than %d doors; divide it into areas",
                         options->file, MOST_DOORS);
    double sides[4];
    bool is_near = scale_rectangle(&map->art.extent, map->scale, sides);
    map->geometry = create_within(options->bounds ? options->bounds : sides);
    float height = options->height ? options->height : 3;
    const uint32_t all = THRONG_BLOCKS_MOVEMENT | THRONG_BLOCKS_RAYS;
    is_near =
        is_near && add_boxes(map, solid, "collision", all, height) &&
        (!low->rectangles.count || add_boxes(map, low, "low", THRONG_BLOCKS_MOVEMENT, height)) &&
        (!map->art.doors.count || add_boxes(map, shut, "door", all, height));
    return is_near || error_set(error, THRONG_INVALID,
                                "%s reaches over a million metres from the origin; lower its "
                                "scale, or remove what lies that far out",
                                options->file);
}

/* A map of boxes may have any name, and may be written as JSON too. */
static bool load_any(throng_map *map, const map_options *options, throng_error *error)
{
    static const char *const of_tiled[] = {".tmx", ".tmj", ".tsx", ".tsj", ".xml", NULL};
    static const char *const of_either[] = {".json", ".map", NULL};
    g_autofree char *text = NULL;
    if (map_has_ending(options->file, of_either))
        text = file_read(options->file, TILED_MAX_BYTES, &(size_t){0}, NULL);
    bool is_grid = text && g_str_has_prefix(text, "type ");
    bool is_tiled =
        map_has_ending(options->file, of_tiled) || (text && strstr(text, "\"tilewidth\""));
    if (!is_grid && !is_tiled)
        return load_boxes(map, options, error);
    tiled_options tiled = options->tiled;
    tiled.scale = tiled.scale ? tiled.scale : 1;
    map->scale = tiled.scale;
    bool ok = is_grid ? moving_ai_parse(options->file, text, &map->art, error)
                      : tiled_read(options->file, &tiled, &map->art, error);
    return ok && build_walls(map, options, error);
}

throng_map *map_load(const map_options *options, throng_error *error)
{
    throng_map *map = g_new0(throng_map, 1);
    if (!load_any(map, options, error)) {
        map_free(map);
        return NULL;
    }
    map->file = options->file ? g_canonicalize_filename(options->file, NULL) : NULL;
    map_name_files(map);
    geometry_finish(map->geometry);
    map->paths = pathfinder_create(map->geometry);
    geometry_write(map->geometry, &map->bytes);
    map->hash = hash_bytes(0, map->bytes.items, map->bytes.count) | 1;
    return map;
}

/* One name, or a list. */
static bool read_names(const yaml_value *value, GPtrArray *names, throng_error *error)
{
    bool is_list = value && value->kind == YAML_LIST;
    for (uint32_t index = 0; value && index < (is_list ? value->count : 1); index++) {
        const char *name = NULL;
        if (!yaml_to_text(is_list ? value->items[index] : value, &name, error))
            return false;
        g_ptr_array_add(names, (char *)name);
    }
    g_ptr_array_add(names, NULL);
    return true;
}

static bool read_options(const yaml_value *map, map_options *options, GPtrArray *names,
                         throng_error *error)
{
    static const char *const keys[] = {"file", "scale", "collision", "height", NULL};
    if (!map || map->kind != YAML_MAP)
        return yaml_to_text(map, &options->file, error);
    return yaml_expect_keys(map, keys, error) &&
           yaml_to_text(yaml_find(map, "file"), &options->file, error) &&
           yaml_to_number(yaml_find(map, "scale"), 0.01, 1000, &options->tiled.scale, error) &&
           yaml_to_number(yaml_find(map, "height"), 0.01, 1e4, &options->height, error) &&
           read_names(yaml_find(map, "collision"), names, error) &&
           (options->file || yaml_fail(map, error, "the map has no file; add 'file: town.tmx'"));
}

const char *map_setting_path(const yaml_value *map)
{
    const yaml_value *file = map && map->kind == YAML_MAP ? yaml_find(map, "file") : map;
    return file && file->kind == YAML_TEXT ? file->text : NULL;
}

throng_map *map_load_setting(const yaml_value *map, const yaml_value *bounds, const char *path,
                             throng_error *error)
{
    double sides[4] = {0};
    map_options options = {.bounds = bounds ? sides : NULL};
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    if (!yaml_to_numbers(bounds, 4, -FARTHEST, FARTHEST, sides, error) ||
        !read_options(map, &options, names, error))
        return NULL;
    if (bounds && (sides[0] >= sides[2] || sides[1] >= sides[3])) {
        yaml_fail(bounds, error,
                  "bounds hold nothing; write [least x, least y, greatest x, greatest y]");
        return NULL;
    }
    options.file = path;
    options.tiled.collision = names->len > 1 ? (const char *const *)names->pdata : NULL;
    return map_load(&options, error);
}

void map_free(throng_map *map)
{
    if (!map)
        return;
    pathfinder_free(map->paths);
    geometry_free(map->geometry);
    if (!map->is_variant) {
        tiled_release(&map->art);
        g_clear_pointer(&map->published, g_hash_table_unref);
        free(map->bytes.items);
        g_free(map->file);
    }
    g_free(map);
}
