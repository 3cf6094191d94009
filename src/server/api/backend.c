/* The admin routes for a studio's backend. Each runs on the keeper's thread. */
#include "base/clock.h"
#include "base/error.h"
#include "model/entities/describe.h"
#include "model/entities/family.h"
#include "model/entities/listing.h"
#include "model/schema/json.h"
#include "server/api/parts.h"
#include "server/api/text.h"

enum { MOST_KEY_BYTES = 200, PAGE_ENTITIES = 100, MOST_PAGE_ENTITIES = 1000 };

/* Leaves `text` as it was if the key is absent, which is an error if that is NULL. */
static bool read_text(const json_t *asked, const char *key, size_t most_bytes, const char **text,
                      throng_error *error)
{
    const json_t *value = json_object_get(asked, key);
    if (*text && (!value || json_is_null(value)))
        return true;
    *text = json_string_value(value);
    return (*text && text_is_plain(*text, most_bytes)) ||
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
    g_strlcpy(delivery->account, account, sizeof delivery->account);
    return true;
}

/* What is for an avatar waits for its account, should it leave meanwhile. */
static void address_to_account(const throng_keeper *keeper, backend_message *delivery)
{
    const attachment *own =
        entity_attachment(keeper_find(keeper, delivery->entity), ATTACHED_ACCOUNT, 0);
    if (own)
        g_strlcpy(delivery->account, (const char *)own->bytes, sizeof delivery->account);
}

static http_response send_event(keeper_job *job)
{
    throng_error error;
    const char *id = NULL;
    backend_message delivery = {0};
    buffer payload = {0};
    if (!read_text(job->asked, "id", MOST_KEY_BYTES, &id, &error) ||
        !read_recipient(job->keeper, job->asked, &delivery, &error))
        return http_failure(&error);
    if (delivery.entity && !keeper_look(job->keeper, (entity_query){.id = delivery.entity}))
        return HTTP_DEFERRED;
    address_to_account(job->keeper, &delivery);
    if (!payload_from_json(job->game->schema, job->asked, &payload, &error))
        return http_failure(&error);
    g_autofree char *text = json_dumps(job->asked, JSON_COMPACT | JSON_SORT_KEYS);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    delivery.payload = cursor_over(payload.items, payload.count);
    delivery_verdict verdict = keeper_deliver(job->keeper, id, digest, &delivery, &error);
    free(payload.items);
    if (verdict == DELIVERY_NOT_STORED)
        return http_failure(&error);
    if (verdict == DELIVERY_CONFLICTS)
        return http_error(409, "the id '%s' has been used for another event; give each its own",
                          id);
    if (verdict == DELIVERY_NO_ENTITY)
        return http_error(404, "there is no such entity; to reach a player who is away, give "
                               "'account'");
    delivery_fate fate = {0};
    bool is_repeated = verdict == DELIVERY_REPEATED;
    if (is_repeated && !keeper_trace_delivery(job->keeper, id, &fate, &error))
        return http_failure(&error);
    return http_json(
        200, json_pack("{ss sb ss*}", "id", id, "repeated", is_repeated, "state", fate.state));
}

static http_response trace_event(keeper_job *job)
{
    throng_error error;
    const char *id = NULL;
    delivery_fate fate;
    if (!read_text(job->asked, "id", MOST_KEY_BYTES, &id, &error) ||
        !keeper_trace_delivery(job->keeper, id, &fate, &error))
        return http_failure(&error);
    if (!fate.state)
        return http_error(404, "no event with that id has come in the last 30 days");
    return http_json(200, json_pack("{ss ss so*}", "id", id, "state", fate.state, "fault",
                                    fate.fault ? json_integer(fate.fault) : NULL));
}

static http_response read_entity(keeper_job *job)
{
    guint64 id = 0;
    g_ascii_string_to_unsigned(job->argument, 10, 1, UINT64_MAX, &id, NULL);
    if (!keeper_look(job->keeper, (entity_query){.id = id}))
        return HTTP_DEFERRED;
    const throng_entity *entity = id ? keeper_find(job->keeper, id) : NULL;
    return entity ? http_json(200, entity_to_json(entity))
                  : http_error(404, "there is no entity with that id");
}

static http_response list_entities(keeper_job *job)
{
    const char *type_name = json_string_value(json_object_get(job->asked, "type"));
    const char *name = json_string_value(json_object_get(job->asked, "name"));
    const json_t *given_after = json_object_get(job->asked, "after");
    const json_t *given_limit = json_object_get(job->asked, "limit");
    uint64_t after = 0;
    uint64_t limit = PAGE_ENTITIES;
    throng_error error;
    const schema_type *type =
        type_name ? schema_type_named(job->game->schema, type_name, ROLE_ENTITY, &error) : NULL;
    if (type_name && !type)
        return http_failure(&error);
    if (given_after && !id_from_json(given_after, &after))
        return http_error(400, "'after' must be an id, such as the last page's 'next'");
    if ((given_limit && !id_from_json(given_limit, &limit)) || !limit || limit > MOST_PAGE_ENTITIES)
        return http_error(400, "'limit' must be from 1 to %d", MOST_PAGE_ENTITIES);

    entity_query query = {.after = after, .type = type ? type->index + 1 : 0, .limit = limit + 1};
    if (name)
        query = (entity_query){.id = keeper_find_listed(job->keeper, listing_hash_name(name))};
    if (!keeper_look(job->keeper, query))
        return HTTP_DEFERRED;
    entity_list found = {0};
    const throng_entity *named = name ? keeper_find(job->keeper, query.id) : NULL;
    if (!name)
        keeper_list(job->keeper, query, &found);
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

static http_response read_account(keeper_job *job)
{
    throng_error error;
    const char *account = *job->argument ? job->argument : NULL;
    if (!read_text(job->asked, "account", MAX_ACCOUNT_BYTES, &account, &error))
        return http_failure(&error);
    throng_id avatar = keeper_find_listed(job->keeper, listing_hash_account(account));
    if (!keeper_look(job->keeper, (entity_query){.id = avatar}))
        return HTTP_DEFERRED;
    account_ban ban;
    buffer away = {0};
    bool ok = keeper_read_account(job->keeper, account, &ban, &away, &error);
    entity_table stored = {job->game->schema};
    entity_list family = {0};
    family_reader reader = family_begin(cursor_over(away.items, away.count));
    for (throng_entity *member; (member = family_next(&reader, &stored));)
        *ARRAY_PUSH(family) = member;
    const throng_entity *live = keeper_find(job->keeper, avatar);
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
    return http_failure(&error);
}

static http_response kick(keeper_job *job)
{
    throng_error error;
    const char *account = NULL;
    const char *reason = "you were removed from the world";
    if (!read_text(job->asked, "account", MAX_ACCOUNT_BYTES, &account, &error) ||
        !read_text(job->asked, "reason", MAX_REASON_BYTES, &reason, &error))
        return http_failure(&error);
    return http_json(200, json_pack("{sb}", "kicked", keeper_kick(job->keeper, account, reason)));
}

static http_response set_ban(throng_keeper *keeper, const json_t *asked, const account_ban *ban)
{
    throng_error error;
    const char *account = NULL;
    return read_text(asked, "account", MAX_ACCOUNT_BYTES, &account, &error) &&
                   keeper_ban(keeper, account, ban, &error)
               ? http_json(200, json_pack("{ss so}", "account", account, "ban", describe_ban(ban)))
               : http_failure(&error);
}

static http_response ban(keeper_job *job)
{
    throng_error error;
    const char *reason = BAN_DEFAULT_REASON;
    const json_t *given = json_object_get(job->asked, "seconds");
    double seconds = json_number_value(given);
    if (!read_text(job->asked, "reason", MAX_REASON_BYTES, &reason, &error))
        return http_failure(&error);
    if (given && !(seconds > 0 && seconds <= 1e10))
        return http_error(400, "'seconds' must be above 0 and at most 1e10; leave it out for ever");
    account_ban made = {.until_us =
                            given ? clock_unix_us() + (uint64_t)(seconds * 1e6) : BAN_FOR_EVER};
    g_strlcpy(made.reason, reason, sizeof made.reason);
    return set_ban(job->keeper, job->asked, &made);
}

static http_response unban(keeper_job *job)
{
    return set_ban(job->keeper, job->asked, &(account_ban){0});
}

json_t *backend_describe_saving(const keeper_status *status)
{
    return json_pack("{sI sI sI sI sI sf sI ss?}", "saves", (json_int_t)status->saves,
                     "begun_again", (json_int_t)status->abandoned_cuts, "tick",
                     (json_int_t)status->saved_tick, "entities", (json_int_t)status->saved_entities,
                     "bytes", (json_int_t)status->saved_bytes, "took_ms",
                     round(status->save_took_us / 1e3), "damaged_rows", (json_int_t)status->damaged,
                     "problem", status->problem.code ? status->problem.message : NULL);
}

static http_response save(keeper_job *job)
{
    const keeper_status *status = keeper_get_status(job->keeper);
    if (!job->note)
        job->note = keeper_save_soon(job->keeper);
    if (status->cut_finished < job->note)
        return HTTP_DEFERRED;
    return status->problem.code ? http_failure(&status->problem)
                                : http_json(200, backend_describe_saving(status));
}

http_response backend_ask_keeper(const http_call *call)
{
    keeper_job job = *(const keeper_job *)call->route->data;
    job.asked = json_deep_copy(call->body);
    job.argument = g_strdup(call->argument);
    return keeper_thread_ask(director_of(call)->keeper, call->request, job);
}

const http_route backend_routes[] = {
    {"POST", "/events", BY_KEEPER(send_event),
     ROUTE_KEYS("id", "account", "entity", "name", "type", "fields")},
    {"GET", "/events", BY_KEEPER(trace_event), ROUTE_KEYS("id")},
    {"GET", "/entities", BY_KEEPER(list_entities), ROUTE_KEYS("type", "name", "after", "limit")},
    {"GET", "/entities/{id}", BY_KEEPER(read_entity), ROUTE_KEYS(NULL)},
    /* Clients resolve an account of "." or ".." in a path, however it is encoded. */
    {"GET", "/accounts", BY_KEEPER(read_account), ROUTE_KEYS("account")},
    {"GET", "/accounts/{account...}", BY_KEEPER(read_account), ROUTE_KEYS(NULL)},
    {"POST", "/kick", BY_KEEPER(kick), ROUTE_KEYS("account", "reason")},
    {"POST", "/ban", BY_KEEPER(ban), ROUTE_KEYS("account", "reason", "seconds")},
    {"POST", "/unban", BY_KEEPER(unban), ROUTE_KEYS("account")},
    {"POST", "/save", BY_KEEPER(save), ROUTE_KEYS(NULL)},
    {0},
};
