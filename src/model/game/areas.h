/* The places that world.yaml declares: the open world, lasting areas, and areas that are copied. */
#pragma once

#include "base/bytes.h"
#include "base/id_map.h"

#include <throng/map.h>

enum { MOST_AREAS = 4096 };

typedef struct game_area {
    char *name;      /* "" for the open world. */
    uint64_t key;    /* A hash of the name, by which the log and saves know it. */
    bool is_lasting; /* Its key is then its `instance`. */
    throng_map *map; /* May be the open world's. */
    uint32_t capacity;
    double linger_seconds;
} game_area;

typedef struct game_areas {
    game_area open_world;
    ARRAY(game_area) all;     /* The others. Those that are copied come first. */
    ARRAY(throng_map *) maps; /* Each once, from the open world's. */
    id_map by_key;            /* An index in `all`, plus one. A lasting area has two entries. */
    id_map dropped;
    bool has_lasting;
} game_areas;

struct loaded_game;
struct entity_table;
struct layout;
struct layout_shard;

/* Reads `map`, `bounds`, `instances` and `areas`. Release them whether or not this succeeds. */
bool areas_load(struct loaded_game *game, throng_error *error);
void areas_release(game_areas *areas);

/* The `instance` that a lasting area of this name has. */
throng_id area_id(const char *name);
/* These give NULL if there is none. */
const game_area *areas_find(const game_areas *areas, uint64_t key);
const game_area *areas_find_name(const game_areas *areas, const char *name);
/* What an instance is a copy of is known only to a table that has it. That may be NULL. */
const game_area *areas_at(const game_areas *areas, const struct entity_table *table,
                          throng_id instance);

/* The ids of the doors that stand open there. */
cursor areas_open_doors(const struct entity_table *table, throng_id instance);
/* What operators are told that a zone is of: a lasting area's name, or "*" if areas share it. NULL
   for any other instance. */
const char *areas_label(const game_areas *areas, throng_id instance);
/* Whether a world has a shared zone at all times. A small one has it only while it has instances.
 */
bool areas_need_sharer(const game_areas *areas, const struct layout *plan);
/* What operators are told that a shard is. One that only instances share is an "instance". */
const char *areas_role_name(const game_areas *areas, const struct layout_shard *shard);
/* The bounds of a lasting area. For any other instance, the open world's. */
const throng_box *areas_bounds(const game_areas *areas, throng_id instance);
