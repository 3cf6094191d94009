/* A game whose crowd is too large for the default bandwidth. All of it is in everyone's view. */
#pragma once

#include "model/game/game.h"

enum { MARCHERS = 1200, PARTY_MEMBERS = 3, BANNERS = 40 };
static const float parade_stride = 0.2F; /* Metres a tick. */

/* Callbacks have no other way to be steered, so tests set this. */
typedef struct parade_controls {
    bool halted;
    bool shouting;  /* Each marcher shouts in every tick, and the target blows a horn. */
    uint8_t colour; /* If not 0, there are banners, each too large for a datagram, all of this. */
    uint64_t secret_seed; /* Decides all that is hidden from players. */
    /* Set by the game. These march far from the players, and are important to them. */
    throng_id target, party[PARTY_MEMBERS];
} parade_controls;

extern parade_controls parade;

/* Resets the controls. */
loaded_game *parade_load(void);
