/* Holds the store and the log to one timeline.

   Each transaction that changes the store raises its count of commits. The keeper remembers that
   count and tells the home shard, so that it outlives the keeper too. A store with a lower count
   has gone back, by a restore or a failover. It lacks avatars and events that the log has
   forgotten, so nothing more is read from it, and its own whole state is not saved over. */
#include "cluster/keeper/state.h"

#include "base/error.h"
#include "cluster/accounts/staff.h"
#include "cluster/keeper/identity.h"
#include "cluster/tables/tables.h"

static void give_up_store(throng_keeper *keeper, const char *cause, const char *cure)
{
    keeper->status.ready = false;
    keeper->status.superseded = true;
    error_set(&keeper->status.problem, THRONG_INVALID, "the store of %s %s; %s", keeper->game->name,
              cause, cure);
    store_fail(keeper->kept, cause);
}

static void note_missed_save(throng_keeper *keeper)
{
    keeper->status.missed_a_save = true;
    store_fail(keeper->kept, "the run before has saved once more");
}

static void check_store(throng_keeper *keeper)
{
    store_rows *row = STORE_QUERY(
        keeper->kept, "SELECT identity, run, commits, saves FROM worlds WHERE name = $1",
        keeper->world);
    bool has_world = store_next(row);
    if (store_has_failed(keeper->kept))
        return;
    const watched_desks *home = desk_watch_find(keeper, HOME_SHARD);
    uint64_t told = home ? desk_counter_read(&home->records, DESK_COMMITS) : 0;
    if (!has_world || (uint64_t)store_integer(row, 0) != keeper->plan.identity)
        give_up_store(keeper, "no longer holds the world that is in the log",
                      "put the right store back");
    else if ((uint64_t)store_integer(row, 2) < MAX(keeper->status.commits, told))
        give_up_store(keeper, "has gone back to an earlier state, as after a restore or a failover",
                      "put the newer store back, or start with --from-save to take the whole world "
                      "back to this one");
    else if (keeper->plan.basis_run && (uint64_t)store_integer(row, 1) == keeper->plan.basis_run &&
             (uint64_t)store_integer(row, 3) > keeper->plan.basis)
        note_missed_save(keeper);
    else if ((uint64_t)store_integer(row, 1) != keeper->plan.run)
        give_up_store(keeper, "has been saved to by another run since the world in the log began",
                      "give each its own store, or start with --from-save to take up that one");
}

void transaction_begin(throng_keeper *keeper, store_access access)
{
    store_begin(keeper->kept, access);
    if (keeper->status.superseded)
        store_fail(keeper->kept, "it does not belong with the world in the log");
    check_store(keeper);
}

static account_book transaction_book(const throng_keeper *keeper)
{
    return (account_book){keeper->game, keeper->kept, keeper->world, (int64_t)keeper->unix_us};
}

bool transaction_commit(throng_keeper *keeper, throng_error *error)
{
    store *kept = keeper->kept;
    bool records = keeper->action && !keeper->has_recorded && store_has_changed(kept);
    if (records)
        staff_record((account_book[]){transaction_book(keeper)}, keeper->action);
    if (store_has_changed(kept))
        STORE_RUN(kept, "UPDATE worlds SET commits = commits + 1 WHERE name = $1", keeper->world);
    store_rows *row = STORE_QUERY(kept, "SELECT commits, issued, saves FROM worlds WHERE name = $1",
                                  keeper->world);
    bool has_row = store_next(row);
    uint64_t commits = has_row ? store_integer(row, 0) : 0;
    uint64_t issued = has_row ? store_integer(row, 1) : 0;
    uint64_t saves = has_row ? store_integer(row, 2) : 0;
    throng_error failure;
    if (!store_commit(kept, &failure)) {
        if (error)
            *error = keeper->status.superseded ? keeper->status.problem : failure;
        return false;
    }
    keeper->status.identity = keeper->plan.identity;
    keeper->status.commits = commits;
    keeper->has_recorded |= records;
    keeper->issued = issued;
    keeper->saves = saves;
    return true;
}

account_book keeper_begin(throng_keeper *keeper, store_access access)
{
    transaction_begin(keeper, access);
    return transaction_book(keeper);
}

bool keeper_commit(throng_keeper *keeper, throng_error *error)
{
    if (store_has_changed(keeper->kept))
        removals_look_soon(keeper);
    return transaction_commit(keeper, error);
}

void keeper_begin_action(throng_keeper *keeper, const json_t *action)
{
    keeper->action = action;
    keeper->has_recorded = false;
}

bool keeper_end_action(throng_keeper *keeper)
{
    keeper->action = NULL;
    return keeper->has_recorded;
}

static void begin_claim(throng_keeper *keeper)
{
    store_begin(keeper->kept, STORE_WRITE);
    if (STORE_RUN(
            keeper->kept,
            "UPDATE worlds SET run = $2, term = 0 WHERE name = $1 AND run <> $2 AND saves = $3",
            keeper->world, sql_integer((int64_t)keeper->plan.run),
            sql_integer((int64_t)keeper->plan.basis)))
        STORE_RUN(keeper->kept,
                  "UPDATE world_save_parts SET frame = 0, serial = 0 WHERE world = $1",
                  keeper->world);
    check_store(keeper);
}

term_verdict keeper_claim_term(throng_keeper *keeper, term_claim claim)
{
    /* The log may have lost the layout before this keeper could read it. */
    if (!keeper->plan.nonce) {
        keeper->plan.identity = claim.identity;
        keeper->plan.run = claim.run;
        keeper->plan.basis = claim.saves;
    }
    if (keeper->status.lost || keeper->plan.run != claim.run)
        return TERM_REFUSED;
    if (keeper->status.superseded)
        return TERM_UNKNOWN;
    store *kept = keeper->kept;
    begin_claim(keeper);
    store_rows *row = STORE_QUERY(kept, "SELECT term FROM worlds WHERE name = $1", keeper->world);
    int64_t noted = store_next(row) ? store_integer(row, 0) : 0;
    bool holds = term_claim_holds(claim, (uint64_t)noted);
    if (holds && !STORE_RUN(kept, "UPDATE worlds SET term = $2 WHERE name = $1 AND term = $3",
                            keeper->world, sql_integer((int64_t)claim.epoch), sql_integer(noted)))
        store_fail(kept, "another director claimed it at the same time");
    if (!transaction_commit(keeper, NULL))
        return TERM_UNKNOWN;
    return holds ? TERM_GRANTED : TERM_REFUSED;
}

bool transaction_claim(throng_keeper *keeper)
{
    store *kept = keeper->kept;
    begin_claim(keeper);
    stored_world_write_schema(kept, keeper->game, &keeper->plan.releases);
    /* That only makes those which a release has added. */
    const schema *present = keeper->game->schema;
    tables_convert(&(world_tables){kept, keeper->game->name, present}, present, NULL);
    /* These were timed by another keeper's clock. */
    if (!keeper->status.is_switching)
        STORE_RUN(kept, "UPDATE world_requests SET due_at = 0 WHERE world = $1", keeper->world);
    saved_parts parts = {0};
    chains_list(kept, keeper->world, &parts);
    bool ok = transaction_commit(keeper, &keeper->status.problem);
    if (ok) {
        keeper->status.problem.code = 0;
        desk_watch_note_stored(keeper, &parts);
    }
    keeper->status.failures += !ok;
    free(parts.items);
    return ok;
}

void transaction_note_damage(throng_keeper *keeper, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *what = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    keeper->status.damaged++;
    error_set(&keeper->status.damage, THRONG_FAILED,
              "%s is damaged in the store, and is left as it is; put its row back from a backup",
              what);
}
