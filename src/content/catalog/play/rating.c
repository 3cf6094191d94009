#include "content/catalog/play/rating.h"

#include <math.h>

#define FORM_STEP 20.0
#define FORM_MEMORY 0.995
/* A solve with more help than this earns no level. */
#define MOST_HELP_FOR_LEVEL 0.5

double rating_to_aim_at(const player_record *player, double success_rate)
{
    double deviation = hypot(player->skill.deviation, SCALE_DEVIATION);
    return player->skill.rating + player->form - glicko_lead(success_rate, deviation);
}

static void promote(catalog *self, player_record *player, uint32_t level)
{
    /* The clock may have been set back meanwhile. */
    int64_t took_ms = MAX(self->now_ms - player->levelled_ms, 0);
    STORE_RUN(self->kept, "INSERT INTO catalog_levellings VALUES ($1, $2, $3, $4, $5, $6)",
              sql_integer(player->number), sql_integer(player->level), sql_integer(level),
              sql_integer(self->now_ms), sql_integer(took_ms),
              sql_integer(player->attempts_at_level));
    player->level = level;
    player->levelled_ms = self->now_ms;
    player->attempts_at_level = 0;
}

double rating_update(catalog *self, player_record *player, const attempt_result *result)
{
    double lead = player->skill.rating - result->puzzle.rating;
    double chance = glicko_chance(lead, result->puzzle.deviation);
    /* A long way round earns less, but only hints can make a solve cost points. */
    double earned = result->solved ? chance + (1 - chance) * result->efficiency : 0;
    double outcome = earned * (1 - result->help);
    double doubt = hypot(player->skill.deviation, result->puzzle.deviation);
    double surprise =
        result->solved * (1 - result->help) - glicko_chance(lead + player->form, doubt);
    player->form = player->form * FORM_MEMORY + FORM_STEP * surprise;
    player->skill =
        glicko_update(player->skill, &(glicko_game){.opponent = result->puzzle, .outcome = outcome},
                      1, GLICKO_TAU);
    player->attempts_at_level++;
    if (result->solved && result->help <= MOST_HELP_FOR_LEVEL && result->level >= player->level)
        promote(self, player, result->level + 1);
    return outcome;
}
