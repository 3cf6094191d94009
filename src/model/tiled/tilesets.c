/* Tilesets, and the collision shapes of their tiles. */
#include "model/tiled/reader.h"

#define FLIPPED_ACROSS 0x80000000U
#define FLIPPED_DOWN 0x40000000U
#define FLIPPED_DIAGONALLY 0x20000000U

static void free_tile(void *freed)
{
    tile *kind = freed;
    for (uint32_t index = 0; index < kind->shapes.count; index++)
        free(kind->shapes.items[index].points.items);
    free(kind->shapes.items);
    g_free(kind);
}

void tileset_free(void *set)
{
    g_hash_table_unref(((tileset *)set)->tiles);
    g_free(set);
}

/* That of its part of an image, of its own image, or of the tileset's tiles. */
static double read_side(tiled_reader *in, const yaml_value *element, const char *side,
                        const char *in_json, double size)
{
    size = reader_number(in, yaml_find(element, "image"), side, size);
    size = reader_number(in, element, in_json, size);
    return fmax(1, reader_number(in, element, side, size));
}

/* `grid` is the tileset's, if that is isometric. Its one cell lies at the foot of the image. */
static void read_tile(tiled_reader *in, tileset *set, const yaml_value *element,
                      const flat_point *grid)
{
    tile *kind = g_new0(tile, 1);
    uint32_t id = reader_count(in, element, "id", 0, GID_BITS);
    g_hash_table_insert(set->tiles, GUINT_TO_POINTER(id), kind);
    reader_note_image(in, element);
    kind->class_name = properties_class(element, "");
    kind->properties = yaml_find(element, "properties");
    kind->is_solid = properties_say_solid(kind->class_name, kind->properties, false);
    kind->is_low = properties_say(kind->properties, "low", false);
    kind->size.x = read_side(in, element, "width", "imagewidth", set->plain.size.x);
    kind->size.y = read_side(in, element, "height", "imageheight", set->plain.size.y);

    affine projection = affine_shift(0, 0);
    if (grid)
        projection = affine_then(affine_projection(true, *grid),
                                 affine_shift(grid->x / 2, kind->size.y - grid->y));
    const yaml_value *shapes = yaml_find(element, "objectgroup");
    for (uint32_t index = 0; shapes && index < shapes->count && !in->error.code; index++) {
        const yaml_value *shape = shapes->items[index];
        if (is_element(shape, "object") &&
            properties_say_solid("", yaml_find(shape, "properties"), true))
            *ARRAY_PUSH(kind->shapes) = object_read_outline(in, shape, projection);
    }
}

static flat_point read_anchor(tiled_reader *in, const yaml_value *element)
{
    static const char *const places[] = {"topleft",     "top",         "topright",   "left",
                                         "center",      "right",       "bottomleft", "bottom",
                                         "bottomright", "unspecified", NULL};
    enum { BOTTOM_LEFT = 6, BOTTOM = 7, UNSPECIFIED = 9 };
    int place = UNSPECIFIED;
    yaml_to_choice(yaml_find(element, "objectalignment"), places, &place, reader_error(in));
    if (place == UNSPECIFIED)
        place = in->is_isometric ? BOTTOM : BOTTOM_LEFT;
    div_t cell = div(place, 3);
    return (flat_point){cell.rem * 0.5, cell.quot * 0.5};
}

static tileset *read_tileset(tiled_reader *in, const yaml_value *element)
{
    tileset *set = g_new0(tileset, 1);
    g_hash_table_insert(in->tilesets, (void *)element, set);
    set->tiles = g_hash_table_new_full(NULL, NULL, NULL, free_tile);
    set->plain.class_name = "";
    set->plain.size = (flat_point){fmax(1, reader_number(in, element, "tilewidth", in->grid.x)),
                                   fmax(1, reader_number(in, element, "tileheight", in->grid.y))};
    const yaml_value *offset = yaml_find(element, "tileoffset");
    set->offset =
        (flat_point){reader_number(in, offset, "x", 0), reader_number(in, offset, "y", 0)};
    set->anchor = read_anchor(in, element);
    set->fits_grid = g_str_equal(reader_text(element, "tilerendersize", ""), "grid");
    set->keeps_aspect = g_str_has_prefix(reader_text(element, "fillmode", ""), "preserve-aspect");
    reader_note_image(in, element);
    if (yaml_find(element, "tiles"))
        yaml_fail(element, reader_error(in), "this JSON is from before Tiled 1.2; save it again");

    const yaml_value *grid = yaml_find(element, "grid");
    bool is_isometric = g_str_equal(reader_text(grid, "orientation", ""), "isometric");
    flat_point cell = {fmax(1, reader_number(in, grid, "width", 1)),
                       fmax(1, reader_number(in, grid, "height", 1))};
    for (uint32_t index = 0; index < element->count && !in->error.code; index++) {
        if (is_element(element->items[index], "tile"))
            read_tile(in, set, element->items[index], is_isometric ? &cell : NULL);
    }
    return set;
}

numbered_tileset tileset_read(tiled_reader *in, const yaml_value *reference)
{
    const yaml_value *source = yaml_find(reference, "source");
    const yaml_value *element = source ? reader_follow(in, source, "tilewidth") : reference;
    const tileset *set = g_hash_table_lookup(in->tilesets, element);
    if (element && !set)
        set = read_tileset(in, element);
    return (numbered_tileset){reader_count(in, reference, "firstgid", 1, GID_BITS), set};
}

placed_tile tileset_find(const numbered_tileset *sets, uint32_t count, uint32_t gid)
{
    uint32_t id = gid & GID_BITS;
    while (count > 1) {
        uint32_t half = count / 2;
        bool is_later = sets[half].first_gid <= id;
        sets += is_later ? half : 0;
        count = is_later ? count - half : half;
    }
    if (!count || id < sets->first_gid || !sets->set)
        return (placed_tile){.gid = gid};
    const tile *kind =
        g_hash_table_lookup(sets->set->tiles, GUINT_TO_POINTER(id - sets->first_gid));
    return (placed_tile){sets->set, kind ? kind : &sets->set->plain, gid};
}

void tile_block(tiled_reader *in, placed_tile placed, flat_point size, affine to_screen)
{
    const tile *kind = placed.kind;
    flat_point scale = {size.x / kind->size.x, size.y / kind->size.y};
    if (placed.set->keeps_aspect) {
        scale.x = fmin(scale.x, scale.y);
        scale.y = scale.x;
    }

    /* The image is scaled and flipped about its middle, and its bottom left then put in place. */
    affine image = affine_shift(-kind->size.x / 2, -kind->size.y / 2);
    image = affine_then(image, (affine){scale.x, 0, 0, scale.y});
    if (placed.gid & FLIPPED_DIAGONALLY) {
        image = affine_then(image, (affine){0, 1, 1, 0});
        size = (flat_point){size.y, size.x};
    }
    image = affine_then(image, (affine){.xx = placed.gid & FLIPPED_ACROSS ? -1 : 1,
                                        .yy = placed.gid & FLIPPED_DOWN ? -1 : 1,
                                        .dx = placed.set->offset.x * scale.x + size.x / 2,
                                        .dy = placed.set->offset.y * scale.y - size.y / 2});
    for (uint32_t index = 0; index < kind->shapes.count && !in->map->solid.is_full; index++)
        outline_block(in, &kind->shapes.items[index], affine_then(image, to_screen));
}
