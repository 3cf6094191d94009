/* A game, loaded: its world.yaml, schema, map, module and assets. Read-only once loaded, so every
   thread of a process shares one. */
#pragma once

#include "base/yaml.h"
#include "model/game/areas.h"
#include "model/game/latency.h"
#include "model/schema/schema.h"

#include <throng/game.h>

#include <glib.h>

enum { MAX_VIEW_SCALE = 4 };

enum { LEAST_BYTES_A_TICK = 300 }; /* For one player. */

typedef struct loaded_game {
    char *folder; /* Absolute. */
    const char *name;
    char *page_folder, *bots_path; /* NULL if it has none. */
    schema *schema;
    throng_map *map;           /* The open world's. */
    throng_geometry *geometry; /* The map's. */
    const schema_type *avatar;
    game_areas areas;

    bool guests;
    uint32_t tick_us;
    uint32_t grace_seconds;
    uint32_t bandwidth; /* Bytes a second for one player. */
    uint32_t inputs_per_second;
    uint32_t max_players; /* On one mirror. */
    float view_radius, reach;
    double save_seconds, patience_seconds;
    uint32_t directory_shards; /* 0 leaves it to the number of zones. */
    double joins_per_second;   /* From one address. */
    latency_settings latency;

    throng_game callbacks;
    const void *assets;
    buffer client_schema; /* As a welcome holds it. */
    uint32_t hash;        /* Equal in processes that can share a world. */

    yaml_value *file, *overrides;
    char *module_path;
    void *module;
    uint32_t build;      /* A hash of the module. Never 0. */
    bool finds_accounts; /* It may call throng_find_account. */
    GPtrArray *allocations;

    uint64_t release; /* The number of the order that it was loaded for, or 0. */
    char *source;     /* The folder that its author edits. */
    char *settings;   /* As it was given them. Never NULL. */
    /* Of a release: a path that begins with the first is found under the second. Or NULL. */
    char *origin, *root;
    GHashTable *located; /* Of each path that game_locate has given, whether it was absolute. */
    _Atomic uint32_t sharers;
} loaded_game;

/* All but the folder may be NULL. */
typedef struct game_request {
    const char *folder;
    const char *settings;         /* "key=value" lines that override world.yaml. */
    const throng_game *callbacks; /* In place of the module's. They need no schema hash. */
    const char *origin, *root;
} game_request;

/* How a role comes by the game of a release. It gives NULL until that is loaded. */
typedef struct game_finder {
    const loaded_game *(*find)(void *user, uint64_t release); /* May be NULL. */
    void *user;
} game_finder;

static inline const loaded_game *game_find(game_finder finder, uint64_t release)
{
    return finder.find ? finder.find(finder.user, release) : NULL;
}

/* Where the running program is. */
char *game_program_folder(void);

/* NULL if no game of this name comes with Throng. */
char *game_bundled_folder(const char *name);
/* The folder of a game given by its path, or by the name of one that comes with Throng. */
char *game_find_folder(const char *given);

/* These return NULL on failure. */
loaded_game *game_open(const game_request *files, throng_error *error);
loaded_game *game_load(const char *folder, const char *settings, throng_error *error);
loaded_game *game_load_with(const char *folder, const char *settings, const throng_game *callbacks,
                            throng_error *error);
/* Without its module, for a role that runs no game code. */
loaded_game *game_load_files(const char *folder, const char *settings, throng_error *error);
/* One of the games that come with Throng. */
loaded_game *game_load_bundled(const char *name, const char *settings, throng_error *error);
/* For one more user, who may be on another thread. Each frees it. */
loaded_game *game_share(const loaded_game *game);
void game_free(const loaded_game *freed);

/* Where a file is that world.yaml or the module names. Only while it loads. */
char *game_locate(loaded_game *game, const char *path);

/* A key of world.yaml as `--set` leaves it, or NULL. */
const yaml_value *game_setting(const loaded_game *game, const char *key);
/* NULL if there is no such service. A bare path is a route of the world itself. */
const char *game_service_url(const loaded_game *game, const char *service);

/* Opens a shared library and copies the sized struct that it exports. Returns the library. */
void *module_open(const char *path, const char *symbol, void *own, size_t own_size,
                  throng_error *error);
/* False only if neither it nor a library that it needs can call this function. */
bool module_mentions(void *library, const char *symbol);
/* Runs the module's `load`. */
bool module_load_assets(loaded_game *game, throng_error *error);
