/* `throng run --watch`: notices edits to a game, builds it, and puts it in the running world. */
#pragma once

#include "server/local/local_world.h"

typedef struct game_watch game_watch;

/* Open it before the game is built, so that no edit is missed. */
game_watch *watch_open(const char *folder);
/* Call several times a second. Returns true if the world must start again for an edit. */
bool watch_update(game_watch *watch, local_world *world);
/* Accepts NULL. */
void watch_close(game_watch *watch);
