/* A keeper process: a deputy on the host's thread, and a porter on another. */
#pragma once

#include "server/host.h"

typedef struct keeper_host keeper_host;

/* NULL, with the host's error set, if its store is not that of the world. */
keeper_host *keeper_host_start(throng_host *host, const layout *plan);
void keeper_host_stop(keeper_host *self);
void keeper_host_take_game(keeper_host *self, const loaded_game *game);
