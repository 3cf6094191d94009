/* Requests from game code, as throng_request sends them. The avatar's account is the player.

       puzzle_wanted {kind, level, pack, daily}  gives  puzzle_offered {attempt, board, caps, level}
       puzzle_answered {attempt, moves}          gives  puzzle_judged {attempt, solved, score,
   rating}
 */
#include "content/catalog/play/play.h"

/* A schema has no absent field, only zero and the empty string. */
static void drop_if_zero(json_t *fields, const char *key)
{
    const json_t *value = json_object_get(fields, key);
    if (json_integer_value(value) == 0 && json_string_length(value) == 0)
        json_object_del(fields, key);
}

static catalog_reply offer(catalog *self, catalog_call *call)
{
    drop_if_zero(call->body, "level");
    drop_if_zero(call->body, "pack");
    /* By these a hero could ask again for what they have solved, and be rewarded again. */
    json_object_del(call->body, "id");
    json_object_del(call->body, "place");
    catalog_reply reply = play_next(self, call);
    if (reply.status != 200)
        return reply;
    json_auto_t *given = reply.body;
    g_autoptr(GString) caps = g_string_new(NULL);
    json_t *by_cell = json_object_get(given, "caps");
    for (void *at = json_object_iter(by_cell); at; at = json_object_iter_next(by_cell, at))
        g_string_append_printf(caps, "%s%s=%lld", caps->len ? " " : "", json_object_iter_key(at),
                               json_integer_value(json_object_iter_value(at)));
    return reply_ok(json_pack("{ss s{sO sO ss sO}}", "type", "puzzle_offered", "fields", "attempt",
                              json_object_get(given, "attempt"), "board",
                              json_object_get(given, "board"), "caps", caps->str, "level",
                              json_object_get(given, "level")));
}

static catalog_reply judge(catalog *self, catalog_call *call)
{
    throng_error error;
    int64_t attempt = 0;
    if (!call_count(call, "attempt", 1, INT64_MAX, &attempt, &error))
        return reply_failure(&error);
    g_autofree char *number = g_strdup_printf("%lld", (long long)attempt);
    call->argument = number;
    catalog_reply reply = play_answer(self, call);
    if (reply.status != 200)
        return reply;
    json_auto_t *result = reply.body;
    return reply_ok(json_pack(
        "{ss s{sO sO sO sO}}", "type", "puzzle_judged", "fields", "attempt",
        json_object_get(result, "attempt"), "solved", json_object_get(result, "solved"), "score",
        json_object_get(result, "score"), "rating", json_object_get(result, "rating")));
}

catalog_reply play_for_game(catalog *self, const catalog_call *call)
{
    const char *type;
    catalog_call inner = {0};
    if (json_unpack(call->body, "{ss ss so}", "account", &inner.caller, "type", &type, "fields",
                    &inner.body))
        return reply_error(400, "send a type, its fields and an account: ask from an avatar");
    bool is_wanted = strcmp(type, "puzzle_wanted") == 0;
    if (!is_wanted && strcmp(type, "puzzle_answered") != 0)
        return reply_error(400, "the type is '%.40s'; use puzzle_wanted or puzzle_answered", type);
    catalog_reply reply = is_wanted ? offer(self, &inner) : judge(self, &inner);
    /* A world would repeat these for ever. */
    if (reply.status == 403 || reply.status == 404)
        reply.status = 422;
    return reply;
}
