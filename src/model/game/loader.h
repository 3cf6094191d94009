/* What a module's `load` is given. */
#pragma once

#include "model/game/game.h"

struct throng_loader {
    loaded_game *game;
    throng_error error; /* The first. */
};

/* Where a file of the game is. Free it with g_free. */
char *loader_path(throng_loader *loader, const char *path);
