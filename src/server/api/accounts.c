/* The routes of the support desk. Each runs on the keeper's thread. */
#include "base/clock.h"
#include "base/error.h"
#include "cluster/accounts/characters.h"
#include "cluster/accounts/search.h"
#include "model/entities/describe.h"
#include "model/entities/family.h"
#include "model/entities/listing.h"
#include "model/schema/json.h"
#include "server/api/identity.h"
#include "server/api/parts.h"

enum { PAGE = 50, MOST_PAGE = 200, MOST_PLACE_BYTES = 300 };

const char *accounts_named_by(const keeper_job *job, throng_error *error)
{
    const char *account = NULL;
    json_auto_t *path = *job->argument ? json_pack("{ss}", "account", job->argument) : NULL;
    if (!backend_read_text(path ? path : job->asked, "account", MAX_ACCOUNT_BYTES, &account, error))
        return NULL;
    return path ? job->argument : account;
}

/* Finding and inspecting ----------------------------------------------------------------------- */

static json_t *describe_ban(const account_ban *ban)
{
    if (!ban->until_us)
        return json_null();
    g_autoptr(GDateTime) until = g_date_time_new_from_unix_utc((gint64)(ban->until_us / 1000000));
    g_autofree char *text = until ? g_date_time_format_iso8601(until) : NULL;
    return json_pack("{ss ss?}", "reason", ban->reason, "until", text);
}

json_t *accounts_summarise(keeper_job *job, const account_book *book, const char *account)
{
    json_t *summary = accounts_describe(book, account);
    const account_ban ban = accounts_read_ban(book, account);
    uint32_t playing = keeper_playing(job->keeper, account);
    json_object_update_new(summary, json_pack("{sb so? so}", "in_world", playing != 0, "playing",
                                              playing ? json_integer(playing) : NULL, "ban",
                                              describe_ban(&ban)));
    return summary;
}

static json_t *list_unread(const keeper_job *job, const throng_entity *avatar)
{
    json_t *events = json_array();
    attachment_span mail = entity_attachments(avatar, ATTACHED_MAIL);
    for (uint32_t index = 0; index < mail.count; index++)
        json_array_append_new(
            events, payload_to_json(job->game->schema, attachment_bytes(&mail.items[index])));
    return events;
}

static throng_id avatar_of(const keeper_job *job, const char *account)
{
    return keeper_find_listed(job->keeper, listing_hash_account(account));
}

bool accounts_look(keeper_job *job, const char *account)
{
    return keeper_look(job->keeper, (entity_query){.id = avatar_of(job, account)});
}

bool accounts_add_avatar(keeper_job *job, const char *account, uint32_t character, json_t *into,
                         throng_error *error)
{
    buffer away = {0};
    entity_table stored = {job->game->schema};
    entity_list family = {0};
    bool is_live = keeper_playing(job->keeper, account) == character;
    const throng_entity *live = is_live ? keeper_find(job->keeper, avatar_of(job, account)) : NULL;
    bool ok = is_live || keeper_read_character(job->keeper, account, character, &away, error);
    family_reader reader = family_begin(cursor_over(away.items, away.count));
    for (throng_entity *member; (member = family_next(&reader, &stored));)
        *ARRAY_PUSH(family) = member;
    if (live)
        family_list((throng_entity *)live, &family);

    json_t *descendants = json_array();
    for (uint32_t index = 1; index < family.count; index++)
        json_array_append_new(descendants, entity_to_json(family.items[index]));
    const throng_entity *avatar = family.count ? family.items[0] : NULL;
    json_object_update_new(into, json_pack("{sI so? so so}", "character", (json_int_t)character,
                                           "avatar", avatar ? entity_to_json(avatar) : NULL,
                                           "descendants", descendants, "unread",
                                           avatar ? list_unread(job, avatar) : json_array()));
    free(family.items);
    free(away.items);
    table_release(&stored);
    return ok;
}

static http_response inspect(keeper_job *job)
{
    throng_error error;
    const char *account = accounts_named_by(job, &error);
    int64_t character = 0;
    if (!account || !backend_read_number(job->asked, "character", UINT32_MAX, &character, &error))
        return http_failure(&error);
    if (!accounts_look(job, account))
        return HTTP_DEFERRED;
    const account_book book = keeper_begin(job->keeper, STORE_READ);
    json_auto_t *answer = accounts_summarise(job, &book, account);
    character = character ? character : keeper_playing(job->keeper, account);
    character = character ? character : MAX(characters_choose(&book, account, 0, ""), 1);
    return keeper_commit(job->keeper, &error) &&
                   accounts_add_avatar(job, account, character, answer, &error)
               ? http_json(200, json_incref(answer))
               : http_failure(&error);
}

static http_response search(keeper_job *job)
{
    if (json_object_get(job->asked, "account"))
        return inspect(job);
    throng_error error;
    const char *text = "";
    const char *after = "";
    int64_t limit = PAGE;
    if (!backend_read_text(job->asked, "search", MAX_ACCOUNT_BYTES, &text, &error) ||
        !backend_read_text(job->asked, "after", MOST_PLACE_BYTES, &after, &error) ||
        !backend_read_number(job->asked, "limit", MOST_PAGE, &limit, &error))
        return http_failure(&error);
    const account_book book = keeper_begin(job->keeper, STORE_READ);
    json_t *found = json_array();
    g_autofree char *next = search_accounts(&book, text, *after ? after : NULL, limit, found);
    for (size_t index = 0; index < json_array_size(found); index++)
        json_array_set_new(
            found, index,
            accounts_summarise(job, &book, json_string_value(json_array_get(found, index))));
    return backend_commit(job, json_pack("{so ss?}", "accounts", found, "next", next));
}

/* Acting on an account ------------------------------------------------------------------------- */

static http_response kick(keeper_job *job)
{
    throng_error error;
    const char *account = accounts_named_by(job, &error);
    const char *reason = "you were removed from the world";
    if (!account || !backend_read_text(job->asked, "reason", MAX_REASON_BYTES, &reason, &error))
        return http_failure(&error);
    return http_json(200, json_pack("{sb}", "kicked", keeper_kick(job->keeper, account, reason)));
}

static http_response set_ban(keeper_job *job, const account_ban *ban)
{
    throng_error error;
    const char *account = accounts_named_by(job, &error);
    return account && keeper_ban(job->keeper, account, ban, &error)
               ? http_json(200, json_pack("{ss so}", "account", account, "ban", describe_ban(ban)))
               : http_failure(&error);
}

static http_response ban(keeper_job *job)
{
    throng_error error;
    const char *reason = BAN_DEFAULT_REASON;
    const json_t *given = json_object_get(job->asked, "seconds");
    double seconds = json_number_value(given);
    if (!backend_read_text(job->asked, "reason", MAX_REASON_BYTES, &reason, &error))
        return http_failure(&error);
    if (given && !(seconds > 0 && seconds <= 1e10))
        return http_error(400, "'seconds' must be above 0 and at most 1e10; leave it out for ever");
    account_ban made = {.until_us =
                            given ? clock_unix_us() + (uint64_t)(seconds * 1e6) : BAN_FOR_EVER};
    g_strlcpy(made.reason, reason, sizeof made.reason);
    return set_ban(job, &made);
}

static http_response unban(keeper_job *job)
{
    return set_ban(job, &(account_ban){0});
}

static http_response commit_change(keeper_job *job, const account_book *book, const char *account)
{
    http_response response = backend_commit(job, accounts_summarise(job, book, account));
    keeper_check_again(job->keeper, account);
    return response;
}

static http_response revoke_credentials(keeper_job *job)
{
    throng_error error;
    const char *account = accounts_named_by(job, &error);
    if (!account)
        return http_failure(&error);
    const account_book book = keeper_begin(job->keeper, STORE_WRITE);
    accounts_revoke(&book, account);
    return commit_change(job, &book, account);
}

static http_response grant(keeper_job *job)
{
    throng_error error;
    const char *account = accounts_named_by(job, &error);
    grant_list roles;
    grant_list entitlements;
    if (!account ||
        !identity_read_grants(json_object_get(job->asked, "roles"), "roles", &roles, &error) ||
        !identity_read_grants(json_object_get(job->asked, "entitlements"), "entitlements",
                              &entitlements, &error))
        return http_failure(&error);
    if (!roles.is_given && !entitlements.is_given)
        return http_error(400, "give 'roles' or 'entitlements', each a whole list");
    const account_book book = keeper_begin(job->keeper, STORE_WRITE);
    accounts_set_grants(&book, account, roles.is_given ? roles.lines : NULL,
                        entitlements.is_given ? entitlements.lines : NULL);
    return commit_change(job, &book, account);
}

/* Events --------------------------------------------------------------------------------------- */

static http_response list_waiting(keeper_job *job)
{
    throng_error error;
    const char *account = accounts_named_by(job, &error);
    int64_t after = 0;
    int64_t limit = PAGE;
    if (!account || !backend_read_number(job->asked, "after", INT64_MAX, &after, &error) ||
        !backend_read_number(job->asked, "limit", MOST_PAGE, &limit, &error))
        return http_failure(&error);
    keeper_begin(job->keeper, STORE_READ);
    json_t *waiting = keeper_list_waiting(job->keeper, account, after, limit);
    json_t *next = json_object_get(json_array_get(waiting, limit - 1), "number");
    return backend_commit(job, json_pack("{so sO?}", "waiting", waiting, "next", next));
}

static http_response cancel_waiting(keeper_job *job)
{
    throng_error error;
    const char *account = accounts_named_by(job, &error);
    int64_t number = 0;
    if (!account || !backend_read_number(job->asked, "number", INT64_MAX, &number, &error))
        return http_failure(&error);
    keeper_begin(job->keeper, STORE_WRITE);
    if (!keeper_cancel_waiting(job->keeper, account, number))
        return backend_refuse(job, http_error(404, "no event with that 'number' waits for this "
                                                   "account; it may have arrived"));
    return backend_commit(job, json_pack("{sI}", "cancelled", (json_int_t)number));
}

static json_t *describe_field(const schema_field *field)
{
    static const char *const kinds[FIELD_KIND_COUNT] = {
        "bool",  "u8",    "u16",   "u32",      "u64",    "i8",         "i16",    "i32",
        "i64",   "float", "angle", "position", "vector", "quaternion", "entity", "string",
        "bytes", "array", "list",  "map",      "struct", "enum"};
    json_t *described = json_pack("{ss ss}", "name", field->name, "kind", kinds[field->kind]);
    bool has_range = field->kind >= FIELD_U8 && field->kind <= FIELD_FLOAT && field->words == 1;
    if (has_range)
        json_object_update_new(described,
                               json_pack("{sf sf}", "min", field->min, "max", field->max));
    if (field->capacity)
        json_object_set_new(described, "capacity", json_integer(field->capacity));
    json_t *children = field->children.count ? json_array() : NULL;
    for (uint32_t index = 0; index < field->children.count; index++) {
        const schema_field *child = &field->children.items[index];
        json_array_append_new(children, field->kind == FIELD_ENUM ? json_string(child->name)
                                                                  : describe_field(child));
    }
    if (children)
        json_object_set_new(described, field->kind == FIELD_ENUM ? "values" : "fields", children);
    return described;
}

static bool is_answer_of_table(const schema *described, uint32_t type)
{
    for (uint32_t index = 0; index < described->tables.count; index++) {
        uint32_t answer = described->tables.items[index].answer;
        if (type == answer || type == answer + 1)
            return true;
    }
    return false;
}

static http_response list_event_types(const http_call *call)
{
    const schema *described = ((const throng_host *)call->context)->game->schema;
    json_t *events = json_array();
    for (uint32_t index = 0; index < described->types.count; index++) {
        const schema_type *type = schema_type_at(described, index, ROLE_EVENT);
        if (type && !is_answer_of_table(described, index))
            json_array_append_new(events, describe_field(&type->root));
    }
    return http_json(200, json_pack("{so}", "events", events));
}

const http_route account_routes[] = {
    /* Clients resolve an account of "." or ".." in a path, however it is encoded. */
    {"GET", "/accounts", BY_KEEPER(search),
     ROUTE_KEYS("search", "after", "limit", "account", "character")},
    {"DELETE", "/accounts", BY_KEEPER(privacy_erase, .action_name = "erase"), ROUTE_KEYS("account"),
     .role = KEY_SUPPORT},
    {"GET", "/accounts/{account...}", BY_KEEPER(inspect), ROUTE_KEYS("character")},
    {"DELETE", "/accounts/{account...}", BY_KEEPER(privacy_erase, .action_name = "erase"),
     ROUTE_KEYS(NULL), .role = KEY_SUPPORT},
    {"POST", "/kick", BY_KEEPER(kick), ROUTE_KEYS("account", "reason"), .role = KEY_SUPPORT},
    {"POST", "/ban", BY_KEEPER(ban), ROUTE_KEYS("account", "reason", "seconds"),
     .role = KEY_SUPPORT},
    {"POST", "/unban", BY_KEEPER(unban), ROUTE_KEYS("account"), .role = KEY_SUPPORT},
    {"POST", "/revoke", BY_KEEPER(revoke_credentials), ROUTE_KEYS("account"), .role = KEY_SUPPORT},
    {"POST", "/grant", BY_KEEPER(grant), ROUTE_KEYS("account", "roles", "entitlements")},
    {"GET", "/waiting", BY_KEEPER(list_waiting), ROUTE_KEYS("account", "after", "limit")},
    {"POST", "/waiting/cancel", BY_KEEPER(cancel_waiting), ROUTE_KEYS("account", "number"),
     .role = KEY_SUPPORT},
    {"GET", "/event-types", ACCESS_ADMIN, list_event_types},
    {0},
};
