/* Retrying and discarding what faults have set aside, for an operator or for a new build.

   A verdict is stored first. The fault's restraint is then lifted. A kept message becomes a
   delivery, in the transaction that ends its row. The shard that holds a timer or an entity is
   asked until its record of the end has come. */
#include "cluster/keeper/state.h"

#include "base/error.h"

enum { PASS_US = 200000, ROWS_A_PASS = 1000 };

/* The columns of a row that waits. */
enum { ID, ORIGIN, STATE, VERDICT, ENTITY, SENDER, RETURNED, PAYLOAD, IS_SOUND, ACCOUNT };

static void ask_to_lift(const throng_keeper *keeper, uint64_t fault)
{
    push_message(keeper->link, DIRECTOR_ADDRESS, MESSAGE_LIFT, 0,
                 cursor_over(&fault, sizeof fault));
}

/* A call of `erased` leaves no word of whose it was. */
static void end_row(throng_keeper *keeper, const char *id, int64_t state)
{
    STORE_RUN(keeper->kept,
              "UPDATE world_faults SET state = $3, verdict = 0, payload = NULL, checksum = NULL, "
              "account = CASE WHEN entity = $4 THEN '' ELSE account END "
              "WHERE world = $1 AND id = $2",
              keeper->world, sql_text(id), sql_integer(state), sql_integer(DIRECTORY_ID));
}

static void judge_what_is_held(throng_keeper *keeper, store_rows *row)
{
    throng_id entity = store_integer(row, ENTITY);
    if (!keeper_look(keeper, (entity_query){.id = entity}))
        return;
    /* In any case, since a look misses a shard that is passing from one scribe to another. */
    uint32_t start = message_begin(&keeper->outbox, ROUTE_SYSTEM, MESSAGE_VERDICT, entity, 0);
    put_u64(&keeper->outbox, g_ascii_strtoull(store_text(row, ID), NULL, 16));
    put_u8(&keeper->outbox, (uint8_t)store_integer(row, VERDICT));
    message_end(&keeper->outbox, start);
    /* It is gone; or it is stored, and has its timer back with the next build. */
    if (!keeper_find(keeper, entity))
        end_row(keeper, store_text(row, ID), store_integer(row, VERDICT));
}

static bool is_kept(throng_keeper *keeper, const char *id)
{
    return store_next(STORE_QUERY(keeper->kept,
                                  "SELECT 1 FROM world_faults WHERE world = $1 AND id = $2 AND "
                                  "state = $3 AND payload IS NULL",
                                  keeper->world, sql_text(id), sql_integer(FAULT_KEPT)));
}

/* One that was kept for a quarantined entity waits until that is out. */
static void retry_message(throng_keeper *keeper, store_rows *row)
{
    const char *id = store_text(row, ID);
    if (is_kept(keeper, store_text(row, ORIGIN)))
        return;
    if (!store_integer(row, IS_SOUND)) {
        transaction_note_damage(keeper, "the event of the fault %s", id);
        return;
    }
    g_autofree char *key = g_strconcat(RETRY_KEY, id, NULL);
    backend_message delivery = {.returned = store_integer(row, RETURNED),
                                .for_member = true,
                                .missed = store_integer(row, SENDER),
                                .entity = store_integer(row, ENTITY),
                                .payload = store_blob(row, PAYLOAD)};
    if (delivery.entity == DIRECTORY_ID) {
        delivery = (backend_message){.is_notice = true, .entity = delivery.missed};
        g_strlcpy(delivery.account, store_text(row, ACCOUNT), sizeof delivery.account);
    }
    deliveries_insert(keeper, key, "", &delivery);
    end_row(keeper, id, FAULT_RETRIED);
}

static void carry_out(throng_keeper *keeper, store_rows *row)
{
    const fault_restraint *restraint = fault_rows_find_restraint(keeper, store_text(row, ORIGIN));
    bool has_message = !store_is_null(row, PAYLOAD);
    if (has_message && store_integer(row, VERDICT) == FAULT_DISCARDED)
        end_row(keeper, store_text(row, ID), FAULT_DISCARDED);
    else if (restraint)
        ask_to_lift(keeper, restraint->fault);
    else if (store_integer(row, STATE) != FAULT_KEPT)
        end_row(keeper, store_text(row, ID), store_integer(row, STATE));
    else if (has_message)
        retry_message(keeper, row);
    else
        judge_what_is_held(keeper, row);
}

void verdicts_carry_out(throng_keeper *keeper)
{
    uint32_t build = keeper->plan.build;
    if ((keeper->faults_are_settled && build == keeper->judged_build) ||
        keeper->now_us < keeper->next_verdicts_us)
        return;
    transaction_begin(keeper, STORE_WRITE);
    if (build)
        STORE_RUN(keeper->kept,
                  "UPDATE world_faults SET verdict = $2 "
                  "WHERE world = $1 AND state = $3 AND verdict = 0 AND build NOT IN (0, $4)",
                  keeper->world, sql_integer(FAULT_RETRIED), sql_integer(FAULT_KEPT),
                  sql_integer(build));
    store_rows *rows =
        STORE_QUERY(keeper->kept,
                    "SELECT id, origin, state, verdict, entity, sender, returned, payload, "
                    "checksum = sha256(payload), account FROM world_faults "
                    "WHERE world = $1 AND verdict > 0 ORDER BY number LIMIT $2",
                    keeper->world, sql_integer(ROWS_A_PASS));
    bool has_rows = false;
    for (; store_next(rows); has_rows = true)
        carry_out(keeper, rows);
    bool ok = transaction_commit(keeper, NULL);
    keeper->faults_are_settled = ok && !has_rows;
    keeper->judged_build = build;
    keeper->next_verdicts_us = keeper->now_us + (ok ? PASS_US : KEEPER_RETRY_US);
}

/* With all that was kept for the sake of those. */
static int64_t retry(throng_keeper *keeper, int64_t number)
{
    int64_t count = STORE_RUN(
        keeper->kept,
        "UPDATE world_faults SET verdict = $2 WHERE world = $1 AND (number = $3 OR "
        "($3 = 0 AND state = $4))",
        keeper->world, sql_integer(FAULT_RETRIED), sql_integer(number), sql_integer(FAULT_KEPT));
    for (uint32_t index = 0; !number && index < keeper->plan.restraints.count; index++) {
        g_autofree char *id = fault_rows_format_id(keeper->plan.restraints.items[index].fault);
        count += STORE_RUN(keeper->kept,
                           "UPDATE world_faults SET verdict = $2 "
                           "WHERE world = $1 AND id = $3 AND verdict = 0",
                           keeper->world, sql_integer(FAULT_RETRIED), sql_text(id));
    }
    for (int64_t more = count; more > 0; count += more)
        more = STORE_RUN(keeper->kept,
                         "UPDATE world_faults SET verdict = $2 WHERE world = $1 AND state = $3 AND "
                         "verdict = 0 AND origin IN "
                         "(SELECT id FROM world_faults WHERE world = $1 AND verdict = $2)",
                         keeper->world, sql_integer(FAULT_RETRIED), sql_integer(FAULT_KEPT));
    return count;
}

bool keeper_judge_faults(throng_keeper *keeper, int64_t number, fault_state verdict, int64_t *count,
                         throng_error *error)
{
    transaction_begin(keeper, STORE_WRITE);
    *count = verdict == FAULT_RETRIED ? retry(keeper, number)
                                      : STORE_RUN(keeper->kept,
                                                  "UPDATE world_faults SET verdict = $2 "
                                                  "WHERE world = $1 AND number = $3 AND state = $4",
                                                  keeper->world, sql_integer(verdict),
                                                  sql_integer(number), sql_integer(FAULT_KEPT));
    keeper->faults_are_settled = false;
    return transaction_commit(keeper, error) &&
           (*count || !number ||
            error_set(error, THRONG_INVALID,
                      "there is no fault %" G_GINT64_FORMAT "%s; see 'throng admin faults'", number,
                      verdict == FAULT_RETRIED ? "" : " for which anything is kept"));
}
