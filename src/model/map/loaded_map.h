/* A map, loaded from a file of any format. It knows nothing of the game that it belongs to. */
#pragma once

#include "base/yaml.h"
#include "model/geometry/boxes.h"
#include "model/path/path.h"
#include "model/tiled/tiled.h"

struct throng_map {
    throng_geometry *geometry;
    pathfinder *paths;
    char *file;              /* Absolute, or NULL for a world with no map. */
    const char *public_name; /* The end of `file` that a page asks for; NULL unless from Tiled. */
    double scale;            /* The side of a tile, or 0 for a map of boxes. */
    tiled_map art;           /* Its extent, objects and files. All zeroes for a map of boxes. */
    buffer bytes;            /* The geometry as clients get it, with every door shut. */
    uint64_t hash;           /* Of those. Never 0. */
    GHashTable *published;   /* As tiled_publish fills it, once a page has asked. */
    bool is_variant;         /* It owns only its geometry and paths. */
};

/* Zero selects the default. */
typedef struct map_options {
    const char *file;
    const double *bounds; /* Least x and y, then greatest. */
    double height;        /* Of what blocks on a map of tiles. */
    tiled_options tiled;
} map_options;

/* These return NULL on failure. */
throng_map *map_load(const map_options *options, throng_error *error);
/* The path that world.yaml's `map` names, as it is written; or NULL. */
const char *map_setting_path(const yaml_value *map);
/* By that `map` and `bounds`, either of which may be NULL. `path` is where that file is. */
throng_map *map_load_setting(const yaml_value *map, const yaml_value *bounds, const char *path,
                             throng_error *error);
void map_free(throng_map *map);

/* Here `open` is a u32 for the id of each door that stands open. */
bool map_lists_door(cursor open, uint32_t id);
bool map_has_door(const throng_map *map, uint32_t id);
/* For geometry_read_openings. */
void map_write_openings(const throng_map *map, cursor open, buffer *out);
/* A variant, which the map must outlive. */
throng_map *map_open_doors(const throng_map *map, cursor open);

/* A page names a map's files from the nearest folder that holds them all, so that the paths in them
   work as URLs. Gives the path of the public one so named, to release with g_free; or NULL. For all
   but an image, send `contents` in its place, which belong to the map. */
char *map_find_file(const throng_map *map, const char *name, GBytes **contents);
/* Whether this absolute path is a map of tiles, or one of its tilesets or templates. */
bool map_is_read_from(const throng_map *map, const char *path);
/* The absolute paths of all that it is read from or drawn with. They belong to the map. */
GPtrArray *map_list_files(const throng_map *map);
/* Sets `public_name`, and makes `published`. */
void map_name_files(throng_map *map);
/* Names the files of several maps from one folder, so that a page fetches what they share once. */
void map_name_files_together(throng_map *const *maps, uint32_t count);
/* In any case. `path` may be NULL. */
bool map_has_ending(const char *path, const char *const *endings);

/* A grid of Moving AI's benchmarks. Sets the extent, and what is solid. */
bool moving_ai_parse(const char *file, const char *text, tiled_map *map, throng_error *error);
