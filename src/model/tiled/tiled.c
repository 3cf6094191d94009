/* The map as a whole, and the files that it names. */
#include "base/error.h"
#include "base/file.h"
#include "base/suggest.h"
#include "model/tiled/reader.h"

const char *reader_text(const yaml_value *element, const char *key, const char *fallback)
{
    const yaml_value *value = yaml_find(element, key);
    return value ? value->text : fallback;
}

double reader_number(tiled_reader *in, const yaml_value *element, const char *key, double fallback)
{
    yaml_to_number(yaml_find(element, key), -1e8, 1e8, &fallback, reader_error(in));
    return fallback;
}

/* It may be left out only if it may be 0. */
uint32_t reader_count(tiled_reader *in, const yaml_value *element, const char *key, uint32_t low,
                      uint32_t high)
{
    const yaml_value *value = yaml_find(element, key);
    if (!value && low)
        yaml_fail(element, reader_error(in), "'%s' is missing; save the file again in Tiled", key);
    uint32_t count = low;
    yaml_to_count(value, low, high, &count, reader_error(in));
    return count;
}

bool reader_spend(tiled_reader *in, const yaml_value *at, uint64_t parts)
{
    in->parts += parts;
    if (in->parts > TILED_MAX_PARTS)
        yaml_fail(at, reader_error(in), "the objects have more than %d points and properties",
                  TILED_MAX_PARTS);
    return !in->error.code;
}

static char *read_regular_file(const char *path, size_t *size, throng_error *error)
{
    if (!g_file_test(path, G_FILE_TEST_EXISTS) || g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return file_read(path, TILED_MAX_BYTES, size, error);
    error_set(error, THRONG_INVALID, "%s is not a file", path);
    return NULL;
}

/* `source` is what named it, or NULL. */
static const yaml_value *open_tree(tiled_reader *in, const char *path, const yaml_value *source)
{
    yaml_value *root = g_hash_table_lookup(in->trees, path);
    if (root || in->error.code)
        return root;
    size_t size = 0;
    g_autofree char *text =
        (in->options->read ? in->options->read : read_regular_file)(path, &size, &in->error);
    in->bytes += size;
    if (text && (in->bytes > TILED_MAX_BYTES || g_hash_table_size(in->trees) == TILED_MAX_FILES))
        error_set(&in->error, THRONG_INVALID, "the map has more than %d files, or %d MiB in all",
                  TILED_MAX_FILES, TILED_MAX_BYTES >> 20);
    if (!text || in->error.code) {
        if (source)
            error_prefix(&in->error, "%s:%u", source->file, source->line);
        return NULL;
    }
    char *kept = g_string_chunk_insert(in->map->texts, path);
    root = document_parse(kept, text, size, &in->error);
    if (root) {
        g_hash_table_insert(in->trees, kept, root);
        g_hash_table_add(in->map->documents, g_canonicalize_filename(path, NULL));
    }
    return root;
}

static char *resolve(const yaml_value *source)
{
    g_autofree char *file = g_canonicalize_filename(source->file, NULL);
    g_autofree char *folder = g_path_get_dirname(file);
    return g_canonicalize_filename(source->text, folder);
}

const yaml_value *reader_follow(tiled_reader *in, const yaml_value *source, const char *needed)
{
    g_autofree char *path = resolve(source);
    const yaml_value *root = open_tree(in, path, source);
    if (!root || yaml_find(root, needed))
        return root;
    yaml_fail(source, reader_error(in), "%s is another kind of file: it has no '%s'", source->text,
              needed);
    return NULL;
}

void reader_note_image(tiled_reader *in, const yaml_value *element)
{
    const yaml_value *image = yaml_find(element, "image");
    const yaml_value *source =
        image && image->kind == YAML_MAP ? yaml_find(image, "source") : image;
    if (source && *source->text)
        g_hash_table_add(in->map->images, resolve(source));
}

static void read_grid(tiled_reader *in, const yaml_value *root)
{
    const char *orientation = reader_text(root, "orientation", NULL);
    in->is_isometric = g_strcmp0(orientation, "isometric") == 0;
    if (!orientation)
        yaml_fail(root, reader_error(in), "this is not a map of Tiled's: it has no orientation");
    else if (!in->is_isometric && !g_str_equal(orientation, "orthogonal"))
        yaml_fail(root, reader_error(in), "the grid is %s; use an orthogonal or isometric one",
                  orientation);
    const char *infinite = reader_text(root, "infinite", "");
    in->is_infinite = g_str_equal(infinite, "1") || g_str_equal(infinite, "true");
    double width = reader_count(in, root, "tilewidth", 1, 100000);
    double height = reader_count(in, root, "tileheight", 1, 100000);
    in->grid = (flat_point){width, height};
    in->to_tiles = in->is_isometric ? (affine){1 / width, 1 / height, -1 / width, 1 / height}
                                    : (affine){1 / width, 0, 0, 1 / height};
}

static void read_tilesets(tiled_reader *in, const yaml_value *root)
{
    uint32_t last = 0;
    for (uint32_t index = 0; index < root->count && !in->error.code; index++) {
        if (!is_element(root->items[index], "tileset"))
            continue;
        numbered_tileset next = tileset_read(in, root->items[index]);
        if (next.first_gid < last)
            yaml_fail(root->items[index], reader_error(in),
                      "put the tilesets in order of firstgid");
        last = next.first_gid;
        *ARRAY_PUSH(in->numbering) = next;
    }
}

/* An infinite map's own width and height mean nothing. */
static void read_extent(tiled_reader *in, const yaml_value *root)
{
    flat_box *extent = &in->map->extent;
    *extent = in->painted;
    if (!in->is_infinite || isinf(extent->min[0]))
        *extent = (flat_box){.max = {reader_count(in, root, "width", 1, TILED_MAX_TILES),
                                     reader_count(in, root, "height", 1, TILED_MAX_TILES)}};
    double width = extent->max[0] - extent->min[0];
    double height = extent->max[1] - extent->min[1];
    if (width * height > TILED_MAX_TILES)
        yaml_fail(root, reader_error(in), "the map is %.0f by %.0f tiles; use at most %d in all",
                  width, height, TILED_MAX_TILES);
}

/* A misspelt name would leave walls that block nothing. */
static void check_collision_names(tiled_reader *in, const yaml_value *root)
{
    g_autofree const char **names =
        (const char **)g_hash_table_get_keys_as_array(in->layer_names, NULL);
    for (const char *const *name = in->options->collision; name && *name; name++) {
        g_autofree char *folded = g_utf8_casefold(*name, -1);
        if (!g_hash_table_contains(in->layer_names, folded))
            yaml_fail(root, reader_error(in), "no layer is named '%s'; %s", *name,
                      suggest(folded, names).text);
    }
}

bool tiled_read(const char *path, const tiled_options *options, tiled_map *map, throng_error *error)
{
    map->texts = g_string_chunk_new(4096);
    map->documents = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    map->images = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) trees =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)document_free);
    g_autoptr(GHashTable) tilesets = g_hash_table_new_full(NULL, NULL, NULL, tileset_free);
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    tiled_reader in = {options, map, .trees = trees, .tilesets = tilesets, .layer_names = names};
    in.painted = (flat_box){{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
    const yaml_value *root = open_tree(&in, path, NULL);
    if (root) {
        read_grid(&in, root);
        read_tilesets(&in, root);
        layers_read(&in, root, (layer_context){0});
        read_extent(&in, root);
        check_collision_names(&in, root);
    }
    free(in.numbering.items);
    if (in.error.code && error)
        *error = in.error;
    return !in.error.code;
}

void tiled_release(tiled_map *map)
{
    for (uint32_t index = 0; index < map->objects.count; index++) {
        g_free((void *)map->objects.items[index].points);
        g_free((void *)map->objects.items[index].properties);
    }
    free(map->objects.items);
    free(map->solid.rectangles.items);
    free(map->low.rectangles.items);
    free(map->shut.rectangles.items);
    free(map->doors.items);
    g_clear_pointer(&map->texts, g_string_chunk_free);
    g_clear_pointer(&map->documents, g_hash_table_unref);
    g_clear_pointer(&map->images, g_hash_table_unref);
}
