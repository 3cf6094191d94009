/* What the commands that serve or play a world share. */
#pragma once

#include "cli/command.h"
#include "host/host.h"

#define DEFAULT_WORLD "realm"
#define DEFAULT_DATA "throng-data"
#define DEFAULT_HTTP "127.0.0.1:7777"
#define DEFAULT_UDP "127.0.0.1:7778"

/* Call before any thread starts: readies libraries, limits and signals. */
void serving_prepare(void);
/* Waits up to this long. True once Ctrl-C or SIGTERM has come. */
bool serving_is_interrupted(int wait_ms);

/* These name the flag in their errors. `text` may be NULL, for the fallback. */
bool serving_parse_address(const char *flag, const char *text, const char *fallback,
                           address *result, throng_error *error);
/* Takes THRONG_LOG if `url` is NULL, and checks that the server answers. */
bool serving_find_log(const char *url, redis_address *result, throng_error *error);

/* The flags for a new world. */
typedef struct world_flags {
    char *data;
    char **settings;
    int shards;
    gint64 seed;
} world_flags;

#define WORLD_FLAGS(into)                                                                            \
    {"data",                                                                                         \
     0,                                                                                              \
     0,                                                                                              \
     G_OPTION_ARG_FILENAME,                                                                          \
     &(into).data,                                                                                   \
     "Where its keys are kept (" DEFAULT_DATA ")",                                                   \
     "DIR"},                                                                                         \
        {"shards", 0, 0, G_OPTION_ARG_INT, &(into).shards, "Cut a new world into N zones (1)", "N"}, \
        {"seed", 0, 0, G_OPTION_ARG_INT64, &(into).seed, "Seed of the game's random numbers (1)",    \
         "S"},                                                                                       \
    {                                                                                                \
        "set", 0, 0, G_OPTION_ARG_STRING_ARRAY, &(into).settings,                                    \
            "Override a key or setting of world.yaml", "KEY=VALUE"                                   \
    }

/* Loads the game and keys into a director's options. Release them with serving_release_world. */
bool serving_load_world(const char *world, const world_flags *flags, host_options *options,
                        throng_error *error);
void serving_release_world(world_flags *flags, host_options *options);

/* Runs one host until it is interrupted, and returns the exit code. */
int serving_run_host(const host_options *options);
