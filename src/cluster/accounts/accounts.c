#include "cluster/accounts/accounts.h"

#include "cluster/accounts/characters.h"

account_digest accounts_digest(const char *account)
{
    account_digest digest;
    g_autofree char *text = g_compute_checksum_for_string(G_CHECKSUM_SHA256, account, -1);
    g_strlcpy(digest.text, text, sizeof digest.text);
    return digest;
}

/* Bans ----------------------------------------------------------------------------------------- */

static account_ban take_ban(store_rows *row)
{
    account_ban ban = {.until_us = store_integer(row, 0)};
    g_strlcpy(ban.reason, store_text(row, 1), sizeof ban.reason);
    return ban;
}

account_ban accounts_read_ban(const account_book *book, const char *account)
{
    store_rows *row = STORE_QUERY(
        book->kept,
        "SELECT until, reason FROM world_bans WHERE world = $1 AND account = $2 AND until > $3",
        book->world, sql_text(account), sql_integer(book->now_us));
    return store_next(row) ? take_ban(row) : (account_ban){0};
}

char *accounts_describe_ban(const account_ban *ban)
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

/* Admission ------------------------------------------------------------------------------------ */

enum {
    BANNED_UNTIL,
    BAN_REASON,
    REVOKED_AT,
    ERASED_AT,
    ROLES,
    ENTITLEMENTS,
    NAME,
    IS_REMOVING,
    IS_DELETING
};

/* In one query, since every join asks. */
static store_rows *read_standing(const account_book *book, const join_ticket *ticket)
{
    return STORE_QUERY(
        book->kept,
        "SELECT until, reason, revoked_at, erased_at, roles, entitlements, name, EXISTS "
        "(SELECT 1 FROM world_removals WHERE world = $1 AND account = $2 AND number = 0), EXISTS "
        "(SELECT 1 FROM world_removals WHERE world = $1 AND account = $2 AND number = $6) "
        "FROM (SELECT 1) AS one "
        "LEFT JOIN world_bans b ON b.world = $1 AND b.account = $2 AND until > $5 "
        "LEFT JOIN world_revocations r ON r.world = $1 AND digest = $3 "
        "LEFT JOIN world_accounts a ON a.world = $1 AND a.account = $2 "
        "LEFT JOIN world_characters c ON c.world = $1 AND c.account = $2 AND number = $4",
        book->world, sql_text(ticket->account), sql_text(accounts_digest(ticket->account).text),
        sql_integer(ticket->character), sql_integer(book->now_us),
        sql_integer(MAX(ticket->character, 1)));
}

static admission_verdict judge(store_rows *row, const join_ticket *ticket)
{
    uint64_t revoked_us = store_integer(row, REVOKED_AT);
    bool is_gone = store_is_null(row, ROLES) || store_integer(row, IS_REMOVING);
    if (revoked_us && ticket->issued_us <= revoked_us)
        return store_integer(row, ERASED_AT) && is_gone ? REFUSED_ERASED : REFUSED_REVOKED;
    if (store_integer(row, BANNED_UNTIL))
        return REFUSED_BANNED;
    if (store_integer(row, IS_REMOVING))
        return REFUSED_REMOVING;
    bool is_deleted =
        store_integer(row, IS_DELETING) || (ticket->character && store_is_null(row, NAME));
    return is_deleted ? REFUSED_NO_CHARACTER : ADMITTED;
}

admission accounts_admit(const account_book *book, join_ticket *ticket)
{
    static const char *const refusals[] = {
        [REFUSED_REVOKED] = "this credential has been revoked; sign in again",
        [REFUSED_ERASED] = "this account has been erased",
        [REFUSED_REMOVING] = "this account is being erased; try again in a moment",
        [REFUSED_NO_CHARACTER] = "this account has no such character"};
    admission result = {.roles = "", .entitlements = ""};
    store_rows *row = read_standing(book, ticket);
    if (!store_next(row))
        return result; /* The transaction has failed. */
    result.verdict = judge(row, ticket);
    result.revoked_us = store_integer(row, REVOKED_AT);
    result.roles = store_text(row, ROLES);
    result.entitlements = store_text(row, ENTITLEMENTS);
    if (*store_text(row, NAME))
        g_strlcpy(ticket->name, store_text(row, NAME), sizeof ticket->name);
    if (result.verdict == REFUSED_BANNED) {
        account_ban ban = take_ban(row);
        g_autofree char *text = accounts_describe_ban(&ban);
        g_strlcpy(result.refusal, text, sizeof result.refusal);
    } else if (result.verdict != ADMITTED) {
        g_strlcpy(result.refusal, refusals[result.verdict], sizeof result.refusal);
    }
    return result;
}

static account_kind kind_of(const char *account, bool is_kept)
{
    return !is_kept && g_str_has_prefix(account, GUEST_PREFIX) ? ACCOUNT_GUEST : ACCOUNT_KEPT;
}

void accounts_enrol(const account_book *book, const char *account, bool is_kept)
{
    STORE_RUN(book->kept,
              "INSERT INTO world_accounts (world, account, made_at, seen_at, kind, characters) "
              "VALUES ($1, $2, $3, $3, $4, 0) ON CONFLICT (world, account) "
              "DO UPDATE SET kind = $4 WHERE world_accounts.kind < $4",
              book->world, sql_text(account), sql_integer(book->now_us),
              sql_integer(kind_of(account, is_kept)));
}

void accounts_note_visit(const account_book *book, const join_ticket *ticket)
{
    /* One that comes from a save of version 1 has no name, and says nothing of its sign-in. */
    account_kind kind =
        *ticket->name ? kind_of(ticket->account, ticket->is_vouched) : ACCOUNT_UNKNOWN;
    STORE_RUN(
        book->kept,
        "INSERT INTO world_accounts AS a (world, account, made_at, seen_at, kind, characters) "
        "VALUES ($1, $2, $3, $3, $4, 1) ON CONFLICT (world, account) DO UPDATE SET "
        "seen_at = $3, kind = CASE WHEN a.kind > $4 THEN a.kind ELSE $4 END, "
        "characters = CASE WHEN a.characters > 1 THEN a.characters ELSE 1 END",
        book->world, sql_text(ticket->account), sql_integer(book->now_us), sql_integer(kind));
    characters_note_visit(book, ticket);
}

bool accounts_set_grants(const account_book *book, const char *account, const char *roles,
                         const char *entitlements)
{
    accounts_enrol(book, account, false);
    return STORE_RUN(book->kept,
                     "UPDATE world_accounts SET roles = COALESCE($3, roles), "
                     "entitlements = COALESCE($4, entitlements) WHERE world = $1 AND account = $2 "
                     "AND (roles <> $3 OR entitlements <> $4)",
                     book->world, sql_text(account), sql_text(roles), sql_text(entitlements));
}

void accounts_revoke(const account_book *book, const char *account)
{
    STORE_RUN(book->kept,
              "INSERT INTO world_revocations AS r VALUES ($1, $2, $3, 0) "
              "ON CONFLICT (world, digest) DO UPDATE SET "
              "revoked_at = CASE WHEN r.revoked_at < $3 THEN $3 ELSE r.revoked_at + 1 END",
              book->world, sql_text(accounts_digest(account).text), sql_integer(book->now_us));
}

/* Sign-ins ------------------------------------------------------------------------------------- */

void accounts_follow_link(const account_book *book, char account[MAX_ACCOUNT_BYTES + 1])
{
    store_rows *row = STORE_QUERY(
        book->kept, "SELECT account FROM world_sign_ins WHERE world = $1 AND subject = $2",
        book->world, sql_text(account));
    if (store_next(row))
        g_strlcpy(account, store_text(row, 0), MAX_ACCOUNT_BYTES + 1);
}

static json_t *list_sign_ins(const account_book *book, const char *account)
{
    json_t *subjects = json_array();
    store_rows *rows = STORE_QUERY(
        book->kept, "SELECT subject FROM world_sign_ins WHERE world = $1 AND account = $2",
        book->world, sql_text(account));
    while (store_next(rows))
        json_array_append_new(subjects, json_string(store_text(rows, 0)));
    return subjects;
}

/* A subject that has only signed in has nothing to lose by a link. */
static bool has_a_past(const account_book *book, const char *account)
{
    return store_next(STORE_QUERY(
        book->kept,
        "SELECT 1 FROM world_characters WHERE world = $1 AND account = $2 UNION ALL "
        "SELECT 1 FROM world_bans WHERE world = $1 AND account = $2 AND until > $3 UNION ALL "
        "SELECT 1 FROM world_deliveries WHERE world = $1 AND account = $2 LIMIT 1",
        book->world, sql_text(account), sql_integer(book->now_us)));
}

bool accounts_is_known(const account_book *book, const char *account)
{
    return has_a_past(book, account) ||
           store_next(STORE_QUERY(book->kept,
                                  "SELECT 1 FROM world_accounts WHERE world = $1 AND account = $2",
                                  book->world, sql_text(account)));
}

const char *accounts_link(const account_book *book, const char *guest, const char *subject)
{
    char linked[MAX_ACCOUNT_BYTES + 1];
    g_strlcpy(linked, subject, sizeof linked);
    accounts_follow_link(book, linked);
    if (strcmp(linked, guest) == 0)
        return NULL;
    if (strcmp(linked, subject) != 0 || has_a_past(book, subject))
        return "that sign-in has an account of its own already; sign in with it to play that one";
    json_auto_t *others = list_sign_ins(book, guest);
    if (!g_str_has_prefix(guest, GUEST_PREFIX) || json_array_size(others))
        return "only a guest can be linked, and only to one sign-in";
    STORE_RUN(book->kept, "DELETE FROM world_accounts WHERE world = $1 AND account = $2",
              book->world, sql_text(subject));
    STORE_RUN(book->kept, "INSERT INTO world_sign_ins VALUES ($1, $2, $3)", book->world,
              sql_text(subject), sql_text(guest));
    accounts_enrol(book, guest, true);
    return NULL;
}

/* Describing ----------------------------------------------------------------------------------- */

static json_t *list_lines(const char *text)
{
    json_t *list = json_array();
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++)
        json_array_append_new(list, json_string(*line));
    return list;
}

json_t *accounts_describe(const account_book *book, const char *account)
{
    store_rows *row = STORE_QUERY(
        book->kept,
        "SELECT made_at, seen_at, kind, roles, entitlements, revoked_at, erased_at, EXISTS "
        "(SELECT 1 FROM world_removals WHERE world = $1 AND account = $2 AND number = 0) "
        "FROM (SELECT 1) AS one LEFT JOIN world_accounts a ON a.world = $1 AND account = $2 "
        "LEFT JOIN world_revocations r ON r.world = $1 AND digest = $3",
        book->world, sql_text(account), sql_text(accounts_digest(account).text));
    if (!store_next(row))
        return json_object();
    return json_pack(
        "{ss so so sb so so so so sb so so}", "account", account, "made", book_time(row, 0), "seen",
        book_time(row, 1), "guest", store_integer(row, 2) == ACCOUNT_GUEST, "roles",
        list_lines(store_text(row, 3)), "entitlements", list_lines(store_text(row, 4)), "revoked",
        book_time(row, 5), "erased", book_time(row, 6), "erasing", (int)store_integer(row, 7),
        "sign_ins", list_sign_ins(book, account), "characters", characters_list(book, account));
}
