#include "content/catalog/player.h"

#include <math.h>

#define FORM_STEP 20.0
#define FORM_MEMORY 0.995
/* A solve with more help than this earns no level. */
#define MOST_HELP_FOR_LEVEL 0.5

/* Five floats, then the count met at each level from 1 as a varint, as far as the last above 0. */
static void write_taste(const taste *met, buffer *out)
{
    put_bytes(out, met->directions, sizeof met->directions);
    put_f32(out, met->skill_moves);
    uint32_t top = CATALOG_MAX_LEVEL;
    while (top > 0 && met->met[top] == 0)
        top--;
    for (uint32_t level = 1; level <= top; level++)
        put_varint(out, met->met[level]);
}

static void read_taste(cursor in, taste *met)
{
    take_bytes(&in, met->directions, sizeof met->directions);
    met->skill_moves = take_f32(&in);
    for (uint32_t level = 1; level <= CATALOG_MAX_LEVEL && in.left; level++)
        met->met[level] = take_count(&in, UINT32_MAX);
}

void record_read(catalog *self, const catalog_kind *kind, const char *name, player_record *player)
{
    store_rows *row = STORE_QUERY(
        self->kept,
        "SELECT number, rating, deviation, volatility, form, level, levelled_ms, attempts_at_level,"
        " attempts, solved, last_attempt, open_attempt, taste FROM catalog_players"
        " WHERE name = $1 AND kind = $2",
        sql_text(name), sql_text(kind->rules->name));
    if (!store_next(row)) {
        *player =
            (player_record){.skill = GLICKO_NEWCOMER, .level = 1, .levelled_ms = self->now_ms};
        return;
    }
    *player = (player_record){.number = store_integer(row, 0),
                              .skill = {store_real(row, 1), store_real(row, 2), store_real(row, 3)},
                              .form = store_real(row, 4),
                              .level = store_integer(row, 5),
                              .levelled_ms = store_integer(row, 6),
                              .attempts_at_level = store_integer(row, 7),
                              .attempts = store_integer(row, 8),
                              .solved = store_integer(row, 9),
                              .last_attempt = store_integer(row, 10),
                              .open_attempt = store_integer(row, 11)};
    read_taste(store_blob(row, 12), &player->met);
}

void record_enrol(catalog *self, const catalog_kind *kind, const char *name, player_record *player)
{
    store_rows *row = STORE_QUERY(
        self->kept, "INSERT INTO catalog_players (name, kind) VALUES ($1, $2) RETURNING number",
        sql_text(name), sql_text(kind->rules->name));
    while (store_next(row))
        player->number = store_integer(row, 0);
    record_save(self, player);
}

void record_save(catalog *self, const player_record *player)
{
    buffer met = {0};
    write_taste(&player->met, &met);
    STORE_RUN(self->kept,
              "UPDATE catalog_players SET rating = $2, deviation = $3, volatility = $4, form = $5,"
              " level = $6, levelled_ms = $7, attempts_at_level = $8, attempts = $9, solved = $10,"
              " last_attempt = $11, open_attempt = $12, taste = $13 WHERE number = $1",
              sql_integer(player->number), sql_real(player->skill.rating),
              sql_real(player->skill.deviation), sql_real(player->skill.volatility),
              sql_real(player->form), sql_integer(player->level), sql_integer(player->levelled_ms),
              sql_integer(player->attempts_at_level), sql_integer(player->attempts),
              sql_integer(player->solved), sql_integer(player->last_attempt),
              sql_integer(player->open_attempt), sql_blob(met.items, met.count));
    free(met.items);
}

double record_aim(const player_record *player, double success_rate)
{
    double deviation = hypot(player->skill.deviation, SCALE_DEVIATION);
    return player->skill.rating + player->form - glicko_lead(success_rate, deviation);
}

static void promote(catalog *self, player_record *player, uint32_t level)
{
    STORE_RUN(self->kept, "INSERT INTO catalog_levellings VALUES ($1, $2, $3, $4, $5, $6)",
              sql_integer(player->number), sql_integer(player->level), sql_integer(level),
              sql_integer(self->now_ms), sql_integer(self->now_ms - player->levelled_ms),
              sql_integer(player->attempts_at_level));
    player->level = level;
    player->levelled_ms = self->now_ms;
    player->attempts_at_level = 0;
}

double record_rate(catalog *self, player_record *player, const attempt_result *result)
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
        glicko_update(player->skill, &(glicko_game){result->puzzle, outcome}, 1, GLICKO_TAU);
    player->solved += result->solved;
    player->attempts_at_level++;
    if (result->solved && result->help <= MOST_HELP_FOR_LEVEL && result->level >= player->level)
        promote(self, player, result->level + 1);
    return outcome;
}
