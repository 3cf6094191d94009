/* A player who sends anything that the schema allows, with a liking for its extremes. */
#pragma once

#include "base/random.h"
#include "model/game/game.h"

#include <throng/client.h>

/* Call each tick while it plays. `seed` is this player's own. */
void random_inputs_send(const loaded_game *game, throng_client *client, rng *random, uint64_t seed);
