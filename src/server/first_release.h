/* The release that a director starts with. */
#pragma once

#include "server/host.h"

/* `folder` is from game_load_checked, and the options have their data open. Sets their `game` and
   `releases`. That is the folder, unless it is as the world last saw it and something else has been
   deployed since. */
bool first_release_choose(const loaded_game *folder, host_options *options, throng_error *error);
