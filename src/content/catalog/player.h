/* One player's ability at one kind of puzzle. */
#pragma once

#include "content/catalog/catalog.h"
#include "content/catalog/glicko.h"

enum { PLAYER_MAX_NAME = 200 };

typedef struct player_record {
    int64_t number; /* 0 until it is saved. */
    glicko skill;
    /* Points by which recent results have outrun the rating. Glicko-2 expects skill to wander, and
       so lags behind a player who steadily learns. */
    double form;
    uint32_t level; /* POGGI's: the hardest solved, plus one. */
    int64_t levelled_ms, attempts_at_level;
    int64_t attempts, solved;
    int64_t last_attempt, open_attempt;
    taste met;
} player_record;

/* Gives a newcomer's if there is none. */
void record_read(catalog *self, const catalog_kind *kind, const char *name, player_record *player);
/* Gives a newcomer a number. */
void record_enrol(catalog *self, const catalog_kind *kind, const char *name, player_record *player);
void record_save(catalog *self, const player_record *player);

/* The rating of the puzzles that this player would solve so often. */
double record_aim(const player_record *player, double success_rate);

typedef struct attempt_result {
    glicko puzzle;
    uint32_t level;
    bool solved;
    double efficiency; /* The optimum over the moves taken. */
    double help;       /* The share of the solution that hints gave away. */
} attempt_result;

/* Rates and perhaps promotes the player. Returns the outcome as Glicko-2 took it, from 0 to 1. */
double record_rate(catalog *self, player_record *player, const attempt_result *result);
