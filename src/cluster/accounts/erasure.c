#include "cluster/accounts/erasure.h"

#include "cluster/accounts/characters.h"
#include "model/entities/family.h"

/* Ordering ------------------------------------------------------------------------------------- */

void erasure_order(const account_book *book, const char *account, uint32_t number)
{
    STORE_RUN(book->kept, "INSERT INTO world_removals VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
              book->world, sql_text(account), sql_integer(number));
}

void erasure_order_account(const account_book *book, const char *account)
{
    for (uint32_t number; (number = characters_choose(book, account, 0, ""));)
        characters_delete(book, account, number);
    /* A first character is in the world a moment before it has a row. */
    erasure_order(book, account, 1);
    erasure_order(book, account, 0);
}

void erasure_begin(const account_book *book, const char *account)
{
    /* Or else the mark that is set here would pass for those before it too. */
    if (erasure_is_behind(book))
        erasure_catch_up(book);
    erasure_order_account(book, account);
    accounts_revoke(book, account);
    STORE_RUN(book->kept,
              "UPDATE worlds SET erased_until = "
              "CASE WHEN erased_until < $2 THEN $2 ELSE erased_until + 1 END WHERE name = $1",
              book->world, sql_integer(book->now_us));
    STORE_RUN(book->kept,
              "UPDATE world_revocations SET erased_at = (SELECT erased_until FROM worlds "
              "WHERE name = $1) WHERE world = $1 AND digest = $2",
              book->world, sql_text(accounts_digest(account).text));
}

static void read_removals(store_rows *rows, removal_list *list)
{
    while (store_next(rows)) {
        removal *order = ARRAY_PUSH(*list);
        g_strlcpy(order->account, store_text(rows, 0), sizeof order->account);
        order->number = store_integer(rows, 1);
    }
}

void erasure_list_orders(const account_book *book, const char *after, removal_list *orders)
{
    read_removals(STORE_QUERY(book->kept,
                              "SELECT account, max(number) FROM world_removals WHERE world = $1 "
                              "AND account > $2 GROUP BY account ORDER BY account LIMIT 100",
                              book->world, sql_text(after)),
                  orders);
}

/* Carrying out --------------------------------------------------------------------------------- */

static throng_id remove_character(const account_book *book, const removal *order)
{
    store *kept = book->kept;
    const character_key key = character_key_of(order->account, order->number);
    store_rows *row =
        STORE_QUERY(kept, "SELECT family FROM world_avatars WHERE world = $1 AND account = $2",
                    book->world, sql_text(key.text));
    cursor ids = store_next(row) ? family_begin(store_blob(row, 0)).ids : (cursor){0};
    throng_id avatar = take_u64(&ids);
    STORE_RUN(kept, "DELETE FROM world_avatars WHERE world = $1 AND account = $2", book->world,
              sql_text(key.text));
    STORE_RUN(kept, "DELETE FROM world_avatar_members WHERE world = $1 AND account = $2",
              book->world, sql_text(key.text));
    STORE_RUN(kept,
              "UPDATE world_deliveries SET " CANCEL_DELIVERY
              "WHERE world = $1 AND account = $2 AND for_character = $3 AND sequence IS NULL",
              book->world, sql_text(order->account), sql_integer(order->number));
    return avatar;
}

char *erasure_label(const char *account)
{
    return g_strdup_printf("erased %.16s", accounts_digest(account).text);
}

static void remove_account(const account_book *book, const char *account)
{
    static const char *const statements[] = {
        "DELETE FROM world_accounts WHERE world = $1 AND account = $2",
        "DELETE FROM world_sign_ins WHERE world = $1 AND account = $2",
        "DELETE FROM world_deliveries WHERE world = $1 AND account = $2 AND notice = 0",
        "DELETE FROM world_requests WHERE world = $1 AND account = $2",
        /* But for a call of `erased` that is kept, whose payload is empty. */
        ("DELETE FROM world_faults WHERE world = $1 AND account = $2 AND "
         "COALESCE(length(payload), 1) > 0"),
    };
    for (size_t index = 0; index < COUNT_OF(statements); index++)
        STORE_RUN(book->kept, statements[index], book->world, sql_text(account));
    /* One in force stays, or asking to be erased would end it. */
    STORE_RUN(book->kept,
              "DELETE FROM world_bans WHERE world = $1 AND account = $2 AND until <= $3",
              book->world, sql_text(account), sql_integer(book->now_us));
    g_autofree char *label = erasure_label(account);
    STORE_RUN(book->kept,
              "UPDATE world_actions SET account = $3, details = NULL "
              "WHERE world = $1 AND account = $2",
              book->world, sql_text(account), sql_text(label));
}

throng_id erasure_carry_out(const account_book *book, const removal *order)
{
    STORE_RUN(book->kept,
              "DELETE FROM world_removals WHERE world = $1 AND account = $2 AND number = $3",
              book->world, sql_text(order->account), sql_integer(order->number));
    if (order->number)
        return remove_character(book, order);
    remove_account(book, order->account);
    return 0;
}

/* Guests --------------------------------------------------------------------------------------- */

static sql_value idle_since(const account_book *book)
{
    return sql_integer(book->now_us - (int64_t)(book->game->accounts.guest_days * G_TIME_SPAN_DAY));
}

void erasure_list_idle_guests(const account_book *book, removal_list *guests)
{
    if (book->game->accounts.guest_days > 0)
        read_removals(STORE_QUERY(book->kept,
                                  "SELECT account, 0 FROM world_accounts WHERE world = $1 "
                                  "AND kind = 1 AND seen_at < $2 ORDER BY seen_at LIMIT 100",
                                  book->world, idle_since(book)),
                      guests);
}

static int64_t last_departure(const account_book *book, const char *account)
{
    int64_t last_us = 0;
    json_auto_t *characters = characters_list(book, account);
    for (size_t index = 0; index < json_array_size(characters); index++) {
        const json_t *number = json_object_get(json_array_get(characters, index), "character");
        store_rows *row = STORE_QUERY(
            book->kept, "SELECT left_at FROM world_avatars WHERE world = $1 AND account = $2",
            book->world, sql_text(character_key_of(account, json_integer_value(number)).text));
        if (store_next(row))
            last_us = MAX(last_us, store_integer(row, 0));
    }
    return last_us;
}

void erasure_expire_guest(const account_book *book, const char *account, bool is_in_world)
{
    int64_t seen_us = is_in_world ? book->now_us : last_departure(book, account);
    if (seen_us < idle_since(book).integer) {
        erasure_order_account(book, account);
        seen_us = book->now_us; /* So that it is not listed again meanwhile. */
    }
    STORE_RUN(book->kept,
              "UPDATE world_accounts SET seen_at = $3 WHERE world = $1 AND account = $2",
              book->world, sql_text(account), sql_integer(seen_us));
}

/* After a restore ------------------------------------------------------------------------------ */

#define UNCHECKED_ERASURES                                                                         \
    "FROM world_revocations WHERE world = $1 "                                                     \
    "AND erased_at > (SELECT erased_until FROM worlds WHERE name = $1)"

bool erasure_is_behind(const account_book *book)
{
    return store_next(
        STORE_QUERY(book->kept, "SELECT 1 " UNCHECKED_ERASURES " LIMIT 1", book->world));
}

/* One that was made after its erasure has come back of its own accord. */
static void find_erased(const account_book *book, const char *select, GHashTable *erased,
                        GHashTable *found)
{
    g_autofree char *after = g_strdup("");
    for (bool has_more = true; has_more;) {
        has_more = false;
        for (store_rows *rows = STORE_QUERY(book->kept, select, book->world, sql_text(after));
             store_next(rows); has_more = true) {
            g_free(after);
            after = g_strdup(store_text(rows, 0));
            const int64_t *erased_us = g_hash_table_lookup(erased, accounts_digest(after).text);
            if (erased_us && store_integer(rows, 1) <= *erased_us)
                g_hash_table_add(found, g_strdup(after));
        }
    }
}

int64_t erasure_catch_up(const account_book *book)
{
    g_autoptr(GHashTable) erased = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) found = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    store_rows *rows =
        STORE_QUERY(book->kept, "SELECT digest, erased_at " UNCHECKED_ERASURES, book->world);
    while (store_next(rows))
        g_hash_table_insert(erased, g_strdup(store_text(rows, 0)),
                            g_memdup2(&(int64_t){store_integer(rows, 1)}, sizeof(int64_t)));
    find_erased(book,
                "SELECT account, made_at FROM world_accounts WHERE world = $1 AND account > $2 "
                "ORDER BY account LIMIT 10000",
                erased, found);
    /* Events wait for accounts that have never played, too. */
    find_erased(book,
                "SELECT DISTINCT account, 0 FROM world_deliveries d WHERE world = $1 "
                "AND account > $2 AND notice = 0 AND NOT EXISTS (SELECT 1 FROM world_accounts a "
                "WHERE a.world = $1 AND a.account = d.account) ORDER BY account LIMIT 10000",
                erased, found);
    GHashTableIter each;
    g_hash_table_iter_init(&each, found);
    for (void *account; g_hash_table_iter_next(&each, &account, NULL);)
        erasure_order_account(book, account);
    STORE_RUN(book->kept,
              "UPDATE worlds SET erased_until = (SELECT COALESCE(max(erased_at), 0) "
              "FROM world_revocations WHERE world = $1) WHERE name = $1",
              book->world);
    return g_hash_table_size(found);
}

json_t *erasure_list(const account_book *book, const char *after, int64_t most)
{
    json_t *list = json_array();
    store_rows *rows =
        STORE_QUERY(book->kept,
                    "SELECT digest, erased_at FROM world_revocations WHERE world = $1 "
                    "AND digest > $2 AND erased_at > 0 ORDER BY digest LIMIT $3",
                    book->world, sql_text(after), sql_integer(most));
    while (store_next(rows))
        json_array_append_new(list, json_pack("{ss sI}", "digest", store_text(rows, 0), "erased_us",
                                              (json_int_t)store_integer(rows, 1)));
    return list;
}

void erasure_import(const account_book *book, const char *digest, int64_t erased_us)
{
    if (STORE_RUN(
            book->kept,
            "INSERT INTO world_revocations AS r VALUES ($1, $2, $3, $3) "
            "ON CONFLICT (world, digest) DO UPDATE SET erased_at = $3, revoked_at = "
            "CASE WHEN r.revoked_at < $3 THEN $3 ELSE r.revoked_at END WHERE r.erased_at < $3",
            book->world, sql_text(digest), sql_integer(erased_us)))
        STORE_RUN(book->kept,
                  "UPDATE worlds SET erased_until = $2 - 1 WHERE name = $1 AND erased_until >= $2",
                  book->world, sql_integer(erased_us));
}
