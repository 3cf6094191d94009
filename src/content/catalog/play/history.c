/* A player's standing, and their attempts from the latest backwards. */
#include "content/catalog/play/attempt.h"
#include "content/catalog/play/play.h"
#include "content/catalog/records.h"

enum { DEFAULT_PAGE = 20, LARGEST_PAGE = 1000 };

static json_t *entry_json(const puzzle_attempt *attempt)
{
    json_t *entry = attempt_offer_json(attempt);
    json_object_update_new(entry, json_pack("{sI ss}", "started_ms",
                                            (json_int_t)attempt->started_ms, "outcome", "open"));
    if (attempt->outcome != ATTEMPT_OPEN) {
        json_object_update_new(entry, attempt_result_json(attempt));
        json_object_set_new(entry, "ended_ms", json_integer(attempt->ended_ms));
    }
    return entry;
}

static json_t *list_attempts(catalog *self, const catalog_kind *kind, const char *name,
                             int64_t *number, int64_t limit)
{
    json_t *entries = json_array();
    for (; *number && limit > 0; limit--) {
        g_auto(puzzle_attempt) attempt = {0};
        bool is_theirs = attempt_read(self, *number, &attempt) && attempt.kind == kind &&
                         strcmp(attempt.player, name) == 0;
        if (is_theirs)
            json_array_append_new(entries, entry_json(&attempt));
        *number = is_theirs ? attempt.previous : 0;
    }
    return entries;
}

catalog_reply play_history(catalog *self, const catalog_call *call)
{
    catalog_reply refusal;
    const char *name = call_player(call, &refusal);
    if (!name)
        return refusal;
    throng_error error;
    int64_t from = 0;
    int64_t limit = DEFAULT_PAGE;
    const catalog_kind *kind = call_kind(self, call, &error);
    if (!kind || !call_count(call, "from", 1, INT64_MAX, &from, &error) ||
        !call_count(call, "limit", 0, LARGEST_PAGE, &limit, &error))
        return reply_failure(&error);
    catalog_begin(self, STORE_READ);
    player_record player;
    player_find(self, kind, name, &player);
    from = from ? from : player.last_attempt;
    json_t *entries = list_attempts(self, kind, name, &from, limit);
    json_t *standing = json_pack(
        "{ss ss so so si sI sI sI so so}", "player", name, "kind", kind->rules->name, "rating",
        catalog_rounded(player.skill.rating), "deviation", catalog_rounded(player.skill.deviation),
        "level", player.level, "levelled_ms", (json_int_t)player.levelled_ms, "attempted",
        (json_int_t)player.attempts, "solved", (json_int_t)player.solved, "attempts", entries,
        "older", from ? json_sprintf("%lld", (long long)from) : json_null());
    return reply_commit(self, reply_ok(standing));
}
