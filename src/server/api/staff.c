/* The routes for keys with a role, and for the record of who did what. */
#include "cluster/accounts/staff.h"

#include "base/clock.h"
#include "server/api/parts.h"
#include "server/api/text.h"

enum { PAGE_ACTIONS = 50, MOST_PAGE_ACTIONS = 1000 };

json_t *staff_describe_call(const http_call *call, const char *name)
{
    const char *path = call->route->path + 1;
    bool names_account = g_str_has_suffix(path, "{account...}");
    g_autofree char *start = g_strndup(path, strcspn(path, "{"));
    g_autofree char *whole = g_strconcat(start, call->argument, NULL);
    json_t *details = json_deep_copy(call->body);
    const char *given = json_string_value(json_object_get(call->body, "account"));
    json_object_del(details, "account");
    return json_pack("{sI ss ss ss* so}", "at", (json_int_t)clock_unix_us(), "key",
                     call->holder.name, "action", name ? name : whole, "account",
                     names_account ? call->argument : given, "details", details);
}

static http_response describe_key(const http_call *call)
{
    const throng_host *host = call->context;
    return http_json(200, json_pack("{ss ss ss}", "name", call->holder.name, "role",
                                    key_role_names[call->holder.role], "world", host->game->name));
}

static http_response list_keys(keeper_job *job)
{
    const account_book book = keeper_begin(job->keeper, STORE_READ);
    return backend_commit(job, json_pack("{so}", "keys", staff_list_keys(&book, false)));
}

/* The answer waits until the router knows. */
static http_response commit_keys(keeper_job *job, json_t *answer)
{
    http_response response = backend_commit(job, answer);
    staff_read_keys(job->staff, job->keeper);
    return response;
}

static http_response add_key(keeper_job *job)
{
    throng_error error;
    const char *name = NULL;
    const char *role = json_string_value(json_object_get(job->asked, "role"));
    if (!backend_read_text(job->asked, "name", MAX_KEY_NAME_BYTES, &name, &error))
        return http_failure(&error);
    if (!text_is_legible(name) || !g_ascii_strcasecmp(name, "admin") ||
        !g_ascii_strcasecmp(name, "steering"))
        return http_error(400,
                          "name the key after who will hold it, but not 'admin' or 'steering'");
    if (!role || !g_strv_contains(ROUTE_KEYS("read", "support", "operate"), role))
        return http_error(400, "'role' must be read, support or operate");
    uint8_t digest[KEY_DIGEST_BYTES];
    g_autofree char *key = staff_make_key(job->staff, digest);
    const account_book book = keeper_begin(job->keeper, STORE_WRITE);
    if (!staff_add_key(&book, name, role, cursor_over(digest, sizeof digest)))
        return backend_refuse(job,
                              http_error(409, "'%s' has a key already; revoke that first", name));
    return commit_keys(job, json_pack("{ss ss ss}", "name", name, "role", role, "key", key));
}

static http_response revoke_key(keeper_job *job)
{
    throng_error error;
    const char *name = NULL;
    if (!backend_read_text(job->asked, "name", MAX_KEY_NAME_BYTES, &name, &error))
        return http_failure(&error);
    const account_book book = keeper_begin(job->keeper, STORE_WRITE);
    if (!staff_revoke_key(&book, name))
        return backend_refuse(job, http_error(404, "no key is named '%s'", name));
    return commit_keys(job, json_pack("{ss}", "revoked", name));
}

static http_response list_actions(keeper_job *job)
{
    throng_error error;
    const char *account = "";
    const char *key = "";
    action_filter filter = {.before = INT64_MAX, .most = PAGE_ACTIONS};
    if (!backend_read_text(job->asked, "account", MAX_ACCOUNT_BYTES, &account, &error) ||
        !backend_read_text(job->asked, "by", MAX_KEY_NAME_BYTES, &key, &error) ||
        !backend_read_number(job->asked, "before", INT64_MAX, &filter.before, &error) ||
        !backend_read_number(job->asked, "limit", MOST_PAGE_ACTIONS, &filter.most, &error))
        return http_failure(&error);
    filter.account = *account ? account : NULL;
    filter.key = *key ? key : NULL;
    const account_book book = keeper_begin(job->keeper, STORE_READ);
    json_t *actions = staff_list_actions(&book, filter);
    json_t *next = json_object_get(json_array_get(actions, filter.most - 1), "id");
    return backend_commit(job, json_pack("{so sO?}", "actions", actions, "next", next));
}

const http_route staff_routes[] = {
    {"GET", "/key", ACCESS_ADMIN, describe_key},
    {"GET", "/keys", BY_KEEPER(list_keys), ROUTE_KEYS(NULL), .role = KEY_ADMIN},
    {"POST", "/keys", BY_KEEPER(add_key, .action_name = "keys/add"), ROUTE_KEYS("name", "role"),
     .role = KEY_ADMIN},
    {"POST", "/keys/revoke", BY_KEEPER(revoke_key), ROUTE_KEYS("name"), .role = KEY_ADMIN},
    {"GET", "/record", BY_KEEPER(list_actions), ROUTE_KEYS("account", "by", "before", "limit")},
    {0},
};
