#include "cluster/accounts/staff.h"

#include "cluster/accounts/erasure.h"
#include "model/schema/json.h"

enum { MOST_DETAIL_BYTES = 4096 };

json_t *staff_list_keys(const account_book *book, bool digests)
{
    json_t *keys = json_array();
    store_rows *rows = STORE_QUERY(book->kept,
                                   "SELECT name, role, made_at, digest FROM world_keys "
                                   "WHERE world = $1 AND revoked_at IS NULL ORDER BY made_at",
                                   book->world);
    while (store_next(rows)) {
        cursor bytes = store_blob(rows, 3);
        g_autofree char *digest = digests ? g_base64_encode(bytes.at, bytes.left) : NULL;
        json_array_append_new(keys, json_pack("{ss ss so ss*}", "name", store_text(rows, 0), "role",
                                              store_text(rows, 1), "made", book_time(rows, 2),
                                              "digest", digest));
    }
    return keys;
}

bool staff_add_key(const account_book *book, const char *name, const char *role, cursor digest)
{
    return STORE_RUN(book->kept,
                     "INSERT INTO world_keys (world, name, role, digest, made_at) "
                     "SELECT $1, $2, $3, $4, $5 WHERE NOT EXISTS (SELECT 1 FROM world_keys "
                     "WHERE world = $1 AND name = $2 AND revoked_at IS NULL)",
                     book->world, sql_text(name), sql_text(role), sql_blob(digest.at, digest.left),
                     sql_integer(book->now_us));
}

/* The row stays, so that a restore cannot put it back. */
bool staff_revoke_key(const account_book *book, const char *name)
{
    return STORE_RUN(book->kept,
                     "UPDATE world_keys SET revoked_at = $3 "
                     "WHERE world = $1 AND name = $2 AND revoked_at IS NULL",
                     book->world, sql_text(name), sql_integer(book->now_us));
}

static sql_value text_at(const json_t *object, const char *key)
{
    return sql_text(json_string_value(json_object_get(object, key)));
}

/* Times are its keys, so they only rise, whatever a clock does. */
void staff_record(const account_book *book, const json_t *action)
{
    g_autofree char *details = json_dumps(json_object_get(action, "details"), JSON_COMPACT);
    g_autofree char *brief = details && strlen(details) > MOST_DETAIL_BYTES
                                 ? g_strdup_printf("{\"bytes\":%zu}", strlen(details))
                                 : NULL;
    STORE_RUN(book->kept,
              "INSERT INTO world_actions VALUES ($1, COALESCE((SELECT max(at) + 1 "
              "FROM world_actions WHERE world = $1 AND at >= $2), $2), $3, $4, $5, $6)",
              book->world, sql_integer(json_integer_value(json_object_get(action, "at"))),
              text_at(action, "key"), text_at(action, "action"), text_at(action, "account"),
              sql_text(brief ? brief : details));
}

#define ACTIONS_WHERE(condition)                                                                   \
    "SELECT at, key, action, account, details FROM world_actions WHERE world = $1 AND at < $2 "    \
    "AND " condition " ORDER BY at DESC LIMIT $3"

json_t *staff_list_actions(const account_book *book, action_filter filter)
{
    const char *sql = ACTIONS_WHERE("$4 = $5 AND $6 = ''");
    if (filter.account)
        sql = ACTIONS_WHERE("account IN ($4, $6) AND $5 IN ('', key)");
    else if (filter.key)
        sql = ACTIONS_WHERE("$4 = '' AND key = $5 AND $6 = ''");
    g_autofree char *label = filter.account ? erasure_label(filter.account) : g_strdup("");
    store_rows *rows =
        STORE_QUERY(book->kept, sql, book->world, sql_integer(filter.before),
                    sql_integer(filter.most), sql_text(filter.account ? filter.account : ""),
                    sql_text(filter.key ? filter.key : ""), sql_text(label));
    json_t *actions = json_array();
    while (store_next(rows))
        json_array_append_new(
            actions,
            json_pack("{so so ss ss ss? so?}", "id", id_to_json(store_integer(rows, 0)), "time",
                      book_time(rows, 0), "key", store_text(rows, 1), "action", store_text(rows, 2),
                      "account", store_is_null(rows, 3) ? NULL : store_text(rows, 3), "details",
                      json_loads(store_text(rows, 4), 0, NULL)));
    return actions;
}
