/* Sends each saved request of game code's to its service, until that answers. docs/backend.md has
   the exchange. Use it from the keeper's thread. */
#pragma once

#include "cluster/keeper/keeper.h"
#include "server/host.h"

typedef struct request_sender request_sender;

request_sender *requests_create(const host_options *options, const char *own_url);
void requests_update(request_sender *sender, throng_keeper *keeper, const loaded_game *game);
void requests_destroy(request_sender *sender);
