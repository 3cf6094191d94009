/* A whole match on this machine: Redis, the game server and the mirrors, each started again if it
   ends. */
#pragma once

#include "base/address.h"
#include "quake/cli/home.h"
#include "quake/cli/quake.h"

#include <jansson.h>

typedef struct q3_local_options {
    q3_game_flags game;
    q3_mirror_flags mirror;
    char *log; /* NULL starts a Redis. */
    address udp;
    int mirrors;
} q3_local_options;

typedef struct q3_local_match q3_local_match;

/* `options` must last. Returns NULL on failure. */
q3_local_match *q3_local_start(const q3_local_options *options, throng_error *error);
void q3_local_stop(q3_local_match *match);

typedef enum q3_local_state {
    Q3_LOCAL_STARTING,
    Q3_LOCAL_RUNNING,
    Q3_LOCAL_QUIT, /* At the console. */
    Q3_LOCAL_FAILED,
} q3_local_state;

/* Call many times a second. */
q3_local_state q3_local_tend(q3_local_match *match, throng_error *error);
/* Its addresses and process ids. */
json_t *q3_local_describe(const q3_local_match *match);
/* A console command would be lost unless this is true. */
bool q3_local_is_listening(const q3_local_match *match);
void q3_local_console(q3_local_match *match, const char *line);
