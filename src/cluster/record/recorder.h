/* Writes all that happens in a world to a file. */
#pragma once

#include "cluster/log/log.h"
#include "model/game/game.h"
#include "model/wire/layout.h"

typedef struct recorder recorder;

/* Sets an earlier recording aside, and refuses any other file. NULL on failure. */
recorder *recorder_open(const char *path, const loaded_game *game, throng_error *error);
/* Takes the link. */
void recorder_follow(recorder *self, log_link *link);
/* Call several times a second. False once it cannot go on; what it has written stays readable. */
bool recorder_update(recorder *self, throng_error *error);
/* As it last read it. Look at this after each update: a file holds one schema, one set of maps and
   one incarnation, so with a new release or nonce it may take another recorder to go on. */
const layout *recorder_get_layout(const recorder *self);
/* Whether it can go on, with the world running this game. */
bool recorder_suits(const recorder *self, const loaded_game *game);
bool recorder_close(recorder *self, throng_error *error);
