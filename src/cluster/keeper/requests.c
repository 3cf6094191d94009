/* Game code's requests to the outside, from the save that holds one until its service answers. */
#include "cluster/keeper/state.h"

enum { LOOK_US = 1000000 };

void requests_store(throng_keeper *keeper, const char *id, backend_message request)
{
    STORE_RUN(keeper->kept,
              "INSERT INTO world_requests "
              "(world, id, service, account, entity, payload, checksum, due_at, for_character) "
              "VALUES ($1, $2, $3, $4, $5, $6, sha256($6), 0, $7)",
              keeper->world, sql_text(id), sql_text(request.service), sql_text(request.account),
              sql_integer((int64_t)request.entity),
              sql_blob(request.payload.at, request.payload.left), sql_integer(request.character));
}

static void read_request(store_rows *row, due_request *request)
{
    *request = (due_request){.attempts = store_integer(row, 1),
                             .sent.entity = store_integer(row, 2),
                             .sent.character = store_integer(row, 7)};
    g_strlcpy(request->id, store_text(row, 0), sizeof request->id);
    g_strlcpy(request->sent.account, store_text(row, 3), sizeof request->sent.account);
    g_strlcpy(request->sent.service, store_text(row, 4), sizeof request->sent.service);
    cursor payload = store_blob(row, 5);
    put_bytes(&request->payload, payload.at, payload.left);
}

void keeper_take_requests(throng_keeper *keeper, uint32_t most, uint64_t patience_us,
                          due_requests *due)
{
    if (!keeper->status.ready || !most || keeper->now_us < keeper->next_request_us)
        return;
    uint32_t first = due->count;
    transaction_begin(keeper, STORE_WRITE);
    store_rows *rows = STORE_QUERY(
        keeper->kept,
        "SELECT id, attempts, entity, account, service, payload, checksum = sha256(payload), "
        "for_character FROM world_requests WHERE world = $1 AND due_at <= $2 ORDER BY due_at, "
        "number LIMIT $3",
        keeper->world, sql_integer((int64_t)keeper->now_us), sql_integer(most));
    g_autoptr(GPtrArray) taken = g_ptr_array_new_with_free_func(g_free);
    while (store_next(rows)) {
        g_ptr_array_add(taken, g_strdup(store_text(rows, 0)));
        if (store_integer(rows, 6))
            read_request(rows, ARRAY_PUSH(*due));
        else
            transaction_note_damage(keeper, "the request %s", store_text(rows, 0));
    }
    for (guint index = 0; index < taken->len; index++)
        STORE_RUN(keeper->kept,
                  "UPDATE world_requests SET due_at = $2, attempts = attempts + 1 WHERE id = $1",
                  sql_text(taken->pdata[index]),
                  sql_integer((int64_t)(keeper->now_us + patience_us)));
    if (!transaction_commit(keeper, NULL)) {
        while (due->count > first)
            free(due->items[--due->count].payload.items);
    }
    keeper->next_request_us = due->count - first < most ? keeper->now_us + LOOK_US : 0;
}

void keeper_postpone_request(throng_keeper *keeper, const char *id, uint64_t delay_us)
{
    transaction_begin(keeper, STORE_WRITE);
    STORE_RUN(keeper->kept, "UPDATE world_requests SET due_at = $2 WHERE id = $1", sql_text(id),
              sql_integer((int64_t)(keeper->now_us + delay_us)));
    transaction_commit(keeper, NULL);
}

void keeper_settle_request(throng_keeper *keeper, const char *id, const backend_message *answer)
{
    g_autofree char *key = g_strconcat("answer ", id, NULL);
    transaction_begin(keeper, STORE_WRITE);
    if (STORE_RUN(keeper->kept, "DELETE FROM world_requests WHERE id = $1", sql_text(id)) && answer)
        deliveries_insert(keeper, key, "", answer);
    transaction_commit(keeper, NULL);
}
