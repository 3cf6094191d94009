#include "model/geometry/map.h"

#include <glib.h>

typedef struct map_parser {
    throng_geometry *geometry;
    const char *names[GEOMETRY_MAX_MATERIALS + 1];
    double heights[GEOMETRY_MAX_MATERIALS];
    int material_of_tile[128]; /* Its index plus one, or 0. */
    throng_error *error;
} map_parser;

static bool parse_material(map_parser *in, const yaml_value *spec)
{
    static const char *const keys[] = {"tile", "blocks", "height", NULL};
    static const char *const blockers[] = {"nothing", "movement", "rays", "all", NULL};
    uint32_t index = in->geometry->material_count;
    if (index == GEOMETRY_MAX_MATERIALS || strlen(spec->key) > GEOMETRY_MAX_NAME)
        return yaml_fail(spec, in->error,
                         "use at most %d materials, with names of %d bytes at most",
                         GEOMETRY_MAX_MATERIALS, GEOMETRY_MAX_NAME);
    int blocks = 0;
    int taken = 0;
    if (yaml_to_choice(&(yaml_value){YAML_TEXT, spec->file, .key = "", .text = spec->key},
                       in->names, &taken, NULL))
        return yaml_fail(spec, in->error, "'%s' differs from '%s' only in case; rename one",
                         spec->key, in->names[taken]);
    const char *tile = NULL;
    in->heights[index] = 3;
    if (!yaml_expect_keys(spec, keys, in->error) ||
        !yaml_to_choice(yaml_find(spec, "blocks"), blockers, &blocks, in->error) ||
        !yaml_to_number(yaml_find(spec, "height"), 0, 1e4, &in->heights[index], in->error) ||
        !yaml_to_text(yaml_find(spec, "tile"), &tile, in->error))
        return false;
    if (tile && (!g_ascii_isgraph(tile[0]) || tile[1] || tile[0] == '.' ||
                 in->material_of_tile[(int)tile[0]]))
        return yaml_fail(spec, in->error,
                         "tile is '%s'; use one ASCII character that is not '.' and not yet taken",
                         tile);
    if (tile)
        in->material_of_tile[(int)tile[0]] = (int)index + 1;
    material *made = &in->geometry->materials[in->geometry->material_count++];
    g_strlcpy(made->name, spec->key, sizeof made->name);
    made->blocks = blocks;
    in->names[index] = made->name;
    return true;
}

static bool add_box(map_parser *in, const yaml_value *at, const double *min, const double *max,
                    int made_of)
{
    if (in->geometry->boxes.count == GEOMETRY_MAX_BOXES)
        return yaml_fail(at, in->error, "the map has more than %d boxes", GEOMETRY_MAX_BOXES);
    if (min[0] > max[0] || min[1] > max[1] || min[2] > max[2])
        return yaml_fail(at, in->error, "this box's min lies beyond its max; swap them");
    geometry_add_box(in->geometry, (throng_vec3){min[0], min[1], min[2]},
                     (throng_vec3){max[0], max[1], max[2]}, made_of);
    return true;
}

static bool parse_box(map_parser *in, const yaml_value *spec)
{
    static const char *const keys[] = {"material", "min", "max", NULL};
    int made_of = 0;
    double min[3] = {0};
    double max[3] = {0};
    if (!yaml_expect_keys(spec, keys, in->error))
        return false;
    if (spec->count != 3)
        return yaml_fail(spec, in->error, "a box needs material, min and max");
    return yaml_to_choice(yaml_find(spec, "material"), in->names, &made_of, in->error) &&
           yaml_to_numbers(yaml_find(spec, "min"), 3, -1e6, 1e6, min, in->error) &&
           yaml_to_numbers(yaml_find(spec, "max"), 3, -1e6, 1e6, max, in->error) &&
           add_box(in, spec, min, max, made_of);
}

/* Takes the largest run of like tiles from here, and as many rows of it as match, out of `rows`. */
static void claim_rectangle(char **rows, size_t row, size_t column, size_t *width, size_t *height)
{
    const char tile[] = {rows[row][column], 0};
    *width = strspn(rows[row] + column, tile);
    for (*height = 0; rows[row + *height]; ++*height) {
        char *line = rows[row + *height];
        if (strnlen(line, column + 1) <= column || strspn(line + column, tile) < *width)
            break;
        memset(line + column, '.', *width);
    }
}

static bool parse_tiles(map_parser *in, const yaml_value *tiles, double size)
{
    g_auto(GStrv) rows = g_strsplit(tiles->text, "\n", 0);
    throng_vec3 origin = in->geometry->bounds.min;
    throng_vec3 far = in->geometry->bounds.max;
    for (size_t row = 0; rows[row]; row++) {
        for (size_t column = 0; rows[row][column]; column++) {
            unsigned char tile = rows[row][column];
            if (tile == '.' || tile == ' ')
                continue;
            yaml_value line = {.file = tiles->file, .line = tiles->line + 1 + row};
            int made_of = tile < 128 ? in->material_of_tile[tile] - 1 : -1;
            if (made_of < 0)
                return yaml_fail(&line, in->error, "no material has the tile '%c' in column %zu",
                                 tile < 128 ? tile : '?', column + 1);
            size_t width;
            size_t height;
            claim_rectangle(rows, row, column, &width, &height);
            double min[] = {origin.x + column * size, origin.y + row * size, 0};
            double max[] = {min[0] + width * size, min[1] + height * size, in->heights[made_of]};
            if (max[0] - size >= far.x || max[1] - size >= far.y)
                return yaml_fail(&line, in->error,
                                 "the tile in column %zu lies outside the world; widen its bounds, "
                                 "lower tile_size, or check that 'tiles:' is followed by '|'",
                                 column + width);
            if (!add_box(in, &line, min, max, made_of))
                return false;
        }
    }
    return true;
}

bool map_parse(const yaml_value *root, throng_geometry *geometry, throng_error *error)
{
    static const char *const keys[] = {"version", "materials", "boxes", "tile_size", "tiles", NULL};
    map_parser in = {.geometry = geometry, .error = error};
    const yaml_value *materials = yaml_find(root, "materials");
    const yaml_value *boxes = yaml_find(root, "boxes");
    const yaml_value *tiles = yaml_find(root, "tiles");
    if (root->kind == YAML_BLANK)
        return yaml_fail(root, error,
                         "the map is empty; fill it in, or take 'map' out of world.yaml");
    double tile_size = 1;
    bool ok = yaml_expect_version(root, 1, error) && yaml_expect_keys(root, keys, error) &&
              yaml_to_number(yaml_find(root, "tile_size"), 0.01, 1000, &tile_size, error) &&
              yaml_expect(materials, YAML_MAP, error) && yaml_expect(boxes, YAML_LIST, error) &&
              yaml_expect(tiles, YAML_TEXT, error);
    for (uint32_t index = 0; ok && materials && index < materials->count; index++)
        ok = parse_material(&in, materials->items[index]);
    for (uint32_t index = 0; ok && boxes && index < boxes->count; index++)
        ok = parse_box(&in, boxes->items[index]);
    return ok && (!tiles || parse_tiles(&in, tiles, tile_size));
}
