/* Layers and their groups, and the tiles in them, however those are encoded. */
#include "model/tiled/reader.h"

#include <zlib.h>
#include <zstd.h>

/* Each of these is true if it gives exactly `count` tiles. */

static bool decode_commas(const char *text, uint32_t *gids, size_t count)
{
    for (size_t index = 0; index < count; index++) {
        /* Most tiles of most layers are empty, and parsing them took much of a map's loading. */
        if (text[0] == '0' && text[1] == ',') {
            gids[index] = 0;
            text += 2;
            continue;
        }
        char *end;
        uint64_t gid = g_ascii_strtoull(text, &end, 10);
        if (end == text || gid > UINT32_MAX)
            return false;
        gids[index] = gid;
        text = end + strspn(end, " \t\r\n");
        text += *text == ',';
    }
    return !text[strspn(text, " \t\r\n")];
}

static bool decode_deflate(uint8_t *bytes, size_t size, uint32_t *gids, size_t count)
{
    enum { ZLIB_OR_GZIP = 32 };
    z_stream stream = {.next_in = bytes, .avail_in = size, .next_out = (uint8_t *)gids};
    stream.avail_out = count * sizeof *gids;
    bool ok = inflateInit2(&stream, MAX_WBITS + ZLIB_OR_GZIP) == Z_OK &&
              inflate(&stream, Z_FINISH) == Z_STREAM_END && stream.avail_out == 0;
    inflateEnd(&stream);
    return ok;
}

static bool decode(tiled_reader *in, const yaml_value *format, const char *text, uint32_t *gids,
                   size_t count)
{
    static const char *const encodings[] = {"csv", "base64", NULL};
    static const char *const compressions[] = {"zlib", "gzip", "zstd", NULL};
    enum { NONE = -1, ZSTD = 2 };
    int is_base64 = 0;
    int compression = NONE;
    yaml_to_choice(yaml_find(format, "encoding"), encodings, &is_base64, reader_error(in));
    if (!is_base64)
        return decode_commas(text, gids, count);
    if (*reader_text(format, "compression", ""))
        yaml_to_choice(yaml_find(format, "compression"), compressions, &compression,
                       reader_error(in));
    gsize size = 0;
    g_autofree uint8_t *bytes = g_base64_decode(text, &size);
    size_t wanted = count * sizeof *gids;
    if (compression == ZSTD)
        return ZSTD_decompress(gids, wanted, bytes, size) == wanted;
    if (compression != NONE)
        return decode_deflate(bytes, size, gids, count);
    memcpy(gids, bytes, MIN(size, wanted));
    return size == wanted;
}

static void place_tile(tiled_reader *in, const layer_context *layer, double column, double row,
                       uint32_t gid)
{
    flat_box *painted = &in->painted;
    *painted = (flat_box){{MIN(painted->min[0], column), MIN(painted->min[1], row)},
                          {MAX(painted->max[0], column + 1), MAX(painted->max[1], row + 1)}};
    placed_tile placed = tileset_find(in->numbering.items, in->numbering.count, gid);
    if (layer->blocks || (placed.kind && placed.kind->is_solid)) {
        flat_point shift = affine_apply(in->to_tiles, layer->offset);
        cover *all = placed.kind && placed.kind->is_low ? &in->map->low : &in->map->solid;
        cover_add_rectangle(all, (flat_box){{column + shift.x, row + shift.y},
                                            {column + shift.x + 1, row + shift.y + 1}});
    } else if (placed.kind && placed.kind->shapes.count) {
        /* The bottom left of the box around its cell. */
        flat_point corner = {column, row + 1};
        if (in->is_isometric)
            corner = (flat_point){(column - row - 1) / 2, (column + row) / 2 + 1};
        tile_block(in, placed, placed.set->fits_grid ? in->grid : placed.kind->size,
                   affine_shift(corner.x * in->grid.x + layer->offset.x,
                                corner.y * in->grid.y + layer->offset.y));
    }
}

/* `area` is a chunk or a whole layer. `format` has only the attributes that say how to decode. */
static void read_area(tiled_reader *in, const yaml_value *area, const yaml_value *format,
                      const layer_context *layer)
{
    const yaml_value *data = yaml_find(area, "data");
    data = data ? data : area;
    double left = floor(reader_number(in, area, "x", 0));
    double top = floor(reader_number(in, area, "y", 0));
    size_t width = reader_count(in, area, "width", 1, TILED_MAX_TILES);
    size_t height = reader_count(in, area, "height", 1, TILED_MAX_TILES);
    in->layer_tiles += width * height;
    if (width * height > TILED_MAX_TILES || in->layer_tiles > TILED_MAX_LAYER_TILES)
        yaml_fail(area, reader_error(in), "use at most %d tiles in a layer, and %d in all layers",
                  TILED_MAX_TILES, TILED_MAX_LAYER_TILES);
    if (in->error.code)
        return;
    g_autofree uint32_t *gids = g_new0(uint32_t, width * height);
    if (!decode(in, format, data->text, gids, width * height))
        yaml_fail(data, reader_error(in), "layer '%s' is damaged: this is not %zu by %zu tiles",
                  layer->name, width, height);
    for (size_t row = 0; row < height && !in->error.code; row++) {
        for (size_t column = 0; column < width; column++) {
            uint32_t gid = gids[row * width + column];
            if (gid & GID_BITS)
                place_tile(in, layer, left + column, top + row, gid);
        }
    }
}

static void read_tiles(tiled_reader *in, const yaml_value *element, const layer_context *layer)
{
    /* XML has the encoding and the chunks inside the data, and JSON beside it. */
    const yaml_value *data = yaml_find(element, "data");
    const yaml_value *holder = data && data->kind == YAML_MAP ? data : element;
    yaml_value *attributes[2];
    yaml_value format = {YAML_MAP, .items = attributes};
    for (int index = 0; index < 2; index++) {
        const yaml_value *found = yaml_find(holder, index ? "compression" : "encoding");
        if (found)
            attributes[format.count++] = (yaml_value *)found;
    }
    for (uint32_t index = 0; index < holder->count && !in->error.code; index++) {
        if (is_element(holder->items[index], "chunk"))
            read_area(in, holder->items[index], &format, layer);
    }
    /* A layer of an infinite map may have no chunks at all. */
    if (data && (!in->is_infinite || data->text[strspn(data->text, " \t\r\n")]))
        read_area(in, element, &format, layer);
}

static bool is_collision_layer(tiled_reader *in, const char *name)
{
    char *folded = g_utf8_casefold(name, -1);
    bool blocks = g_str_equal(folded, "collision");
    for (const char *const *other = in->options->collision; other && *other; other++) {
        g_autofree char *wanted = g_utf8_casefold(*other, -1);
        blocks |= g_str_equal(folded, wanted);
    }
    g_hash_table_add(in->layer_names, folded);
    return blocks;
}

static void read_layer(tiled_reader *in, const yaml_value *element, layer_context layer)
{
    layer.name = g_string_chunk_insert(in->map->texts, reader_text(element, "name", ""));
    layer.offset.x += reader_number(in, element, "offsetx", 0);
    layer.offset.y += reader_number(in, element, "offsety", 0);
    layer.blocks |= is_collision_layer(in, layer.name);
    layer.blocks = properties_say_solid(reader_text(element, "class", ""),
                                        yaml_find(element, "properties"), layer.blocks);
    reader_note_image(in, element);
    if (is_element(element, "layer"))
        read_tiles(in, element, &layer);
    layers_read(in, element, layer);
    if (in->map->solid.is_full)
        yaml_fail(element, reader_error(in),
                  "what blocks has too many pieces by layer '%s'; use fewer or plainer shapes",
                  layer.name);
}

void layers_read(tiled_reader *in, const yaml_value *parent, layer_context around)
{
    static const char *const layers[] = {"layer", "objectgroup", "imagelayer", "group", NULL};
    for (uint32_t index = 0; index < parent->count && !in->error.code; index++) {
        const yaml_value *child = parent->items[index];
        if (child->kind == YAML_MAP && g_strv_contains(layers, child->key))
            read_layer(in, child, around);
        else if (is_element(parent, "objectgroup") && around.name && is_element(child, "object"))
            object_read(in, child, &around);
    }
}
