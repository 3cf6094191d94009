/* Giving a player their next puzzle. */
#include "content/catalog/attempt.h"
#include "content/catalog/player.h"

typedef struct dealing {
    catalog *self;
    catalog_kind *kind;
    player_record player;
} dealing;

static bool has_met(void *context, int64_t twin)
{
    dealing *deal = context;
    return store_next(STORE_QUERY(deal->self->kept,
                                  "SELECT 1 FROM catalog_attempts WHERE player = $1 AND twin = $2",
                                  sql_integer(deal->player.number), sql_integer(twin)));
}

static void list_met(void *context, uint32_t level, id_map *twins)
{
    dealing *deal = context;
    store_rows *rows = STORE_QUERY(
        deal->self->kept,
        "SELECT twin FROM catalog_attempts WHERE player = $1 AND twin >= $2 AND twin < $3",
        sql_integer(deal->player.number), sql_integer(card_first_twin(level)),
        sql_integer(card_first_twin(level + 1)));
    while (store_next(rows))
        id_map_put(twins, store_integer(rows, 0), deal);
}

typedef struct claimed_puzzle {
    shelf_choice choice;
    shelved_puzzle puzzle;
    card_traits traits;
    double offset;
    bool is_first_time;
} claimed_puzzle;

/* Another server may have dealt a puzzle that looks fresh here. Then this picks again. */
static bool claim_puzzle(dealing *deal, const shelf_wish *wish, claimed_puzzle *claim)
{
    store *kept = deal->self->kept;
    do {
        claim->choice = shelves_choose(deal->kind->stock, wish);
        if (!claim->choice.puzzle)
            return false;
        store_rows *row = STORE_QUERY(kept,
                                      "SELECT served, rating_offset, " CATALOG_TRAITS
                                      " FROM catalog_puzzles z WHERE number = $1",
                                      sql_integer(claim->choice.puzzle->number));
        if (!store_next(row))
            return false;
        claim->is_first_time = store_integer(row, 0) == 0;
        claim->offset = store_real(row, 1);
        claim->traits = catalog_read_traits(row, 2);
        claim->choice.puzzle->offset = (int16_t)claim->offset;
        claim->puzzle = *claim->choice.puzzle;
        shelves_deal(&claim->choice);
    } while (claim->choice.is_fresh && !claim->is_first_time);
    return true;
}

static void count_use(const dealing *deal, const claimed_puzzle *claim)
{
    store *kept = deal->self->kept;
    sql_value kind = sql_text(deal->kind->rules->name);
    STORE_RUN(kept, "UPDATE catalog_puzzles SET served = served + 1 WHERE number = $1",
              sql_integer(claim->puzzle.number));
    STORE_RUN(kept,
              "UPDATE catalog_levels SET served = served + 1, dealt = dealt + $3"
              " WHERE kind = $1 AND level = $2",
              kind, sql_integer(claim->traits.level), sql_integer(claim->is_first_time));
    STORE_RUN(kept,
              "INSERT INTO catalog_use VALUES ($1, $2, 1)"
              " ON CONFLICT (kind, minute) DO UPDATE SET served = catalog_use.served + 1",
              kind, sql_integer(deal->self->now_ms / 60000));
}

static void begin_attempt(dealing *deal, const claimed_puzzle *claim)
{
    player_record *player = &deal->player;
    uint32_t cap = deal->kind->settings.cap;
    /* Writers take turns, so this number is free. It costs SQLite far less than RETURNING. */
    store_rows *last = STORE_QUERY(deal->self->kept, "SELECT max(number) FROM catalog_attempts");
    player->open_attempt = store_next(last) ? store_integer(last, 0) + 1 : 0;
    STORE_RUN(
        deal->self->kept,
        "INSERT INTO catalog_attempts (number, player, previous, puzzle, twin, cap, wanted_level,"
        " exhausted, puzzle_rating, rating_before, started_ms)"
        " VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)",
        sql_integer(player->open_attempt), sql_integer(player->number),
        sql_integer(player->last_attempt), sql_integer(claim->puzzle.number),
        sql_integer(claim->puzzle.twin), sql_integer(cap ? MAX(cap, claim->traits.busiest) : 0),
        sql_integer(claim->choice.wanted_level), sql_integer(claim->choice.is_exhausted),
        sql_real(scale_rate(&deal->kind->scale, &claim->traits) + claim->offset),
        sql_real(player->skill.rating), sql_integer(deal->self->now_ms));
    player->last_attempt = player->open_attempt;
    player->attempts++;
    taste_note(&player->met, &claim->traits);
    record_save(deal->self, player);
}

static bool deal_puzzle(dealing *deal, const char *name, uint32_t level)
{
    const catalog_settings *settings = &deal->kind->settings;
    if (!level && settings->rule == RULE_LEVEL)
        level = MIN(deal->player.level, CATALOG_MAX_LEVEL);
    shelf_wish wish = {record_aim(&deal->player, settings->aim),
                       level,
                       settings->cap,
                       &deal->player.met,
                       deal,
                       has_met,
                       list_met};
    claimed_puzzle claim;
    if (!claim_puzzle(deal, &wish, &claim))
        return false;
    if (!deal->player.number)
        record_enrol(deal->self, deal->kind, name, &deal->player);
    count_use(deal, &claim);
    begin_attempt(deal, &claim);
    return true;
}

catalog_reply play_next(catalog *self, const catalog_call *call)
{
    catalog_reply refusal;
    throng_error error;
    int64_t level = 0;
    const char *name = call_player(call, &refusal);
    if (!name)
        return refusal;
    dealing deal = {self, call_kind(self, call, &error)};
    if (!deal.kind || !call_count(call, "level", 1, CATALOG_MAX_LEVEL, &level, &error))
        return reply_failure(&error);
    record_read(self, catalog_read_kind(self, deal.kind), name, &deal.player);
    g_auto(puzzle_attempt) attempt = {0};
    if ((deal.player.open_attempt || deal_puzzle(&deal, name, level)) &&
        attempt_read(self, deal.player.open_attempt, &attempt))
        return (catalog_reply){200, attempt_offer_json(&attempt)};
    refusal = reply_error(409,
                          "every level is exhausted: the stock of %s has nothing new for this "
                          "player; add some with 'throng puzzle stock'",
                          deal.kind->rules->name);
    json_object_set_new(refusal.body, "exhausted", json_true());
    return refusal;
}
