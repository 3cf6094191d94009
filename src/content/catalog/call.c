#include "content/catalog/call.h"

#include "base/error.h"
#include "content/catalog/records.h"

catalog_reply reply_ok(json_t *body)
{
    return (catalog_reply){.status = 200, .body = body};
}

catalog_reply reply_error(unsigned status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *valid = g_utf8_make_valid(message, -1);
    return (catalog_reply){.status = status, .body = json_pack("{ss}", "error", valid)};
}

catalog_reply reply_failure(const throng_error *error)
{
    return reply_error(error->code == THRONG_INVALID ? 400 : 503, "%s", error->message);
}

catalog_reply reply_commit(catalog *self, catalog_reply reply)
{
    throng_error error;
    if (catalog_commit(self, &error))
        return reply;
    json_decref(reply.body);
    return reply_error(503, "%s", error.message);
}

static const json_t *given(const catalog_call *call, const char *key)
{
    const json_t *value = json_object_get(call->body, key);
    return json_is_null(value) ? NULL : value;
}

bool call_text(const catalog_call *call, const char *key, const char **text, throng_error *error)
{
    const json_t *value = given(call, key);
    if (value && !json_is_string(value))
        return error_set(error, THRONG_INVALID, "%s must be a string", key);
    if (value)
        *text = json_string_value(value);
    return true;
}

bool call_flag(const catalog_call *call, const char *key, bool *flag, throng_error *error)
{
    const json_t *value = given(call, key);
    if (value && !json_is_boolean(value))
        return error_set(error, THRONG_INVALID, "%s must be true or false", key);
    if (value)
        *flag = json_is_true(value);
    return true;
}

bool call_count(const catalog_call *call, const char *key, int64_t low, int64_t high,
                int64_t *count, throng_error *error)
{
    const json_t *value = given(call, key);
    if (!value)
        return true;
    gint64 number = json_integer_value(value);
    bool is_whole = json_is_integer(value) ||
                    (json_is_string(value) && g_ascii_string_to_signed(json_string_value(value), 10,
                                                                       low, high, &number, NULL));
    if (!is_whole || number < low || number > high)
        return error_set(error, THRONG_INVALID, "%s must be a whole number from %lld to %lld", key,
                         (long long)low, (long long)high);
    *count = number;
    return true;
}

catalog_kind *call_kind(catalog *self, const catalog_call *call, throng_error *error)
{
    const char *name = self->kinds[0].rules->name;
    return call_text(call, "kind", &name, error) ? catalog_find_kind(self, name, error) : NULL;
}

const char *call_player(const catalog_call *call, catalog_reply *refusal)
{
    const char *name = call->caller;
    if (!call_text(call, "player", &name, NULL) || !name || !*name ||
        strlen(name) > PLAYER_MAX_NAME)
        *refusal = reply_error(400, "player must be a string of 1 to %d bytes", PLAYER_MAX_NAME);
    else if (call->caller && strcmp(name, call->caller) != 0)
        *refusal = reply_error(403, "this token is another player's");
    else
        return name;
    return NULL;
}

bool call_find_puzzle(catalog *self, const char *id, catalog_kind **kind, stored_puzzle *puzzle,
                      catalog_reply *refusal)
{
    *kind = catalog_kind_of_id(self, id);
    *puzzle = *kind ? catalog_find_puzzle(self, *kind, id) : (stored_puzzle){0};
    if (!puzzle->number)
        *refusal = reply_error(404, "the catalog has no such puzzle as '%.60s'", id);
    return puzzle->number != 0;
}
