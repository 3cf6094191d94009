/* A game with a random schema, whose entities change in every way that the API allows. */
#pragma once

#include "model/game/game.h"

/* Callbacks have no other way to be steered, so tests set this. */
typedef struct random_game_controls {
    double busyness;      /* The chance that an entity does something in a tick. 0 is still. */
    uint32_t inputs;      /* How many have been applied. */
    bool inputs_in_order; /* Each player's "count" inputs have counted 1, 2, 3. */
    bool secret_changes;  /* Change what no client may see, in a way that `secret_seed` decides. */
    uint64_t secret_seed;
    uint32_t letter_bytes; /* Tell each input's player a letter of this size, if not 0. */
} random_game_controls;

extern random_game_controls controls;

/* Resets the controls. `settings` override world.yaml. */
loaded_game *random_game_load(uint64_t seed, const char *settings);
