/* What a result says about a player, and what they should be given next. */
#pragma once

#include "content/catalog/records.h"

/* The rating of the puzzles that this player would solve so often. */
double rating_to_aim_at(const player_record *player, double success_rate);

typedef struct attempt_result {
    glicko puzzle;
    uint32_t level;
    bool solved;
    double efficiency; /* The optimum over the moves taken. */
    double help;       /* The share of the solution that hints gave away. */
} attempt_result;

/* Rates and perhaps promotes the player. Returns the outcome as Glicko-2 took it, from 0 to 1. */
double rating_update(catalog *self, player_record *player, const attempt_result *result);
