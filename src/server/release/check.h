/* Finding whether a game's module loads, in a process that can be spared. */
#pragma once

#include "model/game/game.h"

/* Adds the files that its `load` read to `located`, which may be NULL. */
bool check_module(const game_request *request, GHashTable *located, throng_error *error);
/* That other process's part. It prints what it located. */
bool check_module_here(const game_request *request, throng_error *error);

/* Like game_load_files, once the module is known to load too. */
loaded_game *game_load_checked(const char *folder, const char *settings, throng_error *error);
