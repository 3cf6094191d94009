/* Deliveries into the world and requests out of it, each of which takes effect once.

   A delivery is stored, numbered, and sent until the directory's count passes it. If the world goes
   back to a save, so does that count, and what came after it is sent again. */
#include "cluster/keeper/state.h"

enum { MOST_UNTAKEN = 1024, RESEND_US = 1000000, LOOK_US = 1000000 };
#define KEYS_LAST_US (UINT64_C(30) * 86400 * 1000000)

void deliveries_send(throng_keeper *keeper)
{
    uint64_t delivered = listing_counter(tracking_directory(keeper), COUNTER_DELIVERED);
    if (delivered != keeper->delivered || keeper->sent <= delivered)
        keeper->progress_us = keeper->now_us;
    keeper->delivered = delivered;
    if (keeper->sent < delivered || keeper->now_us - keeper->progress_us > RESEND_US)
        keeper->sent = delivered;
    uint64_t last = MIN(keeper->issued, delivered + MOST_UNTAKEN);
    if (keeper->sent >= last)
        return;
    store_begin(keeper->kept, STORE_READ);
    store_rows *rows =
        STORE_QUERY(keeper->kept,
                    "SELECT sequence, returned, entity, account, payload FROM world_deliveries "
                    "WHERE world = $1 AND sequence > $2 AND sequence <= $3 ORDER BY sequence",
                    keeper->world, sql_integer((int64_t)keeper->sent), sql_integer((int64_t)last));
    while (store_next(rows)) {
        backend_message delivery = {store_integer(rows, 0), store_integer(rows, 1),
                                    store_integer(rows, 2), .payload = store_blob(rows, 4)};
        g_strlcpy(delivery.account, store_text(rows, 3), sizeof delivery.account);
        uint32_t start =
            message_begin(&keeper->outbox, ROUTE_SYSTEM, MESSAGE_DELIVERY, DIRECTORY_ID, 0);
        backend_message_write(&delivery, &keeper->outbox);
        message_end(&keeper->outbox, start);
    }
    store_commit(keeper->kept, NULL);
    keeper->sent = last;
}

void deliveries_issue(throng_keeper *keeper, const char *account)
{
    store *kept = keeper->kept;
    store_rows *rows = STORE_QUERY(kept,
                                   "SELECT number FROM world_deliveries WHERE world = $1 AND "
                                   "account = $2 AND sequence IS NULL ORDER BY number",
                                   keeper->world, sql_text(account));
    g_autoptr(GArray) waiting = g_array_new(FALSE, FALSE, sizeof(int64_t));
    while (store_next(rows))
        g_array_append_vals(waiting, &(int64_t){store_integer(rows, 0)}, 1);
    for (guint index = 0; index < waiting->len; index++) {
        STORE_RUN(kept, "UPDATE worlds SET issued = issued + 1 WHERE name = $1", keeper->world);
        STORE_RUN(
            kept,
            "UPDATE world_deliveries SET sequence = (SELECT issued FROM worlds WHERE name = $1) "
            "WHERE number = $2",
            keeper->world, sql_integer(g_array_index(waiting, int64_t, index)));
    }
}

bool deliveries_commit(throng_keeper *keeper, throng_error *error)
{
    store_rows *row =
        STORE_QUERY(keeper->kept, "SELECT issued FROM worlds WHERE name = $1", keeper->world);
    uint64_t issued = store_next(row) ? (uint64_t)store_integer(row, 0) : keeper->issued;
    bool ok = store_commit(keeper->kept, error);
    keeper->issued = ok ? issued : keeper->issued;
    return ok;
}

static void insert(throng_keeper *keeper, const char *key, const char *digest,
                   const backend_message *delivery)
{
    STORE_RUN(
        keeper->kept,
        "INSERT INTO world_deliveries (world, key, digest, account, entity, returned, payload) "
        "VALUES ($1, $2, $3, $4, $5, $6, $7)",
        keeper->world, sql_text(key), sql_text(digest), sql_text(delivery->account),
        sql_integer((int64_t)delivery->entity), sql_integer(delivery->returned),
        sql_blob(delivery->payload.at, delivery->payload.left));
    if (!*delivery->account || g_hash_table_contains(keeper->present, delivery->account))
        deliveries_issue(keeper, delivery->account);
}

delivery_verdict keeper_deliver(throng_keeper *keeper, const char *key, const char *digest,
                                const backend_message *delivery, throng_error *error)
{
    /* Apart from the keys of answers to requests. */
    g_autofree char *own_key = g_strconcat("event ", key, NULL);
    store_begin(keeper->kept, STORE_WRITE);
    store_rows *row = STORE_QUERY(
        keeper->kept, "SELECT digest FROM world_deliveries WHERE world = $1 AND key = $2",
        keeper->world, sql_text(own_key));
    delivery_verdict verdict = DELIVERY_STORED;
    if (store_next(row))
        verdict = strcmp(store_text(row, 0), digest) == 0 ? DELIVERY_REPEATED : DELIVERY_CONFLICTS;
    else if (!*delivery->account && !keeper_find(keeper, delivery->entity))
        verdict = DELIVERY_NO_ENTITY;
    else
        insert(keeper, own_key, digest, delivery);
    return deliveries_commit(keeper, error) ? verdict : DELIVERY_NOT_STORED;
}

void deliveries_mark_done(throng_keeper *keeper, uint64_t delivered)
{
    STORE_RUN(keeper->kept,
              "UPDATE world_deliveries SET done_at = $3, payload = NULL "
              "WHERE world = $1 AND sequence > $4 AND sequence <= $2 AND done_at IS NULL",
              keeper->world, sql_integer((int64_t)delivered), sql_integer((int64_t)keeper->now_us),
              sql_integer((int64_t)keeper->done));
    STORE_RUN(keeper->kept, "DELETE FROM world_deliveries WHERE world = $1 AND done_at < $2",
              keeper->world, sql_integer((int64_t)(keeper->now_us - KEYS_LAST_US)));
}

/* Its avatar left as it arrived, and may be back by now. */
static void put_back(throng_keeper *keeper, const backend_message *delivery)
{
    STORE_RUN(keeper->kept,
              "UPDATE world_deliveries SET sequence = NULL, done_at = NULL, payload = $3 "
              "WHERE world = $1 AND sequence = $2",
              keeper->world, sql_integer((int64_t)delivery->sequence),
              sql_blob(delivery->payload.at, delivery->payload.left));
    if (keeper_find_listed(keeper, listing_hash_account(delivery->account)))
        deliveries_issue(keeper, delivery->account);
    else
        g_hash_table_remove(keeper->present, delivery->account);
}

void deliveries_store_unstored(throng_keeper *keeper, uint64_t serial, const message *held)
{
    backend_message sent = backend_message_read(held->body);
    if (held->kind == MESSAGE_DELIVERY) {
        put_back(keeper, &sent);
        return;
    }
    g_autofree char *id = g_strdup_printf("%016lx-%lu", keeper->plan.run, serial);
    STORE_RUN(keeper->kept,
              "INSERT INTO world_requests (world, id, service, account, entity, payload, due_at) "
              "VALUES ($1, $2, $3, $4, $5, $6, 0)",
              keeper->world, sql_text(id), sql_text(sent.service), sql_text(sent.account),
              sql_integer((int64_t)sent.entity), sql_blob(sent.payload.at, sent.payload.left));
}

static void read_request(store_rows *row, due_request *request)
{
    *request =
        (due_request){.attempts = store_integer(row, 1), .sent.entity = store_integer(row, 2)};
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
    store_begin(keeper->kept, STORE_WRITE);
    store_rows *rows =
        STORE_QUERY(keeper->kept,
                    "SELECT id, attempts, entity, account, service, payload FROM world_requests "
                    "WHERE world = $1 AND due_at <= $2 ORDER BY due_at, number LIMIT $3",
                    keeper->world, sql_integer((int64_t)keeper->now_us), sql_integer(most));
    while (store_next(rows))
        read_request(rows, ARRAY_PUSH(*due));
    for (uint32_t index = first; index < due->count; index++)
        STORE_RUN(keeper->kept,
                  "UPDATE world_requests SET due_at = $2, attempts = attempts + 1 WHERE id = $1",
                  sql_text(due->items[index].id),
                  sql_integer((int64_t)(keeper->now_us + patience_us)));
    for (bool ok = store_commit(keeper->kept, NULL); !ok && due->count > first;)
        free(due->items[--due->count].payload.items);
    keeper->next_request_us = due->count - first < most ? keeper->now_us + LOOK_US : 0;
}

void keeper_postpone_request(throng_keeper *keeper, const char *id, uint64_t delay_us)
{
    store_begin(keeper->kept, STORE_WRITE);
    STORE_RUN(keeper->kept, "UPDATE world_requests SET due_at = $2 WHERE id = $1", sql_text(id),
              sql_integer((int64_t)(keeper->now_us + delay_us)));
    store_commit(keeper->kept, NULL);
}

void keeper_settle_request(throng_keeper *keeper, const char *id, const backend_message *answer)
{
    g_autofree char *key = g_strconcat("answer ", id, NULL);
    store_begin(keeper->kept, STORE_WRITE);
    if (STORE_RUN(keeper->kept, "DELETE FROM world_requests WHERE id = $1", sql_text(id)) && answer)
        insert(keeper, key, "", answer);
    deliveries_commit(keeper, NULL);
}
