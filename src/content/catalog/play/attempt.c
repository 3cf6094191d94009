#include "content/catalog/play/attempt.h"

#include "base/error.h"

static const char *const outcome_names[] = {"open", "solved", "failed", "given_up"};

bool attempt_read(catalog *self, int64_t number, puzzle_attempt *attempt)
{
    store_rows *row = STORE_QUERY(
        self->kept,
        "SELECT a.previous, p.name, p.kind, a.puzzle, z.id, z.board, z.solution, z.caps, z.name,"
        " a.player, a.is_rated, a.cap, a.wanted_level, a.exhausted, a.puzzle_rating,"
        " a.rating_before, a.started_ms, a.hints, a.outcome, a.ended_ms, a.moves, a.score,"
        " a.rating, a.deviation, a.level, " CATALOG_TRAITS " FROM catalog_attempts a"
        " JOIN catalog_players p ON p.number = a.player"
        " JOIN catalog_puzzles z ON z.number = a.puzzle WHERE a.number = $1",
        sql_integer(number));
    if (!store_next(row))
        return false;
    *attempt = (puzzle_attempt){
        .number = number,
        .previous = store_integer(row, 0),
        .player = g_strdup(store_text(row, 1)),
        .kind = catalog_find_kind(self, store_text(row, 2), NULL),
        .puzzle = store_integer(row, 3),
        .given = {.id = g_strdup(store_text(row, 4)),
                  .board = g_strdup(store_text(row, 5)),
                  .solution = g_strdup(store_text(row, 6)),
                  .caps = g_strdup(store_text(row, 7)),
                  .name = store_is_null(row, 8) ? NULL : g_strdup(store_text(row, 8)),
                  .traits = catalog_read_traits(row, 25)},
        .player_number = store_integer(row, 9),
        .is_rated = store_integer(row, 10),
        .wanted_level = store_integer(row, 12),
        .is_exhausted = store_integer(row, 13),
        .puzzle_rating = store_real(row, 14),
        .rating_before = store_real(row, 15),
        .started_ms = store_integer(row, 16),
        .hints = store_is_null(row, 17) ? json_object() : json_loads(store_text(row, 17), 0, NULL),
        .outcome = store_integer(row, 18),
        .ended_ms = store_integer(row, 19),
        .moves = g_strdup(store_text(row, 20)),
        .score = store_real(row, 21),
        .rating = store_real(row, 22),
        .deviation = store_real(row, 23),
        .level = store_integer(row, 24),
    };
    if (!attempt->kind || !position_read(attempt->kind->rules, attempt->given.board,
                                         attempt->given.caps, &attempt->start, NULL))
        return false;
    if (store_integer(row, 11))
        position_cap_all(attempt->kind->rules, &attempt->start, store_integer(row, 11));
    return true;
}

bool attempt_find(catalog *self, const catalog_call *call, puzzle_attempt *attempt,
                  catalog_reply *refusal)
{
    gint64 number = 0;
    g_ascii_string_to_signed(call->argument, 10, 1, INT64_MAX, &number, NULL);
    if (!attempt_read(self, number, attempt))
        *refusal = reply_error(404, "there is no such attempt; /v1/puzzles/next begins one");
    else if (call->caller && strcmp(call->caller, attempt->player) != 0)
        *refusal = reply_error(403, "this attempt is another player's");
    else
        return true;
    return false;
}

void attempt_clear(puzzle_attempt *attempt)
{
    g_clear_pointer(&attempt->player, g_free);
    g_clear_pointer(&attempt->moves, g_free);
    card_clear(&attempt->given);
    json_decref(g_steal_pointer(&attempt->hints));
}

bool attempt_replay(const puzzle_attempt *attempt, const catalog_call *call, position *reached,
                    move_line *played, throng_error *error)
{
    const json_t *given = json_object_get(call->body, "moves");
    g_autofree char *moves = given ? move_line_from_json(given) : g_strdup("");
    *reached = attempt->start;
    played->count = 0;
    if (!moves)
        return error_set(error, THRONG_INVALID,
                         "moves must be a list of strings, such as [\"e5-e2\", \"e2-left\"]");
    return position_replay(attempt->kind->rules, reached, moves, played, error);
}

double attempt_help(const puzzle_attempt *attempt)
{
    double grades = 0;
    json_t *hints = attempt->hints;
    for (void *at = json_object_iter(hints); at; at = json_object_iter_next(hints, at))
        grades += json_number_value(json_object_iter_value(at));
    return MIN(grades / HINT_GRADES / attempt->given.traits.level, 1);
}

static json_t *number_json(const puzzle_attempt *attempt)
{
    return json_sprintf("%lld", (long long)attempt->number);
}

json_t *attempt_offer_json(const puzzle_attempt *attempt)
{
    const card *given = &attempt->given;
    json_t *offer =
        json_pack("{so ss ss ss ss ss? si so so so sb sb}", "attempt", number_json(attempt),
                  "player", attempt->player, "kind", attempt->kind->rules->name, "id", given->id,
                  "board", given->board, "name", given->name, "level", given->traits.level, "caps",
                  position_caps_json(&attempt->start), "puzzle_rating",
                  catalog_rounded(attempt->puzzle_rating), "player_rating",
                  catalog_rounded(attempt->rating_before), "rated", attempt->is_rated, "exhausted",
                  attempt->is_exhausted);
    if (attempt->is_exhausted)
        json_object_update_new(
            offer, json_pack("{si so}", "wanted_level", attempt->wanted_level, "notice",
                             json_sprintf("Level %u is exhausted: it has nothing new for this "
                                          "player. The nearest is level %u.",
                                          attempt->wanted_level, given->traits.level)));
    return offer;
}

catalog_reply attempt_offer(catalog *self, int64_t number)
{
    g_auto(puzzle_attempt) attempt = {0};
    if (!attempt_read(self, number, &attempt))
        return reply_error(503, "attempt %lld cannot be read", (long long)number);
    return reply_ok(attempt_offer_json(&attempt));
}

json_t *attempt_result_json(const puzzle_attempt *attempt)
{
    json_t *moves = move_line_json(attempt->moves);
    return json_pack(
        "{so sb ss so si si so si so so so si}", "attempt", number_json(attempt), "solved",
        attempt->outcome == ATTEMPT_SOLVED, "outcome", outcome_names[attempt->outcome], "moves",
        moves, "length", (int)json_array_size(moves), "optimum", attempt->given.traits.level,
        "score", catalog_rounded(attempt->score), "hints", (int)json_object_size(attempt->hints),
        "rating", catalog_rounded(attempt->rating), "rating_change",
        catalog_rounded(attempt->rating - attempt->rating_before), "deviation",
        catalog_rounded(attempt->deviation), "player_level", attempt->level);
}
