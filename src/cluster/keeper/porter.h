/* A porter answers what desks ask of the store: for a join, the account's ban and its stored
   avatar; for a table, rows and counts. It only reads, so give it a thread and a connection of its
   own, and no join waits for a save. It reads no clock. */
#pragma once

#include "cluster/log/log.h"
#include "model/game/game.h"
#include "model/wire/status.h"
#include "platform/store/store.h"

typedef struct throng_porter throng_porter;

/* Borrows all but `identity`. That is a keeper process's, whose statuses it then sends; or NULL
   beside a director. */
throng_porter *porter_create(const loaded_game *game, log_service *log, store *kept,
                             const process_status *identity);
void porter_destroy(throng_porter *porter);
void porter_take_game(throng_porter *porter, const loaded_game *game);
/* Call several times a tick. `now_us` is monotonic; `unix_us` only ends bans. */
void porter_update(throng_porter *porter, uint64_t now_us, uint64_t unix_us);
/* The host keeps its `usage` up to date. */
process_status *porter_get_identity(throng_porter *porter);
/* True once the world has begun again without it. */
bool porter_is_lost(const throng_porter *porter);
