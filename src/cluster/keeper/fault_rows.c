/* The record of faults. A row begins with whichever comes first of the dying node's report, the
   director's restraint and the shard's record. Only the last goes by way of a cut, so only it may
   say that something is kept. */
#include "cluster/keeper/state.h"

#include "model/entities/describe.h"
#include "model/schema/json.h"

enum { MOST_ENDED_ROWS = 10000 };

char *fault_rows_format_id(uint64_t id)
{
    return g_strdup_printf("%016" G_GINT64_MODIFIER "x", id);
}

const fault_restraint *fault_rows_find_restraint(const throng_keeper *keeper, const char *id)
{
    return layout_find_restraint(&keeper->plan, g_ascii_strtoull(id, NULL, 16));
}

static const char *account_of(const throng_keeper *keeper, throng_id id)
{
    const throng_entity *entity = id ? keeper_find(keeper, id) : NULL;
    const attachment *account = entity_attachment(entity, ATTACHED_ACCOUNT, 0);
    return account ? (const char *)account->bytes : NULL;
}

/* Of its payload, or else of its entity. */
static json_t *describe_subject(const throng_keeper *keeper, const game_fault *fault)
{
    const schema *described = keeper->game->schema;
    call_kind kind = fault->call.kind;
    if (fault->payload.left)
        return payload_to_json(described, fault->payload);
    if (kind >= CALL_INPUT && kind <= CALL_TIMER && fault->call.type < described->types.count)
        return json_pack("{ss}", "type", described->types.items[fault->call.type].root.name);
    const throng_entity *entity =
        fault->call.entity ? keeper_find(keeper, fault->call.entity) : NULL;
    return entity ? entity_to_json(entity) : NULL;
}

static void note(throng_keeper *keeper, const char *id, const game_fault *fault)
{
    g_autofree char *origin = fault_rows_format_id(fault->origin);
    const char *account = account_of(keeper, fault->call.sender);
    json_auto_t *subject = describe_subject(keeper, fault);
    const char *type = json_string_value(json_object_get(subject, "type"));
    g_autofree char *fields = json_dumps(json_object_get(subject, "fields"), JSON_COMPACT);
    g_autofree char *report = fault->report.left ? g_utf8_make_valid((const char *)fault->report.at,
                                                                     (gssize)fault->report.left)
                                                 : NULL;
    /* An insert that conflicts would use up a number. */
    if (!store_next(STORE_QUERY(keeper->kept,
                                "SELECT 1 FROM world_faults WHERE world = $1 AND id = $2",
                                keeper->world, sql_text(id))))
        STORE_RUN(keeper->kept,
                  "INSERT INTO world_faults (world, id, origin, at, shard, build, kind, entity, "
                  "account, type) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)",
                  keeper->world, sql_text(id), sql_text(origin),
                  sql_integer((int64_t)keeper->unix_us), sql_integer(fault->shard),
                  sql_integer(fault->build), sql_integer(fault->call.kind),
                  sql_integer((int64_t)fault->call.entity),
                  sql_text(account ? account : fault->account), sql_text(type ? type : ""));
    STORE_RUN(
        keeper->kept,
        "UPDATE world_faults SET fields = COALESCE(fields, $3), report = COALESCE(report, $4) "
        "WHERE world = $1 AND id = $2",
        keeper->world, sql_text(id), sql_text(fields), sql_text(report));
}

/* A call of `erased` is kept with an empty one, at the directory. What was no delivery has the
   sequence number 0, and so has every cancelled one. */
static void keep_payload(throng_keeper *keeper, const char *id, const game_fault *fault)
{
    STORE_RUN(keeper->kept,
              "UPDATE world_faults SET payload = $3, checksum = sha256($3), sender = $4, "
              "account = COALESCE(NULLIF(account, ''), $7), "
              "returned = $5, delivery = (SELECT key FROM world_deliveries "
              "WHERE world = $1 AND sequence = $6 AND sequence > 0) WHERE world = $1 AND id = $2",
              keeper->world, sql_text(id), sql_blob(fault->payload.at, fault->payload.left),
              sql_integer((int64_t)fault->from), sql_integer(fault->is_returned),
              sql_integer((int64_t)fault->sequence), sql_text(fault->account));
}

static void store_fault(throng_keeper *keeper, const char *id, const game_fault *fault)
{
    if (fault->state <= FAULT_KEPT)
        note(keeper, id, fault);
    STORE_RUN(keeper->kept,
              "UPDATE world_faults SET state = $3, verdict = 0, build = $4 "
              "WHERE world = $1 AND id = $2",
              keeper->world, sql_text(id), sql_integer(fault->state), sql_integer(fault->build));
    if (fault->state == FAULT_KEPT && !fault->is_in_world)
        keep_payload(keeper, id, fault);
    keeper->faults_are_settled = false;
}

void fault_rows_store(throng_keeper *keeper, cursor body)
{
    game_fault fault;
    if (!fault_read(body, &fault))
        return;
    g_autofree char *id = fault_rows_format_id(fault.id);
    store_fault(keeper, id, &fault);
}

/* The answer to a request is no loss, once whatever asked has gone. No build can mend the rest. */
void fault_rows_keep_undelivered(throng_keeper *keeper, const char *id,
                                 const backend_message *delivery)
{
    static const char why[] = "its entity no longer exists";
    store_rows *row = STORE_QUERY(
        keeper->kept, "SELECT key FROM world_deliveries WHERE world = $1 AND sequence = $2",
        keeper->world, sql_integer((int64_t)delivery->sequence));
    if (store_next(row) && (g_str_has_prefix(store_text(row, 0), EVENT_KEY) ||
                            g_str_has_prefix(store_text(row, 0), RETRY_KEY)))
        store_fault(keeper, id,
                    &(game_fault){.call = {.entity = delivery->entity, .kind = CALL_DELIVERY},
                                  .sequence = delivery->sequence,
                                  .from = delivery->missed,
                                  .state = FAULT_KEPT,
                                  .is_returned = delivery->returned,
                                  .report = cursor_over(why, strlen(why)),
                                  .payload = delivery->payload});
}

static bool has_news(const throng_keeper *keeper)
{
    uint32_t count = keeper->plan.restraints.count;
    return keeper->reports.count ||
           (count && keeper->plan.restraints.items[count - 1].fault != keeper->noted_fault);
}

void fault_rows_update(throng_keeper *keeper)
{
    if (!has_news(keeper) || keeper->now_us < keeper->next_report_us)
        return;
    transaction_begin(keeper, STORE_WRITE);
    cursor reports = cursor_over(keeper->reports.items, keeper->reports.count);
    game_fault fault;
    for (message each; message_read(&reports, &each) && fault_read(each.body, &fault);) {
        g_autofree char *id = fault_rows_format_id(fault.id);
        note(keeper, id, &fault);
    }
    uint64_t newest = 0;
    for (uint32_t index = 0; index < keeper->plan.restraints.count; index++) {
        const fault_restraint *each = &keeper->plan.restraints.items[index];
        g_autofree char *id = fault_rows_format_id(each->fault);
        newest = each->fault;
        note(keeper, id,
             &(game_fault){
                 .call = each->call, .origin = newest, .shard = each->shard, .build = each->build});
    }
    STORE_RUN(keeper->kept,
              "DELETE FROM world_faults WHERE world = $1 AND state <> $2 AND verdict = 0 "
              "AND number < (SELECT max(number) FROM world_faults) - $3 AND NOT EXISTS "
              "(SELECT 1 FROM world_deliveries WHERE world = $1 AND key = delivery)",
              keeper->world, sql_integer(FAULT_KEPT), sql_integer(MOST_ENDED_ROWS));
    if (!transaction_commit(keeper, NULL)) {
        keeper->next_report_us = keeper->now_us + KEEPER_RETRY_US;
        return;
    }
    keeper->reports.count = 0;
    keeper->noted_fault = newest;
}

/* Listing -------------------------------------------------------------------------------------- */

static json_t *describe_measures(const fault_restraint *restraint)
{
    static const char *const names[] = {"set_aside",         "sender",    "quarantine",
                                        "quarantine_sender", "newcomers", "input_type",
                                        "suspend_shard"};
    json_t *measures = json_array();
    for (size_t bit = 0; restraint && bit < COUNT_OF(names); bit++) {
        if (restraint->measures >> bit & 1)
            json_array_append_new(measures, json_string(names[bit]));
    }
    return measures;
}

static const char *text_or_null(store_rows *row, int column)
{
    return store_is_null(row, column) || !*store_text(row, column) ? NULL : store_text(row, column);
}

static json_t *describe_row(const throng_keeper *keeper, store_rows *row)
{
    static const char *const states[] = {"seen", "dropped", "returned",
                                         "kept", "retried", "discarded"};
    g_autoptr(GDateTime) at = g_date_time_new_from_unix_utc(store_integer(row, 2) / 1000000);
    g_autofree char *time = at ? g_date_time_format_iso8601(at) : NULL;
    const char *delivery = text_or_null(row, 11);
    bool is_event = delivery && g_str_has_prefix(delivery, EVENT_KEY);
    json_t *fault =
        json_pack("{sI ss? sI ss so ss? ss? so? ss so}", "fault", (json_int_t)store_integer(row, 0),
                  "time", time, "shard", (json_int_t)store_integer(row, 3), "in",
                  call_kind_name(store_integer(row, 4)), "entity",
                  id_to_json(store_integer(row, 5)), "account", text_or_null(row, 6), "type",
                  text_or_null(row, 7), "fields", json_loads(text_or_null(row, 8), 0, NULL),
                  "state", states[(uint64_t)store_integer(row, 10) % FAULT_STATE_COUNT], "measures",
                  describe_measures(fault_rows_find_restraint(keeper, store_text(row, 1))));
    json_object_update_new(
        fault, json_pack("{ss? so? ss?}", "event_id",
                         is_event ? delivery + strlen(EVENT_KEY) : NULL, "because_of",
                         store_is_null(row, 12) ? NULL : json_integer(store_integer(row, 12)),
                         "backtrace", text_or_null(row, 9)));
    return fault;
}

#define FAULTS_WHERE(condition)                                                                    \
    "SELECT number, id, at, shard, kind, entity, account, type, fields, report, state, delivery, " \
    "(SELECT number FROM world_faults WHERE world = $1 AND id = one.origin AND id <> one.id) "     \
    "AS cause FROM world_faults AS one WHERE world = $1 AND " condition

static json_t *describe_rows(const throng_keeper *keeper, store_rows *rows)
{
    json_t *faults = json_array();
    while (store_next(rows))
        json_array_append_new(faults, describe_row(keeper, rows));
    return faults;
}

json_t *keeper_list_faults(throng_keeper *keeper, int64_t before, int64_t most, throng_error *error)
{
    transaction_begin(keeper, STORE_READ);
    json_auto_t *faults = describe_rows(
        keeper, STORE_QUERY(keeper->kept, FAULTS_WHERE("number < $2 ORDER BY number DESC LIMIT $3"),
                            keeper->world, sql_integer(before), sql_integer(most)));
    return transaction_commit(keeper, error) ? json_incref(faults) : NULL;
}

json_t *keeper_list_faults_of(throng_keeper *keeper, const char *account)
{
    return describe_rows(keeper, STORE_QUERY(keeper->kept,
                                             FAULTS_WHERE("account = $2 ORDER BY number DESC"),
                                             keeper->world, sql_text(account)));
}
