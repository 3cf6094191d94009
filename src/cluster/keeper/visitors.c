/* Accounts as they come and go: their stored avatars, and whether they may stay. */
#include "cluster/keeper/state.h"

#include "base/hash.h"
#include "cluster/accounts/characters.h"
#include "cluster/accounts/erasure.h"
#include "cluster/keeper/stored_avatars.h"
#include "model/entities/family.h"

enum { GREETINGS_AT_ONCE = 1000 };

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

uint64_t visitors_hash_grants(cursor roles, cursor entitlements)
{
    return hash_bytes(hash_bytes(1, roles.at, roles.left) + roles.left, entitlements.at,
                      entitlements.left);
}

static void bring_grants_up_to_date(throng_keeper *keeper, const char *account,
                                    const visitor *present, const admission *granted)
{
    if (present->grants ==
        visitors_hash_grants(cursor_over(granted->roles, strlen(granted->roles)),
                             cursor_over(granted->entitlements, strlen(granted->entitlements))))
        return;
    buffer *out = &keeper->outbox;
    uint32_t start = message_begin(out, ROUTE_SYSTEM, MESSAGE_GRANTS, listing_desk_of(account), 0);
    put_text(out, account);
    put_text(out, granted->roles);
    put_text(out, granted->entitlements);
    message_end(out, start);
    if (!keeper->regranted->len)
        keeper->next_regrant_us = keeper->now_us + KEEPER_RETRY_US;
    g_ptr_array_add(keeper->regranted, g_strdup(account));
}

/* A porter may have admitted it just before a change. */
static void greet(throng_keeper *keeper, const account_book *book, const char *account)
{
    const visitor *present = desk_watch_visitor(keeper, listing_hash_account(account));
    if (!present)
        return;
    join_ticket ticket = {.character = present->character,
                          .issued_us = present->issued_us,
                          .is_vouched = present->is_vouched};
    g_strlcpy(ticket.account, account, sizeof ticket.account);
    g_strlcpy(ticket.name, present->name, sizeof ticket.name);
    const admission result = accounts_admit(book, &ticket);
    if (store_has_failed(book->kept))
        return;
    if (result.verdict == ADMITTED) {
        bring_grants_up_to_date(keeper, account, present, &result);
        accounts_note_visit(book, &ticket);
        deliveries_issue(keeper, account);
        return;
    }
    keeper_kick(keeper, account, result.refusal);
    if (result.verdict == REFUSED_ERASED)
        erasure_order_account(book, account);
    if (result.verdict != REFUSED_BANNED && result.verdict != REFUSED_REVOKED)
        erasure_order(book, account, character_number(ticket.character));
}

void visitors_greet(throng_keeper *keeper)
{
    if (keeper->regranted->len && keeper->now_us >= keeper->next_regrant_us) {
        g_ptr_array_extend_and_steal(keeper->arrivals, keeper->regranted);
        keeper->regranted = g_ptr_array_new_with_free_func(g_free);
    }
    if (!keeper->arrivals->len || keeper->now_us < keeper->next_greeting_us)
        return;
    guint count = MIN(keeper->arrivals->len, GREETINGS_AT_ONCE);
    const account_book book = keeper_begin(keeper, STORE_WRITE);
    for (guint index = 0; index < count; index++)
        greet(keeper, &book, keeper->arrivals->pdata[index]);
    if (keeper_commit(keeper, NULL))
        g_ptr_array_remove_range(keeper->arrivals, 0, count);
    else
        keeper->next_greeting_us = keeper->now_us + KEEPER_RETRY_US;
}

void keeper_check_again(throng_keeper *keeper, const char *account)
{
    g_ptr_array_insert(keeper->arrivals, 0, g_strdup(account));
}

void visitors_store_departure(throng_keeper *keeper, cursor body)
{
    store *kept = keeper->kept;
    character_key key;
    take_text(&body, key.text, sizeof key.text);
    STORE_RUN(kept, "DELETE FROM world_avatar_members WHERE world = $1 AND account = $2",
              keeper->world, sql_text(key.text));
    if (!body.left) {
        STORE_RUN(kept, "DELETE FROM world_avatars WHERE world = $1 AND account = $2",
                  keeper->world, sql_text(key.text));
        return;
    }
    STORE_RUN(kept,
              "INSERT INTO world_avatars VALUES ($1, $2, $3, $4, sha256($4)) "
              "ON CONFLICT (world, account) DO UPDATE SET left_at = excluded.left_at, "
              "family = excluded.family, checksum = excluded.checksum",
              keeper->world, sql_text(key.text), sql_integer((int64_t)keeper->unix_us),
              sql_blob(body.at, body.left));
    for (cursor ids = family_begin(body).ids; ids.left;)
        STORE_RUN(kept,
                  "INSERT INTO world_avatar_members VALUES ($1, $2, $3) "
                  "ON CONFLICT (world, entity) DO UPDATE SET account = excluded.account",
                  keeper->world, sql_integer((int64_t)take_u64(&ids)), sql_text(key.text));
}

bool visitors_find_account(throng_keeper *keeper, backend_message *delivery)
{
    store_rows *row = STORE_QUERY(
        keeper->kept, "SELECT account FROM world_avatar_members WHERE world = $1 AND entity = $2",
        keeper->world, sql_integer((int64_t)delivery->entity));
    if (!store_next(row))
        return false;
    delivery->character = character_key_read(store_text(row, 0), delivery->account);
    delivery->for_member = true;
    return true;
}

bool visitors_find_departed(const throng_keeper *keeper, const char *account, uint32_t character,
                            cursor *family)
{
    return desk_find_departed(desk_watch_records(keeper, listing_desk_of(account)),
                              listing_hash_account(character_key_of(account, character).text),
                              family);
}

bool visitors_is_about(const throng_keeper *keeper, const account_book *book, const char *account)
{
    /* Only the one last played can have left so lately. */
    uint32_t character = characters_choose(book, account, 0, "");
    return keeper_playing(keeper, account) ||
           visitors_find_departed(keeper, account, character, &(cursor){0});
}

bool keeper_read_character(throng_keeper *keeper, const char *account, uint32_t character,
                           buffer *family, throng_error *error)
{
    const account_book book = keeper_begin(keeper, STORE_READ);
    cursor away = {0};
    if (keeper_playing(keeper, account) != character &&
        !visitors_find_departed(keeper, account, character, &away) &&
        !stored_avatar_read(&book, account, character, &away)) {
        g_autofree char *row = stored_avatar_describe(account, character);
        transaction_note_damage(keeper, "%s", row);
        store_fail(keeper->kept, keeper->status.damage.message);
    }
    put_bytes(family, away.at, away.left);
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
    if (ok && ban->until_us) {
        g_autofree char *refusal = accounts_describe_ban(ban);
        keeper_kick(keeper, account, refusal);
    }
    return ok;
}
