/* The scratch folder in which `throng quake run` starts its servers, and how it starts them. */
#pragma once

#include "platform/launch/local.h"

typedef struct q3_game_flags {
    char *map;
    char *server, *game; /* The dedicated server, and the real game module. */
    char *files;         /* A folder of more maps and scripts, or NULL. */
    char **settings, **commands;
} q3_game_flags;

/* Returns the folder, or NULL on failure. */
char *q3_home_create(throng_error *error);
/* Removes it, and frees `home`. */
void q3_home_destroy(char *home);

/* These write what the process needs, and fill it in without starting it. */
bool q3_home_prepare_game(const char *home, const q3_game_flags *flags, local_process *process,
                          throng_error *error);
/* On a free loopback port, with a new password. Returns its URL, or NULL on failure. */
char *q3_home_prepare_redis(const char *home, local_process *process, throng_error *error);
