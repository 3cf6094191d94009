/* What the store has for an account, or from it, that has yet to arrive. */
#include "cluster/keeper/state.h"

#include "model/schema/json.h"

/* One that is damaged, or whose type the schema has dropped, has a null type. */
static json_t *describe_payload(const throng_keeper *keeper, store_rows *row, int column)
{
    json_t *event = store_integer(row, column + 1)
                        ? payload_to_json(keeper->game->schema, store_blob(row, column))
                        : NULL;
    return event ? event : json_pack("{sn sn}", "type", "fields");
}

static const char *backend_id(const char *key)
{
    return g_str_has_prefix(key, EVENT_KEY) ? key + strlen(EVENT_KEY) : NULL;
}

json_t *keeper_list_waiting(throng_keeper *keeper, const char *account, int64_t after, int64_t most)
{
    json_t *list = json_array();
    store_rows *rows = STORE_QUERY(
        keeper->kept,
        "SELECT number, key, for_character, returned, payload, checksum = sha256(payload) "
        "FROM world_deliveries WHERE world = $1 AND account = $2 AND sequence IS NULL "
        "AND number > $3 ORDER BY number LIMIT $4",
        keeper->world, sql_text(account), sql_integer(after), sql_integer(most));
    while (store_next(rows)) {
        json_t *each =
            json_pack("{sI ss? so? sb}", "number", (json_int_t)store_integer(rows, 0), "id",
                      backend_id(store_text(rows, 1)), "character",
                      store_integer(rows, 2) ? json_integer(store_integer(rows, 2)) : NULL,
                      "returned", (int)store_integer(rows, 3));
        json_object_update_new(each, describe_payload(keeper, rows, 4));
        json_array_append_new(list, each);
    }
    return list;
}

bool keeper_cancel_waiting(throng_keeper *keeper, const char *account, int64_t number)
{
    return STORE_RUN(keeper->kept,
                     "UPDATE world_deliveries SET " CANCEL_DELIVERY
                     "WHERE world = $1 AND account = $2 AND number = $3 AND sequence IS NULL",
                     keeper->world, sql_text(account), sql_integer(number));
}

json_t *keeper_list_delivered(throng_keeper *keeper, const char *account)
{
    json_t *ids = json_array();
    store_rows *rows = STORE_QUERY(keeper->kept,
                                   "SELECT key FROM world_deliveries WHERE world = $1 "
                                   "AND account = $2 AND sequence IS NOT NULL ORDER BY number",
                                   keeper->world, sql_text(account));
    while (store_next(rows)) {
        if (backend_id(store_text(rows, 0)))
            json_array_append_new(ids, json_string(backend_id(store_text(rows, 0))));
    }
    return ids;
}

json_t *keeper_list_requests(throng_keeper *keeper, const char *account)
{
    json_t *list = json_array();
    store_rows *rows = STORE_QUERY(keeper->kept,
                                   "SELECT id, service, payload, checksum = sha256(payload) "
                                   "FROM world_requests WHERE world = $1 AND account = $2 "
                                   "ORDER BY number",
                                   keeper->world, sql_text(account));
    while (store_next(rows)) {
        json_t *each =
            json_pack("{ss ss}", "id", store_text(rows, 0), "service", store_text(rows, 1));
        json_object_update_new(each, describe_payload(keeper, rows, 2));
        json_array_append_new(list, each);
    }
    return list;
}
