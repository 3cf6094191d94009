/* Requests from game code, as throng_request sends them. The avatar's account is the player.

       puzzle_wanted {kind, level}       gives  puzzle_offered {attempt, board, caps, level}
       puzzle_answered {attempt, moves}  gives  puzzle_judged {attempt, solved, score, rating}    */
#include "content/catalog/attempt.h"

static catalog_reply offer(catalog *self, catalog_call *call)
{
    /* A schema has no absent field, only zero. */
    if (json_integer_value(json_object_get(call->body, "level")) == 0)
        json_object_del(call->body, "level");
    catalog_reply reply = play_next(self, call);
    if (reply.status != 200)
        return reply;
    json_auto_t *given = reply.body;
    g_autoptr(GString) caps = g_string_new(NULL);
    json_t *by_cell = json_object_get(given, "caps");
    for (void *at = json_object_iter(by_cell); at; at = json_object_iter_next(by_cell, at))
        g_string_append_printf(caps, "%s%s=%lld", caps->len ? " " : "", json_object_iter_key(at),
                               json_integer_value(json_object_iter_value(at)));
    return (catalog_reply){200, json_pack("{ss s{sO sO ss sO}}", "type", "puzzle_offered", "fields",
                                          "attempt", json_object_get(given, "attempt"), "board",
                                          json_object_get(given, "board"), "caps", caps->str,
                                          "level", json_object_get(given, "level"))};
}

static catalog_reply judge(catalog *self, catalog_call *call)
{
    throng_error error;
    if (!call_count(call, "attempt", 1, INT64_MAX, &call->attempt, &error))
        return reply_failure(&error);
    catalog_reply reply = play_answer(self, call);
    if (reply.status != 200)
        return reply;
    json_auto_t *result = reply.body;
    return (catalog_reply){200, json_pack("{ss s{sO sO sO sO}}", "type", "puzzle_judged", "fields",
                                          "attempt", json_object_get(result, "attempt"), "solved",
                                          json_object_get(result, "solved"), "score",
                                          json_object_get(result, "score"), "rating",
                                          json_object_get(result, "rating"))};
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
