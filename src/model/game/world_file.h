/* world.yaml, as `--set` leaves it. */
#pragma once

#include "model/game/game.h"

/* Fills in `file`, `overrides` and the keys that name no other file. Needs `settings`. */
bool world_file_read(loaded_game *game, const char *folder, throng_error *error);
