/* The admin routes for a studio's backend. Each runs on the keeper's thread. */
#include "server/state.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/suggest.h"
#include "model/entities/describe.h"
#include "model/entities/family.h"
#include "model/entities/listing.h"
#include "model/schema/json.h"

enum { MOST_KEY_BYTES = 200, PAGE_ENTITIES = 100, MOST_PAGE_ENTITIES = 1000 };

static http_response refuse(const throng_error *error)
{
    return http_error(error->code == THRONG_INVALID ? 400 : 503, "%s", error->message);
}

/* Leaves `text` as it was if the key is absent, which is an error if that is NULL. */
static bool read_text(const json_t *asked, const char *key, size_t most_bytes, const char **text,
                      throng_error *error)
{
    const json_t *value = json_object_get(asked, key);
    if (*text && (!value || json_is_null(value)))
        return true;
    *text = json_string_value(value);
    return (*text && join_is_plain_text(*text, most_bytes)) ||
           error_set(error, THRONG_INVALID,
                     "'%s' must be a string of 1 to %zu bytes, with no control characters", key,
                     most_bytes);
}

static bool read_recipient(const throng_keeper *keeper, const json_t *asked,
                           backend_message *delivery, throng_error *error)
{
    const char *account = "";
    const char *name = "";
    const json_t *entity = json_object_get(asked, "entity");
    if (!read_text(asked, "account", MAX_ACCOUNT_BYTES, &account, error) ||
        !read_text(asked, "name", HTTP_MAX_BODY, &name, error))
        return false;
    if (!!*account + !!*name + !!entity != 1)
        return error_set(error, THRONG_INVALID, "give one of 'account', 'entity' and 'name'");
    if (entity && !id_from_json(entity, &delivery->entity))
        return error_set(error, THRONG_INVALID, "'entity' must be an id");
    if (*name)
        delivery->entity = keeper_find_listed(keeper, listing_hash_name(name));
    /* What is for an avatar waits for its account, should it leave meanwhile. */
    const throng_entity *found = keeper_find(keeper, delivery->entity);
    const attachment *own = found ? entity_attachment(found, ATTACHED_ACCOUNT, 0) : NULL;
    g_strlcpy(delivery->account, own ? (const char *)own->bytes : account,
              sizeof delivery->account);
    return true;
}

static http_response send_event(throng_keeper *keeper, const loaded_game *game, keeper_job *job)
{
    throng_error error;
    const char *id = NULL;
    backend_message delivery = {0};
    buffer payload = {0};
    if (!read_text(job->asked, "id", MOST_KEY_BYTES, &id, &error) ||
        !read_recipient(keeper, job->asked, &delivery, &error) ||
        !payload_from_json(game->schema, job->asked, &payload, &error))
        return refuse(&error);
    g_autofree char *text = json_dumps(job->asked, JSON_COMPACT | JSON_SORT_KEYS);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    delivery.payload = cursor_over(payload.items, payload.count);
    delivery_verdict verdict = keeper_deliver(keeper, id, digest, &delivery, &error);
    free(payload.items);
    if (verdict == DELIVERY_NOT_STORED)
        return refuse(&error);
    if (verdict == DELIVERY_CONFLICTS)
        return http_error(409, "the id '%s' has been used for another event; give each its own",
                          id);
    if (verdict == DELIVERY_NO_ENTITY)
        return http_error(404, "there is no such entity; to reach a player who is away, give "
                               "'account'");
    return http_json(200, json_pack("{ss sb}", "id", id, "repeated", verdict == DELIVERY_REPEATED));
}

static http_response read_entity(throng_keeper *keeper, const loaded_game *game, keeper_job *job)
{
    (void)game;
    throng_id id;
    const throng_entity *entity =
        id_from_json(json_object_get(job->asked, ""), &id) ? keeper_find(keeper, id) : NULL;
    return entity ? http_json(200, entity_to_json(entity))
                  : http_error(404, "there is no entity with that id");
}

static http_response list_entities(throng_keeper *keeper, const loaded_game *game, keeper_job *job)
{
    const char *type_name = json_string_value(json_object_get(job->asked, "type"));
    const char *name = json_string_value(json_object_get(job->asked, "name"));
    const json_t *given_after = json_object_get(job->asked, "after");
    const json_t *given_limit = json_object_get(job->asked, "limit");
    uint64_t after = 0;
    uint64_t limit = PAGE_ENTITIES;
    throng_error error;
    const schema_type *type =
        type_name ? schema_type_named(game->schema, type_name, ROLE_ENTITY, &error) : NULL;
    if (type_name && !type)
        return refuse(&error);
    if (given_after && !id_from_json(given_after, &after))
        return http_error(400, "'after' must be an id, such as the last page's 'next'");
    if ((given_limit && !id_from_json(given_limit, &limit)) || !limit || limit > MOST_PAGE_ENTITIES)
        return http_error(400, "'limit' must be from 1 to %d", MOST_PAGE_ENTITIES);

    entity_list found = {0};
    const throng_entity *named =
        name ? keeper_find(keeper, keeper_find_listed(keeper, listing_hash_name(name))) : NULL;
    if (!name)
        keeper_list(keeper, type, after, &found);
    else if (named && (!type || named->type == type))
        *ARRAY_PUSH(found) = (throng_entity *)named;
    json_t *page = json_array();
    for (uint32_t index = 0; index < MIN(found.count, limit); index++)
        json_array_append_new(page, entity_to_json(found.items[index]));
    json_t *next = id_to_json(found.count > limit ? found.items[limit - 1]->id : 0);
    free(found.items);
    return http_json(200, json_pack("{so so}", "entities", page, "next", next));
}

static json_t *describe_ban(const account_ban *ban)
{
    if (!ban->until_us)
        return json_null();
    g_autoptr(GDateTime) until = g_date_time_new_from_unix_utc((gint64)(ban->until_us / 1000000));
    g_autofree char *text = until ? g_date_time_format_iso8601(until) : NULL;
    return json_pack("{ss ss?}", "reason", ban->reason, "until", text);
}

static http_response read_account(throng_keeper *keeper, const loaded_game *game, keeper_job *job)
{
    throng_error error;
    const char *account = json_string_value(json_object_get(job->asked, ""));
    account_ban ban;
    buffer away = {0};
    bool ok = keeper_read_account(keeper, account, &ban, &away, &error);
    entity_table stored = {game->schema};
    entity_list family = {0};
    family_reader reader = family_begin(cursor_over(away.items, away.count));
    for (throng_entity *member; (member = family_next(&reader, &stored));)
        *ARRAY_PUSH(family) = member;
    const throng_entity *live =
        keeper_find(keeper, keeper_find_listed(keeper, listing_hash_account(account)));
    if (live)
        family_list((throng_entity *)live, &family);

    json_t *descendants = json_array();
    for (uint32_t index = 1; index < family.count; index++)
        json_array_append_new(descendants, entity_to_json(family.items[index]));
    json_t *answer = json_pack("{ss sb so so? so}", "account", account, "in_world", live != NULL,
                               "ban", describe_ban(&ban), "avatar",
                               family.count ? entity_to_json(family.items[0]) : NULL, "descendants",
                               descendants);
    free(family.items);
    free(away.items);
    table_release(&stored);
    if (ok)
        return http_json(200, answer);
    json_decref(answer);
    return refuse(&error);
}

static http_response kick(throng_keeper *keeper, const loaded_game *game, keeper_job *job)
{
    (void)game;
    throng_error error;
    const char *account = NULL;
    const char *reason = "you were removed from the world";
    if (!read_text(job->asked, "account", MAX_ACCOUNT_BYTES, &account, &error) ||
        !read_text(job->asked, "reason", MAX_REASON_BYTES, &reason, &error))
        return refuse(&error);
    return http_json(200, json_pack("{sb}", "kicked", keeper_kick(keeper, account, reason)));
}

static http_response set_ban(throng_keeper *keeper, const json_t *asked, const account_ban *ban)
{
    throng_error error;
    const char *account = NULL;
    return read_text(asked, "account", MAX_ACCOUNT_BYTES, &account, &error) &&
                   keeper_ban(keeper, account, ban, &error)
               ? http_json(200, json_pack("{ss so}", "account", account, "ban", describe_ban(ban)))
               : refuse(&error);
}

static http_response ban(throng_keeper *keeper, const loaded_game *game, keeper_job *job)
{
    (void)game;
    throng_error error;
    const char *reason = BAN_DEFAULT_REASON;
    const json_t *given = json_object_get(job->asked, "seconds");
    double seconds = json_number_value(given);
    if (!read_text(job->asked, "reason", MAX_REASON_BYTES, &reason, &error))
        return refuse(&error);
    if (given && !(seconds > 0 && seconds <= 1e10))
        return http_error(400, "'seconds' must be above 0 and at most 1e10; leave it out for ever");
    account_ban made = {given ? clock_unix_us() + (uint64_t)(seconds * 1e6) : BAN_FOR_EVER};
    g_strlcpy(made.reason, reason, sizeof made.reason);
    return set_ban(keeper, job->asked, &made);
}

static http_response unban(throng_keeper *keeper, const loaded_game *game, keeper_job *job)
{
    (void)game;
    return set_ban(keeper, job->asked, &(account_ban){0});
}

json_t *backend_describe_saving(const keeper_status *status)
{
    return json_pack("{sI sI sI sI sf ss?}", "saves", (json_int_t)status->saves, "tick",
                     (json_int_t)status->saved_tick, "entities", (json_int_t)status->saved_entities,
                     "bytes", (json_int_t)status->saved_bytes, "took_ms",
                     round(status->save_took_us / 1e3), "problem",
                     status->problem.code ? status->problem.message : NULL);
}

static http_response save(throng_keeper *keeper, const loaded_game *game, keeper_job *job)
{
    (void)game;
    const keeper_status *status = keeper_get_status(keeper);
    job->note = job->note ? job->note : keeper_save_soon(keeper);
    if (status->cut_finished < job->note)
        return HTTP_DEFERRED;
    return status->problem.code ? refuse(&status->problem)
                                : http_json(200, backend_describe_saving(status));
}

/* A path that ends in a slash takes one more part, which `work` finds under the key "". */
static const struct {
    const char *method, *path;
    http_response (*work)(throng_keeper *, const loaded_game *, keeper_job *);
    const char *keys[7];
} routes[] = {
    {"POST", "events", send_event, {"id", "account", "entity", "name", "type", "fields"}},
    {"GET", "entities", list_entities, {"type", "name", "after", "limit"}},
    {"GET", "entities/", read_entity},
    {"GET", "accounts/", read_account},
    {"POST", "kick", kick, {"account", "reason"}},
    {"POST", "ban", ban, {"account", "reason", "seconds"}},
    {"POST", "unban", unban, {"account"}},
    {"POST", "save", save},
};

static json_t *read_asked(const http_request *request, const char *const *keys, throng_error *error)
{
    json_error_t problem;
    json_t *asked = request->body_size ? json_loadb(request->body, request->body_size, 0, &problem)
                                       : json_object();
    for (char **pair = request->query; asked && pair && *pair; pair++) {
        g_auto(GStrv) parts = g_strsplit(*pair, "=", 2);
        if (parts[0] && parts[1])
            json_object_set_new(asked, parts[0], json_string(parts[1]));
    }
    bool ok = json_is_object(asked) || error_set(error, THRONG_INVALID, "%s; send a JSON object",
                                                 asked ? "that is an array" : problem.text);
    const char *key;
    json_t *value;
    json_object_foreach (asked, key, value) {
        if (ok && !g_strv_contains(keys, key))
            ok = error_set(error, THRONG_INVALID, "unknown key '%.60s'; %s", key,
                           suggest(key, keys).text);
    }
    if (!ok)
        g_clear_pointer(&asked, json_decref);
    return asked;
}

bool backend_respond(throng_host *host, const http_request *request, const char *action,
                     http_response *response)
{
    for (size_t index = 0; index < COUNT_OF(routes); index++) {
        const char *path = routes[index].path;
        if (g_str_has_suffix(path, "/") ? !g_str_has_prefix(action, path)
                                        : strcmp(action, path) != 0)
            continue;
        throng_error error;
        json_t *asked = NULL;
        if (strcmp(request->method, routes[index].method) != 0) {
            *response = http_error(405, "use %s", routes[index].method);
        } else if (!g_utf8_validate(action, -1, NULL)) {
            *response = http_error(400, "the path is not UTF-8");
        } else if (!(asked = read_asked(request, routes[index].keys, &error))) {
            *response = refuse(&error);
        } else {
            json_object_set_new(asked, "", json_string(action + strlen(path)));
            *response = keeper_thread_ask(host->keeper_thread, request,
                                          (keeper_job){routes[index].work, asked});
        }
        return true;
    }
    return false;
}
