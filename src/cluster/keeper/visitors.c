/* Accounts as they come and go: their stored avatars, and their bans. */
#include "cluster/keeper/state.h"

#include "model/entities/family.h"

static account_ban read_ban(throng_keeper *keeper, const char *account)
{
    account_ban ban = {0};
    store_rows *row = STORE_QUERY(
        keeper->kept,
        "SELECT until, reason FROM world_bans WHERE world = $1 AND account = $2 AND until > $3",
        keeper->world, sql_text(account), sql_integer((int64_t)keeper->unix_us));
    if (store_next(row)) {
        ban.until_us = store_integer(row, 0);
        g_strlcpy(ban.reason, store_text(row, 1), sizeof ban.reason);
    }
    return ban;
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

/* False if it is damaged. An account with no stored avatar gives an empty family. */
static bool read_family(throng_keeper *keeper, const char *account, cursor *family)
{
    store_rows *row = STORE_QUERY(keeper->kept,
                                  "SELECT family, checksum = sha256(family) FROM world_avatars "
                                  "WHERE world = $1 AND account = $2",
                                  keeper->world, sql_text(account));
    *family = (cursor){0};
    if (!store_next(row))
        return true;
    cursor stored = store_blob(row, 0);
    if (!store_integer(row, 1) || !family_is_avatar_of(stored, keeper->game->schema, account)) {
        transaction_note_damage(keeper, "the avatar of '%s'", account);
        return false;
    }
    *family = stored;
    return true;
}

static void refuse(const throng_keeper *keeper, uint32_t mirror, uint64_t session, const char *why)
{
    buffer out = {0};
    message_write_refusal(&out, mirror, session, cursor_over(why, strlen(why)));
    keeper->link->log->push(keeper->link, mirror, cursor_over(out.items, out.count));
    free(out.items);
}

static void answer_join(throng_keeper *keeper, cursor join, uint64_t stored)
{
    join_ticket ticket;
    cursor rest = join;
    uint32_t mirror = take_u32(&rest);
    if (!ticket_read(&rest, &ticket))
        return;
    buffer *out = &keeper->outbox;
    account_ban ban = read_ban(keeper, ticket.account);
    const char *refusal = ban.until_us ? ban.reason : NULL;
    cursor family;
    if (!refusal && !read_family(keeper, ticket.account, &family))
        refusal = "your saved character is damaged; ask the game's support to restore it";
    if (refusal) {
        refuse(keeper, mirror, ticket.session, refusal);
        return;
    }
    uint32_t start = message_begin(out, ROUTE_SYSTEM, MESSAGE_FETCHED, DIRECTORY_ID, 0);
    put_u64(out, stored);
    put_blob(out, family.at, family.left);
    put_bytes(out, join.at, join.left);
    message_end(out, start);
}

/* One that the store failed on must not be answered, since that would pass for an account with no
   avatar. */
void visitors_answer_joins(throng_keeper *keeper)
{
    if (!keeper->joins.count)
        return;
    uint32_t before = keeper->outbox.count;
    transaction_begin(keeper, STORE_READ);
    store_rows *row =
        STORE_QUERY(keeper->kept, "SELECT stored FROM worlds WHERE name = $1", keeper->world);
    uint64_t stored = store_next(row) ? store_integer(row, 0) : 0;
    cursor batch = cursor_over(keeper->joins.items, keeper->joins.count);
    for (message join; message_read(&batch, &join);)
        answer_join(keeper, join.body, stored);
    if (!transaction_commit(keeper, NULL))
        keeper->outbox.count = before;
    keeper->joins.count = 0;
}

void visitors_note_change(throng_keeper *keeper, const throng_entity *avatar)
{
    if (!avatar->replaced && !avatar->destroyed && !(avatar->dirty[0] >> HEAD_SESSION & 3))
        return;
    const attachment *attached = entity_attachment(avatar, ATTACHED_ACCOUNT, 0);
    if (!attached)
        return;
    const char *account = (const char *)attached->bytes;
    uint64_t session = entity_wide(avatar, HEAD_SESSION);
    const uint64_t *known = g_hash_table_lookup(keeper->present, account);
    if (avatar->destroyed && known && *known <= session) {
        g_hash_table_remove(keeper->present, account);
    } else if (!avatar->destroyed && session > (known ? *known : 0)) {
        g_hash_table_insert(keeper->present, g_strdup(account),
                            g_memdup2(&session, sizeof session));
        g_ptr_array_add(keeper->arrivals, g_strdup(account));
    }
}

static void send_kick(throng_keeper *keeper, pending_kick *kick)
{
    message_write(&keeper->outbox, ROUTE_SYSTEM, MESSAGE_KICK, kick->avatar, 0,
                  cursor_over(kick->reason, strlen(kick->reason)));
    kick->sent_us = keeper->now_us;
}

static uint64_t session_of(const throng_keeper *keeper, throng_id avatar)
{
    const throng_entity *found = keeper_find(keeper, avatar);
    return found ? entity_wide(found, HEAD_SESSION) : 0;
}

bool keeper_kick(throng_keeper *keeper, const char *account, const char *reason)
{
    throng_id avatar = keeper_find_listed(keeper, listing_hash_account(account));
    if (!avatar)
        return false;
    pending_kick *kick = ARRAY_PUSH(keeper->kicks);
    *kick = (pending_kick){
        .avatar = avatar, .session = session_of(keeper, avatar), .reason = g_strdup(reason)};
    send_kick(keeper, kick);
    return true;
}

void visitors_repeat_kicks(throng_keeper *keeper)
{
    for (uint32_t index = keeper->kicks.count; index-- > 0;) {
        pending_kick *kick = &keeper->kicks.items[index];
        if (!kick->session || session_of(keeper, kick->avatar) != kick->session) {
            g_free(kick->reason);
            *kick = keeper->kicks.items[--keeper->kicks.count];
        } else if (keeper->now_us - kick->sent_us >= KEEPER_RETRY_US) {
            send_kick(keeper, kick);
        }
    }
}

void visitors_greet(throng_keeper *keeper)
{
    if (!keeper->arrivals->len || keeper->now_us < keeper->next_greeting_us)
        return;
    transaction_begin(keeper, STORE_WRITE);
    for (guint index = 0; index < keeper->arrivals->len; index++) {
        const char *account = keeper->arrivals->pdata[index];
        account_ban ban = read_ban(keeper, account);
        if (ban.until_us)
            kick_banned(keeper, account, &ban);
        else
            deliveries_issue(keeper, account);
    }
    if (transaction_commit(keeper, NULL))
        g_ptr_array_set_size(keeper->arrivals, 0);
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
        const attachment *waiting =
            entity_attachment(tracking_directory(keeper), ATTACHED_UNSTORED, hash);
        cursor away = waiting ? listing_departed_family(waiting) : (cursor){0};
        if (!waiting && !read_family(keeper, account, &away))
            store_fail(keeper->kept, keeper->status.damage.message);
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
