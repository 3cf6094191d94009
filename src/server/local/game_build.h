/* Building a game that has a CMake project of its own. */
#pragma once

#include "model/game/game.h"

/* Does nothing for a folder with no such project. */
bool game_build(const char *folder, throng_error *error);
/* The same, and then the programs of throng_add_test. Fails if there is no project. */
bool game_build_tests(const char *folder, throng_error *error);
