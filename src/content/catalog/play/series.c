#include "content/catalog/play/series.h"

#include "content/catalog/daily.h"
#include "content/catalog/play/attempt.h"
#include "content/catalog/play/play.h"

typedef struct series_progress {
    int64_t open_attempt;
    bool is_solved;
} series_progress;

static series_progress read_progress(const dealer *deal, const char *series, int64_t puzzle)
{
    store_rows *row =
        STORE_QUERY(deal->library->kept,
                    "SELECT a.number, a.outcome, g.was_solved FROM catalog_progress g"
                    " JOIN catalog_attempts a ON a.number = g.attempt"
                    " WHERE g.player = $1 AND g.series = $2 AND g.puzzle = $3",
                    sql_integer(deal->player.number), sql_text(series), sql_integer(puzzle));
    if (!store_next(row))
        return (series_progress){0};
    attempt_outcome outcome = store_integer(row, 1);
    return (series_progress){.open_attempt = outcome == ATTEMPT_OPEN ? store_integer(row, 0) : 0,
                             .is_solved = outcome == ATTEMPT_SOLVED || store_integer(row, 2)};
}

/* The attempt that the player was dealt, if it is open and of this very puzzle; or 0. */
static int64_t dealt_attempt_at(const dealer *deal, int64_t puzzle)
{
    return catalog_read_number(
        STORE_QUERY(deal->library->kept,
                    "SELECT number FROM catalog_attempts WHERE number = $1 AND puzzle = $2",
                    sql_integer(deal->player.open_attempt), sql_integer(puzzle)));
}

/* Takes the reference to `more`, which has further keys for the offer. */
static catalog_reply offer(dealer *deal, const char *series, const stored_puzzle *puzzle,
                           json_t *more)
{
    series_progress progress = read_progress(deal, series, puzzle->number);
    int64_t attempt = progress.open_attempt;
    if (!attempt) {
        attempt = dealt_attempt_at(deal, puzzle->number);
        if (!attempt)
            attempt = dealer_give(deal, puzzle);
        STORE_RUN(deal->library->kept,
                  "INSERT INTO catalog_progress VALUES ($1, $2, $3, $4, $5) ON CONFLICT"
                  " (player, series, puzzle) DO UPDATE SET attempt = $4, was_solved = $5",
                  sql_integer(deal->player.number), sql_text(series), sql_integer(puzzle->number),
                  sql_integer(attempt), sql_integer(progress.is_solved));
    }
    catalog_reply reply = attempt_offer(deal->library, attempt);
    json_object_update_new(reply.body, more);
    return reply;
}

static catalog_reply reply_finished(const char *what)
{
    catalog_reply reply = reply_error(409, "this player has solved %s", what);
    json_object_set_new(reply.body, "finished", json_true());
    return reply;
}

/* False, with the reply to send, unless the catalog has it and it is not retired. */
static bool find_linked(catalog *self, const char *id, catalog_kind **kind, stored_puzzle *puzzle,
                        catalog_reply *refusal)
{
    if (!call_find_puzzle(self, id, kind, puzzle, refusal))
        return false;
    if (puzzle->is_retired)
        *refusal = reply_error(410, "this puzzle has been retired");
    return !puzzle->is_retired;
}

catalog_reply series_offer_link(catalog *self, const char *player, const char *id)
{
    catalog_kind *kind;
    stored_puzzle puzzle;
    catalog_reply refusal;
    if (!find_linked(self, id, &kind, &puzzle, &refusal))
        return refusal;
    dealer deal = dealer_for(self, kind, player);
    return offer(&deal, "link", &puzzle, json_object());
}

catalog_reply play_read_shared(catalog *self, const catalog_call *call)
{
    catalog_begin(self, STORE_READ);
    catalog_kind *kind;
    stored_puzzle puzzle;
    catalog_reply refusal;
    if (!find_linked(self, call->argument, &kind, &puzzle, &refusal))
        return reply_commit(self, refusal);
    store_rows *row = STORE_QUERY(
        self->kept, "SELECT id, board, caps, name FROM catalog_puzzles WHERE number = $1",
        sql_integer(puzzle.number));
    position start;
    json_t *shared = NULL;
    if (store_next(row) &&
        position_read(kind->rules, store_text(row, 1), store_text(row, 2), &start, NULL)) {
        const char *name = store_is_null(row, 3) ? NULL : store_text(row, 3);
        shared = json_pack("{ss ss ss ss? si so}", "kind", kind->rules->name, "id",
                           store_text(row, 0), "board", store_text(row, 1), "name", name, "level",
                           puzzle.traits.level, "caps", position_caps_json(&start));
    }
    return reply_commit(self, shared ? reply_ok(shared) : reply_error(503, "it cannot be read"));
}

static char *series_of_pack(const char *key)
{
    return g_strconcat("pack ", key, NULL);
}

/* A pack's puzzles that are not retired, in order, and whether the player has solved each. */
static store_rows *read_pack(catalog *self, const char *key, int64_t player)
{
    g_autofree char *series = series_of_pack(key);
    return STORE_QUERY(
        self->kept,
        "SELECT z.number, g.was_solved = 1 OR a.outcome = $4, z.id, z.name, z.level"
        " FROM catalog_pack_puzzles k JOIN catalog_puzzles z ON z.number = k.puzzle"
        " LEFT JOIN catalog_progress g ON g.player = $2 AND g.series = $3 AND g.puzzle = k.puzzle"
        " LEFT JOIN catalog_attempts a ON a.number = g.attempt"
        " WHERE k.pack = $1 AND z.is_retired = 0 ORDER BY k.place",
        sql_text(key), sql_integer(player), sql_text(series), sql_integer(ATTEMPT_SOLVED));
}

catalog_reply series_offer_pack(catalog *self, const char *player, const char *pack, int64_t place)
{
    g_autofree char *key = catalog_fold(pack);
    store_rows *row = STORE_QUERY(
        self->kept, "SELECT name, kind FROM catalog_packs WHERE pack = $1", sql_text(key));
    catalog_kind *kind = store_next(row) ? catalog_find_kind(self, store_text(row, 1), NULL) : NULL;
    if (!kind)
        return reply_error(404, "there is no pack called '%.60s'", pack);
    g_autofree char *name = g_strdup(store_text(row, 0));
    dealer deal = dealer_for(self, kind, player);
    int64_t count = 0;
    int64_t chosen = 0;
    for (store_rows *rows = read_pack(self, key, deal.player.number); store_next(rows);) {
        count++;
        bool is_wanted = place ? count == place : !store_integer(rows, 1);
        if (is_wanted && !chosen) {
            chosen = store_integer(rows, 0);
            place = count;
        }
    }
    if (!chosen && place)
        return reply_error(404, "the pack has only %lld puzzles", (long long)count);
    if (!chosen)
        return reply_finished("the whole pack");
    stored_puzzle puzzle = catalog_read_puzzle(self, chosen);
    g_autofree char *series = series_of_pack(key);
    json_t *more = json_pack("{ss sI sI}", "pack", name, "place", (json_int_t)place, "places",
                             (json_int_t)count);
    return offer(&deal, series, &puzzle, more);
}

static json_t *pack_puzzles_json(catalog *self, const char *key, int64_t player)
{
    json_t *puzzles = json_array();
    for (store_rows *rows = read_pack(self, key, player); store_next(rows);) {
        json_t *puzzle =
            json_pack("{ss ss si sb}", "id", store_text(rows, 2), "name", store_text(rows, 3),
                      "level", (int)store_integer(rows, 4), "solved", (int)store_integer(rows, 1));
        json_array_append_new(puzzles, puzzle);
    }
    return puzzles;
}

catalog_reply play_list_packs(catalog *self, const catalog_call *call)
{
    catalog_reply refusal;
    bool names_player = call->caller || json_object_get(call->body, "player");
    const char *name = names_player ? call_player(call, &refusal) : "";
    if (!name)
        return refusal;
    throng_error error;
    const catalog_kind *kind = call_kind(self, call, &error);
    const char *only = "";
    if (!kind || !call_text(call, "name", &only, &error))
        return reply_failure(&error);
    g_autofree char *only_key = catalog_fold(only);
    catalog_begin(self, STORE_READ);
    player_record player;
    player_find(self, kind, name, &player);
    json_t *packs = json_array();
    store_rows *rows = STORE_QUERY(self->kept,
                                   "SELECT pack, name FROM catalog_packs WHERE kind = $1"
                                   " AND $2 IN ('', pack) ORDER BY pack",
                                   sql_text(kind->rules->name), sql_text(only_key));
    while (store_next(rows)) {
        json_t *puzzles = pack_puzzles_json(self, store_text(rows, 0), player.number);
        json_array_append_new(
            packs, json_pack("{ss so}", "name", store_text(rows, 1), "puzzles", puzzles));
    }
    return reply_commit(self, reply_ok(json_pack("{so}", "packs", packs)));
}

catalog_reply series_offer_daily(catalog *self, const char *player, catalog_kind *kind)
{
    calendar_day today = daily_today(self);
    stored_puzzle puzzle = daily_puzzle(self, kind, &today);
    if (!puzzle.number)
        return reply_error(409, "the stock of %s has nothing for a puzzle of the day",
                           kind->rules->name);
    dealer deal = dealer_for(self, kind, player);
    g_autofree char *series = g_strconcat("day ", today.text, NULL);
    if (read_progress(&deal, series, puzzle.number).is_solved)
        return reply_finished("today's puzzle");
    return offer(&deal, series, &puzzle, json_pack("{ss}", "day", today.text));
}
