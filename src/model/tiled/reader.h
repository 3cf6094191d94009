/* What the files of the Tiled reader share.

   Shapes are placed on the *screen*, in pixels as the editor draws them, since that is where turns
   and offsets apply. They go from there into tiles. */
#pragma once

#include "model/tiled/document.h"
#include "model/tiled/tiled.h"

/* x becomes xx * x + xy * y + dx, and y likewise. */
typedef struct affine {
    double xx, xy, yx, yy, dx, dy;
} affine;

typedef struct outline {
    uint32_t shape; /* THRONG_SHAPE_ */
    ARRAY(flat_point) points;
} outline;

/* A tile of which its tileset says something. */
typedef struct tile {
    const char *class_name;
    const yaml_value *properties;
    flat_point size;       /* In pixels. */
    ARRAY(outline) shapes; /* In the pixels of its image. */
    bool is_solid, is_low;
} tile;

typedef struct tileset {
    tile plain; /* Stands for the tiles of which it says nothing. */
    GHashTable *tiles;
    flat_point offset;
    flat_point anchor; /* Of a tile object, as shares of its width and height. */
    bool fits_grid, keeps_aspect;
} tileset;

/* A tileset, as one map or template numbers it. */
typedef struct numbered_tileset {
    uint32_t first_gid;
    const tileset *set;
} numbered_tileset;

typedef struct placed_tile {
    const tileset *set; /* NULL if no tileset has it. */
    const tile *kind;
    uint32_t gid; /* With the bits that flip it. */
} placed_tile;

/* What a layer takes from the groups around it. */
typedef struct layer_context {
    const char *name;
    flat_point offset;
    bool blocks;
} layer_context;

typedef struct tiled_reader {
    const tiled_options *options;
    tiled_map *map;
    bool is_isometric, is_infinite;
    flat_point grid; /* A tile's size on the screen. */
    affine to_tiles; /* From the screen. */
    ARRAY(numbered_tileset) numbering;
    GHashTable *trees;    /* By path. */
    GHashTable *tilesets; /* By their element. */
    GHashTable *layer_names;
    flat_box painted;
    uint64_t bytes, layer_tiles, parts;
    throng_error error; /* The first. Reading goes on with defaults, and loops stop. */
} tiled_reader;

enum { GID_BITS = 0x0fffffff };

static inline flat_point affine_apply(affine by, flat_point point)
{
    return (flat_point){by.xx * point.x + by.xy * point.y + by.dx,
                        by.yx * point.x + by.yy * point.y + by.dy};
}

static inline affine affine_then(affine first, affine second)
{
    flat_point origin = affine_apply(second, (flat_point){first.dx, first.dy});
    return (affine){second.xx * first.xx + second.xy * first.yx,
                    second.xx * first.xy + second.xy * first.yy,
                    second.yx * first.xx + second.yy * first.yx,
                    second.yx * first.xy + second.yy * first.yy,
                    origin.x,
                    origin.y};
}

static inline affine affine_shift(double x, double y)
{
    return (affine){1, 0, 0, 1, x, y};
}

/* From the pixels in which objects are measured to the screen. On an isometric grid they run along
   its axes, a tile's height to a tile. */
static inline affine affine_projection(bool is_isometric, flat_point grid)
{
    double slope = grid.x / grid.y / 2;
    return is_isometric ? (affine){slope, -slope, 0.5, 0.5} : affine_shift(0, 0);
}

/* Where to put an error: nowhere, if there already is one. */
static inline throng_error *reader_error(tiled_reader *in)
{
    return in->error.code ? NULL : &in->error;
}

static inline bool is_element(const yaml_value *value, const char *tag)
{
    return value->kind == YAML_MAP && g_str_equal(value->key, tag);
}

/* tiled.c. Elements may be NULL. */
const char *reader_text(const yaml_value *element, const char *key, const char *fallback);
double reader_number(tiled_reader *in, const yaml_value *element, const char *key, double fallback);
uint32_t reader_count(tiled_reader *in, const yaml_value *element, const char *key, uint32_t low,
                      uint32_t high);
/* Counts towards TILED_MAX_PARTS. False after any error. */
bool reader_spend(tiled_reader *in, const yaml_value *at, uint64_t parts);
/* The file that an attribute names, which must have `needed` at its top; or NULL. */
const yaml_value *reader_follow(tiled_reader *in, const yaml_value *source, const char *needed);
void reader_note_image(tiled_reader *in, const yaml_value *element);

/* tilesets.c */
numbered_tileset tileset_read(tiled_reader *in, const yaml_value *reference);
void tileset_free(void *set);
/* `sets` are in order of their first ids. */
placed_tile tileset_find(const numbered_tileset *sets, uint32_t count, uint32_t gid);
/* Blocks the tile's own shapes. It is drawn at `size`, with its bottom left at what `to_screen`
   makes of the origin. */
void tile_block(tiled_reader *in, placed_tile placed, flat_point size, affine to_screen);

/* layers.c */
void layers_read(tiled_reader *in, const yaml_value *parent, layer_context around);

/* objects.c */
/* A shape of a tile, on the screen of the tileset's own grid. */
outline object_read_outline(tiled_reader *in, const yaml_value *element, affine projection);
void outline_block(tiled_reader *in, const outline *shape, affine to_screen);
void object_read(tiled_reader *in, const yaml_value *element, const layer_context *layer);

/* properties.c */
const char *properties_class(const yaml_value *element, const char *fallback);
/* Whether it is marked to block, by its class or by a property in `list`, which may be NULL. */
bool properties_say(const yaml_value *list, const char *name, bool fallback);
bool properties_say_solid(const char *class_name, const yaml_value *list, bool fallback);
/* Of two with one name, that of the earlier list counts. Lists may be NULL. */
void properties_read(tiled_reader *in, const yaml_value *const *lists, uint32_t count,
                     throng_object *object);
