/* Deliveries into the world, each of which takes effect once: a backend's events, the answers to
   requests, what game code has sent to an avatar that is in the store, and rows on their way back
   to a table.

   A delivery is stored, numbered, and sent until the directory's count passes it. If the world goes
   back to a save, so does that count, and what came after it is sent again. */
#include "cluster/keeper/state.h"

#include "cluster/tables/rows.h"

enum { MOST_UNTAKEN = 1024, RESEND_US = 1000000 };
#define KEYS_LAST_US (INT64_C(30) * 86400 * 1000000)

static void send_one(throng_keeper *keeper, const backend_message *delivery)
{
    uint32_t start =
        message_begin(&keeper->outbox, ROUTE_SYSTEM, MESSAGE_DELIVERY, DIRECTORY_ID, 0);
    backend_message_write(delivery, &keeper->outbox);
    message_end(&keeper->outbox, start);
    keeper->sent = delivery->sequence;
}

/* The directory takes numbers only in turn, so that of a damaged row goes with nothing in it. */
static void skip_to(throng_keeper *keeper, uint64_t sequence)
{
    while (keeper->sent < sequence)
        send_one(keeper, &(backend_message){.sequence = keeper->sent + 1});
}

static void send_row(throng_keeper *keeper, store_rows *row)
{
    backend_message delivery = {.sequence = store_integer(row, 0),
                                .returned = store_integer(row, 1),
                                .entity = store_integer(row, 2),
                                .for_member = store_integer(row, 3),
                                .missed = store_integer(row, 4),
                                .payload = store_blob(row, 5),
                                .character = store_integer(row, 10),
                                .is_notice = store_integer(row, 11)};
    g_strlcpy(delivery.account, store_text(row, 6), sizeof delivery.account);
    skip_to(keeper, delivery.sequence - 1);
    if (store_integer(row, 7))
        send_one(keeper, &delivery);
    else if (store_is_null(row, 8))
        transaction_note_damage(keeper, "the %s", store_text(row, 9));
}

void deliveries_send(throng_keeper *keeper)
{
    uint64_t delivered = listing_counter(looks_directory(keeper), COUNTER_DELIVERED);
    if (delivered != keeper->delivered || keeper->sent <= delivered)
        keeper->progress_us = keeper->now_us;
    keeper->delivered = delivered;
    if (keeper->sent < delivered || keeper->now_us - keeper->progress_us > RESEND_US)
        keeper->sent = delivered;
    uint64_t last = MIN(keeper->issued, delivered + MOST_UNTAKEN);
    if (keeper->sent >= last)
        return;
    transaction_begin(keeper, STORE_READ);
    store_rows *rows =
        STORE_QUERY(keeper->kept,
                    "SELECT sequence, returned, entity, for_member, missed, payload, account, "
                    "checksum = sha256(payload), done_at, key, for_character, notice "
                    "FROM world_deliveries "
                    "WHERE world = $1 AND sequence > $2 AND sequence <= $3 ORDER BY sequence",
                    keeper->world, sql_integer((int64_t)keeper->sent), sql_integer((int64_t)last));
    while (store_next(rows))
        send_row(keeper, rows);
    if (transaction_commit(keeper, NULL))
        skip_to(keeper, last);
    keeper->sent = last;
}

static void issue(throng_keeper *keeper, const char *account, bool notices)
{
    store *kept = keeper->kept;
    store_rows *rows = STORE_QUERY(kept,
                                   "SELECT number FROM world_deliveries WHERE world = $1 AND "
                                   "account = $2 AND sequence IS NULL AND notice = $3 "
                                   "AND for_character IN (0, $4) ORDER BY number",
                                   keeper->world, sql_text(account), sql_integer(notices),
                                   sql_integer(keeper_playing(keeper, account)));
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

void deliveries_issue(throng_keeper *keeper, const char *account)
{
    issue(keeper, account, false);
}

static void issue_if_present(throng_keeper *keeper, const char *account)
{
    if (!*account || keeper_find_listed(keeper, listing_hash_account(account)))
        deliveries_issue(keeper, account);
}

void deliveries_insert(throng_keeper *keeper, const char *key, const char *digest,
                       const backend_message *delivery)
{
    STORE_RUN(keeper->kept,
              "INSERT INTO world_deliveries (world, key, digest, account, entity, returned, "
              "for_member, missed, payload, checksum, for_character, notice) "
              "VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, sha256($9), $10, $11)",
              keeper->world, sql_text(key), sql_text(digest), sql_text(delivery->account),
              sql_integer((int64_t)delivery->entity), sql_integer(delivery->returned),
              sql_integer(delivery->for_member), sql_integer((int64_t)delivery->missed),
              sql_blob(delivery->payload.at, delivery->payload.left),
              sql_integer(delivery->character), sql_integer(delivery->is_notice));
    if (delivery->is_notice)
        issue(keeper, delivery->account, true);
    else
        issue_if_present(keeper, delivery->account);
}

delivery_verdict keeper_deliver(throng_keeper *keeper, const char *key, const char *digest,
                                const backend_message *delivery, throng_error *error)
{
    g_autofree char *own_key = g_strconcat(EVENT_KEY, key, NULL);
    transaction_begin(keeper, STORE_WRITE);
    /* One that was damaged has not taken effect, so sending it again puts it right. */
    STORE_RUN(keeper->kept,
              "DELETE FROM world_deliveries WHERE world = $1 AND key = $2 AND digest = $3 "
              "AND checksum <> sha256(payload)",
              keeper->world, sql_text(own_key), sql_text(digest));
    store_rows *row = STORE_QUERY(
        keeper->kept, "SELECT digest FROM world_deliveries WHERE world = $1 AND key = $2",
        keeper->world, sql_text(own_key));
    delivery_verdict verdict = DELIVERY_STORED;
    if (store_next(row))
        verdict = strcmp(store_text(row, 0), digest) == 0 ? DELIVERY_REPEATED : DELIVERY_CONFLICTS;
    else if (!*delivery->account && !keeper_find(keeper, delivery->entity))
        verdict = DELIVERY_NO_ENTITY;
    else
        deliveries_insert(keeper, own_key, digest, delivery);
    return transaction_commit(keeper, error) ? verdict : DELIVERY_NOT_STORED;
}

/* A retry is a delivery of its own, which is followed in turn. */
static void trace(throng_keeper *keeper, const char *key, delivery_fate *fate)
{
    store_rows *row = STORE_QUERY(
        keeper->kept,
        "SELECT done_at, sequence, world_faults.number, state, id FROM world_deliveries "
        "LEFT JOIN world_faults ON world_faults.world = $1 AND delivery = key "
        "WHERE world_deliveries.world = $1 AND key = $2",
        keeper->world, sql_text(key));
    if (!store_next(row))
        return;
    if (store_is_null(row, 2)) {
        fate->state = store_is_null(row, 1) ? "waiting" : "pending";
        fate->state = store_is_null(row, 0) ? fate->state : "applied";
        fate->state = store_is_null(row, 1) || store_integer(row, 1) ? fate->state : "cancelled";
        return;
    }
    fate->fault = store_integer(row, 2);
    fate->state = store_integer(row, 3) == FAULT_DISCARDED ? "discarded" : "set_aside";
    g_autofree char *retry = g_strconcat(RETRY_KEY, store_text(row, 4), NULL);
    if (store_integer(row, 3) == FAULT_RETRIED)
        trace(keeper, retry, fate);
}

bool keeper_trace_delivery(throng_keeper *keeper, const char *key, delivery_fate *fate,
                           throng_error *error)
{
    g_autofree char *own_key = g_strconcat(EVENT_KEY, key, NULL);
    *fate = (delivery_fate){0};
    transaction_begin(keeper, STORE_READ);
    trace(keeper, own_key, fate);
    return transaction_commit(keeper, error);
}

uint64_t deliveries_count_settled(const throng_keeper *keeper)
{
    uint64_t settled = keeper->cut_delivered;
    cursor in_flight = cursor_over(keeper->in_flight.items, keeper->in_flight.count);
    for (message each; message_read(&in_flight, &each);) {
        game_fault fault = {0};
        if (each.kind == MESSAGE_FAULT)
            fault_read(each.body, &fault);
        uint64_t sequence = each.kind == MESSAGE_DELIVERY ? backend_message_read(each.body).sequence
                                                          : fault.sequence;
        settled = sequence ? MIN(settled, sequence - 1) : settled;
    }
    return settled;
}

void deliveries_mark_done(throng_keeper *keeper, uint64_t tick)
{
    uint64_t delivered = deliveries_count_settled(keeper);
    int64_t world_us = (int64_t)(tick * keeper->game->tick_us);
    STORE_RUN(
        keeper->kept,
        "UPDATE world_deliveries SET done_at = $3, payload = NULL, checksum = NULL, "
        "account = CASE WHEN notice = 0 THEN account ELSE '' END "
        "WHERE world = $1 AND sequence > $4 AND sequence <= $2 AND checksum = sha256(payload)",
        keeper->world, sql_integer((int64_t)delivered), sql_integer(world_us),
        sql_integer((int64_t)keeper->done));
    STORE_RUN(keeper->kept, "DELETE FROM world_deliveries WHERE world = $1 AND done_at < $2",
              keeper->world, sql_integer(world_us - KEYS_LAST_US));
}

void deliveries_put_back(throng_keeper *keeper, const char *id, backend_message delivery)
{
    if (!delivery.sequence) {
        g_autofree char *key = g_strconcat("sent event ", id, NULL);
        deliveries_insert(keeper, key, "", &delivery);
        return;
    }
    if (!*delivery.account && !visitors_find_account(keeper, &delivery)) {
        fault_rows_keep_undelivered(keeper, id, &delivery);
        return;
    }
    STORE_RUN(keeper->kept,
              "UPDATE world_deliveries SET sequence = NULL, done_at = NULL, account = $3, "
              "for_member = $4, payload = $5, checksum = sha256($5), for_character = $6 "
              "WHERE world = $1 AND sequence = $2",
              keeper->world, sql_integer((int64_t)delivery.sequence), sql_text(delivery.account),
              sql_integer(delivery.for_member),
              sql_blob(delivery.payload.at, delivery.payload.left),
              sql_integer(delivery.character));
    issue_if_present(keeper, delivery.account);
}

/* A row that is marked as the account's, which may be NULL, does not count. */
static bool carries_row(const throng_keeper *keeper, const backend_message *returned,
                        const char *account)
{
    const schema *described = keeper->game->schema;
    word_list words = {0};
    const schema_table *table = id_is_desk(returned->missed)
                                    ? answer_read_carrying(described, returned->payload, &words)
                                    : NULL;
    bool counts = table;
    if (table && account) {
        const table_shape shape = table_shape_of(described, table);
        counts = strcmp(answer_account(&shape, (const answer_words *)words.items), account) != 0;
    }
    free(words.items);
    return counts;
}

void deliveries_restore_rows(throng_keeper *keeper, const char *account, uint32_t character)
{
    store_rows *rows = STORE_QUERY(
        keeper->kept,
        "SELECT number, missed, payload FROM world_deliveries WHERE world = $1 AND account = $2 "
        "AND for_character = $3 AND sequence IS NULL AND checksum = sha256(payload)",
        keeper->world, sql_text(account), sql_integer(character));
    while (store_next(rows)) {
        const backend_message waiting = {.missed = store_integer(rows, 1),
                                         .payload = store_blob(rows, 2)};
        if (carries_row(keeper, &waiting, account))
            STORE_RUN(keeper->kept,
                      "UPDATE world_deliveries SET account = '', for_character = 0, "
                      "entity = missed WHERE number = $1",
                      sql_integer(store_integer(rows, 0)));
    }
    deliveries_issue(keeper, "");
}

void deliveries_keep_stranded(throng_keeper *keeper, const char *key, cursor returned)
{
    message event;
    if (!message_read(&returned, &event))
        return;
    backend_message delivery = {
        .returned = true, .entity = event.to, .missed = event.from, .payload = event.body};
    if (!visitors_find_account(keeper, &delivery)) {
        if (event.kind != MESSAGE_REFUSED && !carries_row(keeper, &delivery, NULL))
            return;
        /* Neither a fault nor a table may lose it, so it goes back to where it came from. If it
           meets the fault again it is kept, as any delivery is. */
        delivery = (backend_message){
            .entity = event.from, .for_member = true, .missed = event.to, .payload = event.body};
    }
    g_autofree char *own_key = g_strconcat("returned event ", key, NULL);
    deliveries_insert(keeper, own_key, "", &delivery);
}
