/* What the commands that host a part of a world share. */
#pragma once

#include "cli/serving.h"
#include "server/host.h"

#define DEFAULT_WORLD "realm"
#define DEFAULT_HTTP "127.0.0.1:7777"
#define DEFAULT_UDP "127.0.0.1:7778"

/* Takes THRONG_LOG if `url` is NULL, and checks that the server answers. */
bool hosting_find_log(const char *url, redis_address *result, throng_error *error);

/* The flags for a new world. */
typedef struct world_flags {
    char *data, *store;
    char **settings;
    int shards;
    gint64 seed;
    gboolean from_save, new_keys;
    bool may_stand_by;              /* Not a flag: the command sets it. */
    loaded_game *game;              /* As it is in its folder, once that is loaded. */
    struct puzzle_service *puzzles; /* Set once its director has mounted one. */
    struct account_gate *gate;      /* Likewise. */
} world_flags;

// clang-format off
#define WORLD_FLAGS(into)                                                                          \
    {"data", 0, 0, G_OPTION_ARG_FILENAME, &(into).data,                                            \
     "Where its keys and saves are kept (" DEFAULT_DATA ")", "DIR"},                               \
    {"store", 0, 0, G_OPTION_ARG_STRING, &(into).store,                                            \
     "Save to this PostgreSQL, not to the data folder (or set THRONG_STORE)", "URL"},              \
    {"from-save", 0, 0, G_OPTION_ARG_NONE, &(into).from_save,                                      \
     "Discard the stopped world in Redis, and start from the last save"},                          \
    {"new-keys", 0, 0, G_OPTION_ARG_NONE, &(into).new_keys,                                        \
     "Start with other keys than the world has had; no earlier credential then works"},            \
    {"shards", 0, 0, G_OPTION_ARG_INT, &(into).shards,                                             \
     "Cut the world into N zones as it starts (1)", "N"},                                          \
    {"seed", 0, 0, G_OPTION_ARG_INT64, &(into).seed, "Seed of the game's random numbers (1)", "S"},\
    {"set", 0, 0, G_OPTION_ARG_STRING_ARRAY, &(into).settings,                                     \
     "Override a key or setting of world.yaml", "KEY=VALUE"}
#define TAG_FLAG(into)                                                                             \
    {"tag", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_INT, &(into), "Names it to steering", "N"}
// clang-format on

/* Gives a host its routes. A director's context is its world_flags. */
void hosting_mount(void *context, throng_host *host, http_router *router);

/* Of the game that was named, or else of the example. NULL if that is missing. */
char *hosting_find_folder(const char *world);
/* Loads the game, and opens its data, into a director's options. Release them with
 * hosting_release_world. */
bool hosting_load_world(const char *world, world_flags *flags, host_options *options,
                        throng_error *error);
void hosting_release_world(world_flags *flags, host_options *options);

/* Runs one host until it is interrupted, and returns the exit code. */
int hosting_run(const host_options *options);
