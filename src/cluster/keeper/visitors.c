/* Accounts as they come and go: their stored avatars, and their bans. */
#include "cluster/keeper/state.h"

#include "cluster/keeper/accounts.h"
#include "model/entities/family.h"

enum { GREETINGS_AT_ONCE = 1000 };

static account_ban read_ban(throng_keeper *keeper, const char *account)
{
    return stored_ban_read(keeper->kept, keeper->game, account, keeper->unix_us);
}

char *keeper_describe_ban(const account_ban *ban)
{
    GString *text = g_string_new(BAN_DEFAULT_REASON);
    if (ban->until_us != BAN_FOR_EVER) {
        /* Rounded up, so that a player who comes back at that time is let in. */
        int64_t minutes = (int64_t)((ban->until_us - 1) / G_TIME_SPAN_MINUTE) + 1;
        g_autoptr(GDateTime) end = g_date_time_new_from_unix_utc(minutes * 60);
        g_autofree char *until = g_date_time_format(end, " until %F %R UTC");
        g_string_append(text, until);
    }
    if (strcmp(ban->reason, BAN_DEFAULT_REASON) != 0)
        g_string_append_printf(text, ": %s", ban->reason);
    return g_string_free(text, FALSE);
}

static void kick_banned(throng_keeper *keeper, const char *account, const account_ban *ban)
{
    g_autofree char *refusal = keeper_describe_ban(ban);
    keeper_kick(keeper, account, refusal);
}

static void send_kick(throng_keeper *keeper, pending_kick *kick)
{
    message_write(&keeper->outbox, ROUTE_SYSTEM, MESSAGE_KICK, kick->avatar, 0,
                  cursor_over(kick->reason, strlen(kick->reason)));
    kick->sent_us = keeper->now_us;
}

bool keeper_kick(throng_keeper *keeper, const char *account, const char *reason)
{
    uint64_t hash = listing_hash_account(account);
    throng_id avatar = keeper_find_listed(keeper, hash);
    if (!avatar)
        return false;
    visitors_note_departure(keeper, hash);
    pending_kick *kick = ARRAY_PUSH(keeper->kicks);
    *kick = (pending_kick){.avatar = avatar, .account = hash, .reason = g_strdup(reason)};
    send_kick(keeper, kick);
    return true;
}

void visitors_note_departure(throng_keeper *keeper, uint64_t account)
{
    for (uint32_t index = keeper->kicks.count; index-- > 0;) {
        pending_kick *kick = &keeper->kicks.items[index];
        if (kick->account != account)
            continue;
        g_free(kick->reason);
        *kick = keeper->kicks.items[--keeper->kicks.count];
    }
}

void visitors_repeat_kicks(throng_keeper *keeper)
{
    for (uint32_t index = keeper->kicks.count; index-- > 0;) {
        pending_kick *kick = &keeper->kicks.items[index];
        if (!keeper_find_listed(keeper, kick->account))
            visitors_note_departure(keeper, kick->account);
        else if (keeper->now_us - kick->sent_us >= KEEPER_RETRY_US)
            send_kick(keeper, kick);
    }
}

void visitors_greet(throng_keeper *keeper)
{
    if (!keeper->arrivals->len || keeper->now_us < keeper->next_greeting_us)
        return;
    guint count = MIN(keeper->arrivals->len, GREETINGS_AT_ONCE);
    transaction_begin(keeper, STORE_WRITE);
    for (guint index = 0; index < count; index++) {
        const char *account = keeper->arrivals->pdata[index];
        account_ban ban = read_ban(keeper, account);
        if (ban.until_us)
            kick_banned(keeper, account, &ban);
        else if (keeper_find_listed(keeper, listing_hash_account(account)))
            deliveries_issue(keeper, account);
    }
    if (transaction_commit(keeper, NULL))
        g_ptr_array_remove_range(keeper->arrivals, 0, count);
    else
        keeper->next_greeting_us = keeper->now_us + KEEPER_RETRY_US;
}

void visitors_store_departure(throng_keeper *keeper, cursor body)
{
    store *kept = keeper->kept;
    char account[MAX_ACCOUNT_BYTES + 1];
    take_text(&body, account, sizeof account);
    STORE_RUN(kept, "DELETE FROM world_avatar_members WHERE world = $1 AND account = $2",
              keeper->world, sql_text(account));
    if (!body.left) {
        STORE_RUN(kept, "DELETE FROM world_avatars WHERE world = $1 AND account = $2",
                  keeper->world, sql_text(account));
        return;
    }
    STORE_RUN(kept,
              "INSERT INTO world_avatars VALUES ($1, $2, $3, $4, sha256($4)) "
              "ON CONFLICT (world, account) DO UPDATE SET left_at = excluded.left_at, "
              "family = excluded.family, checksum = excluded.checksum",
              keeper->world, sql_text(account), sql_integer((int64_t)keeper->unix_us),
              sql_blob(body.at, body.left));
    for (cursor ids = family_begin(body).ids; ids.left;)
        STORE_RUN(kept,
                  "INSERT INTO world_avatar_members VALUES ($1, $2, $3) "
                  "ON CONFLICT (world, entity) DO UPDATE SET account = excluded.account",
                  keeper->world, sql_integer((int64_t)take_u64(&ids)), sql_text(account));
}

bool visitors_find_account(throng_keeper *keeper, backend_message *delivery)
{
    store_rows *row = STORE_QUERY(
        keeper->kept, "SELECT account FROM world_avatar_members WHERE world = $1 AND entity = $2",
        keeper->world, sql_integer((int64_t)delivery->entity));
    if (!store_next(row))
        return false;
    g_strlcpy(delivery->account, store_text(row, 0), sizeof delivery->account);
    delivery->for_member = true;
    return true;
}

bool keeper_read_account(throng_keeper *keeper, const char *account, account_ban *ban,
                         buffer *family, throng_error *error)
{
    transaction_begin(keeper, STORE_READ);
    *ban = read_ban(keeper, account);
    uint64_t hash = listing_hash_account(account);
    if (family && !keeper_find_listed(keeper, hash)) {
        cursor away;
        if (!desk_find_departed(desk_watch_records(keeper, desk_for(hash)), hash, &away) &&
            !stored_avatar_read(keeper->kept, keeper->game, account, &away)) {
            g_autofree char *row = stored_avatar_describe(account);
            transaction_note_damage(keeper, "%s", row);
            store_fail(keeper->kept, keeper->status.damage.message);
        }
        put_bytes(family, away.at, away.left);
    }
    return transaction_commit(keeper, error);
}

bool keeper_ban(throng_keeper *keeper, const char *account, const account_ban *ban,
                throng_error *error)
{
    transaction_begin(keeper, STORE_WRITE);
    STORE_RUN(keeper->kept, "DELETE FROM world_bans WHERE world = $1 AND account = $2",
              keeper->world, sql_text(account));
    if (ban->until_us)
        STORE_RUN(keeper->kept, "INSERT INTO world_bans VALUES ($1, $2, $3, $4)", keeper->world,
                  sql_text(account), sql_integer((int64_t)ban->until_us), sql_text(ban->reason));
    bool ok = transaction_commit(keeper, error);
    if (ok && ban->until_us)
        kick_banned(keeper, account, ban);
    return ok;
}
