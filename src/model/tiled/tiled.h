/* Reads a map of the Tiled editor, with its tilesets and templates. docs/maps.md has the rules. */
#pragma once

#include "model/geometry/cover.h"

#include <throng/map.h>

#include <glib.h>

enum {
    TILED_MAX_BYTES = 32 << 20, /* Of a map and the files that it names, together. */
    TILED_MAX_FILES = 10000,
    TILED_MAX_DEPTH = 64,
    TILED_MAX_VALUES = 2000000, /* Elements and attributes in a file. Tiles do not count. */
    TILED_MAX_TILES = 4096 * 4096,
    TILED_MAX_LAYER_TILES = 4 * TILED_MAX_TILES, /* In all layers together. */
    TILED_MAX_PARTS = 2000000,                   /* Points and properties, over all objects. */
};

typedef struct tiled_options {
    double scale;                 /* Of objects. What blocks stays in tiles. */
    const char *const *collision; /* More layers that block, ending with NULL; or NULL. */
    /* Stands in for file_read, or is NULL. */
    char *(*read)(const char *path, size_t *size, throng_error *error);
} tiled_options;

/* An object that blocks only while it is shut. */
typedef struct tiled_door {
    uint32_t id;
    uint32_t first, count; /* Of the rectangles in `shut`. */
} tiled_door;

typedef struct tiled_map {
    flat_box extent; /* In whole tiles. */
    cover solid, shut;
    cover low; /* It stops movement, and not rays. */
    ARRAY(tiled_door) doors;
    ARRAY(throng_object) objects;
    GStringChunk *texts;
    GHashTable *documents, *images; /* Sets of absolute paths. An image may be missing. */
} tiled_map;

/* Fills a map that is all zeroes. Release it whether or not this succeeds. */
bool tiled_read(const char *path, const tiled_options *options, tiled_map *map,
                throng_error *error);
void tiled_release(tiled_map *map);
