/* `throng run --watch`: notices edits to a game, and deploys it to the running world. */
#pragma once

#include "server/local/local_world.h"

typedef struct game_watch game_watch;

/* Open it before the game is built, so that no edit is missed. */
game_watch *watch_open(const char *folder);
/* Call several times a second. `first` is the game as it was loaded from the folder. */
void watch_update(game_watch *watch, const local_world *world, const loaded_game *first);
/* Accepts NULL. */
void watch_close(game_watch *watch);
