/* A game that one thread uses, and another replaces. */
#pragma once

#include "model/game/game.h"

#include <stdatomic.h>

typedef struct game_slot {
    const loaded_game *game; /* The user's. */
    const loaded_game *_Atomic next;
} game_slot;

static inline void game_slot_offer(game_slot *slot, const loaded_game *game)
{
    game_free(atomic_exchange(&slot->next, game_share(game)));
}

/* NULL if there is no new one. Otherwise gives the former, to be freed once nothing points to it.
 */
static inline const loaded_game *game_slot_advance(game_slot *slot)
{
    const loaded_game *next = atomic_exchange(&slot->next, NULL);
    const loaded_game *former = next ? slot->game : NULL;
    slot->game = next ? next : slot->game;
    return former;
}

static inline void game_slot_release(game_slot *slot)
{
    game_free(slot->game);
    game_free(slot->next);
}
