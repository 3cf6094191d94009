/* What a player should see, worked out from the true state by brute force. */
#pragma once

#include "model/game/game.h"
#include "sim/ledger.h"

#include <throng/client.h>

/* How many entities the client lacks, should not have, or has with any wrong word. One of
   them is described in `first`, which may be NULL. */
uint32_t oracle_count_mismatches(const loaded_game *game, const world_ledger *ledger,
                                 throng_client *client, throng_error *first);

/* The access that an avatar's player has to an entity; ACCESS_SERVER if it is hidden from them. */
access_level oracle_access(const loaded_game *game, const world_ledger *ledger,
                           const throng_entity *avatar, const throng_entity *entity);
