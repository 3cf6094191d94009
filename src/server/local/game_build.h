/* Building a game that has a CMake project of its own. */
#pragma once

#include <throng/base.h>

/* Does nothing for a folder with no such project. */
bool game_build(const char *folder, throng_error *error);
