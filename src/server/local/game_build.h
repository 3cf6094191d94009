/* Building a game that has a CMake project of its own, and finding whether it loads. */
#pragma once

#include "model/game/game.h"

/* Does nothing for a folder with no such project. */
bool game_build(const char *folder, throng_error *error);
/* The same, and then the programs of throng_add_test. Fails if there is no project. */
bool game_build_tests(const char *folder, throng_error *error);

/* Like game_load_files, once another process has shown that the module loads too. */
loaded_game *game_load_checked(const char *folder, const char *settings, throng_error *error);
