/* What a keeper process does beside its porter: it has a scribe, which obeys the director's keeper
   by way of the log. Its calls wait for the store, and it reads no clock. */
#pragma once

#include "cluster/log/log.h"
#include "model/game/game.h"
#include "platform/store/store.h"

typedef struct throng_deputy throng_deputy;

/* `id` is even, and has KEEPER_ADDRESS's bit. Borrows the rest. */
throng_deputy *deputy_create(const loaded_game *game, log_service *log, store *kept, uint32_t id);
void deputy_destroy(throng_deputy *deputy);
void deputy_take_game(throng_deputy *deputy, const loaded_game *game);
/* Call about once a tick, with the time of any monotonic clock. */
void deputy_update(throng_deputy *deputy, uint64_t now_us);
