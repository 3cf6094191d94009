/* Accounts: who is let in, with what roles, and by which sign-ins. */
#pragma once

#include "cluster/accounts/book.h"
#include "model/wire/ticket.h"

#define GUEST_PREFIX "guest-"

/* Stored. */
typedef enum account_kind {
    ACCOUNT_UNKNOWN, /* It is from version 1, and has not joined since. */
    ACCOUNT_GUEST,
    ACCOUNT_KEPT, /* A backend or a provider knows it, so it does not expire. */
} account_kind;

typedef struct account_digest {
    char text[65];
} account_digest;

account_digest accounts_digest(const char *account);

typedef enum admission_verdict {
    ADMITTED,
    REFUSED_BANNED,
    REFUSED_REVOKED,
    REFUSED_ERASED,   /* Since this sign-in, and it has not come back. */
    REFUSED_REMOVING, /* For a moment. */
    REFUSED_NO_CHARACTER,
} admission_verdict;

typedef struct admission {
    admission_verdict verdict;
    char refusal[MAX_REFUSAL_BYTES + 1]; /* For its player. */
    uint64_t revoked_us;
    const char *roles, *entitlements; /* A name to a line. They last until the next admission. */
} admission;

/* The one rule for who may play. Gives the ticket its character's name, if that is fixed. */
admission accounts_admit(const account_book *book, join_ticket *ticket);
/* Notes that an admitted ticket is in the world. */
void accounts_note_visit(const account_book *book, const join_ticket *ticket);
/* Gives the account a row, unless it has one. */
void accounts_enrol(const account_book *book, const char *account, bool is_kept);

/* Replaces each list that is not NULL. False if they were so already. */
bool accounts_set_grants(const account_book *book, const char *account, const char *roles,
                         const char *entitlements);
/* Ends every credential that has been issued so far. */
void accounts_revoke(const account_book *book, const char *account);

/* Changes a provider's subject into the account that it is linked to, if there is one. */
void accounts_follow_link(const account_book *book, char account[MAX_ACCOUNT_BYTES + 1]);
/* Returns NULL, or why it cannot be. */
const char *accounts_link(const account_book *book, const char *guest, const char *subject);

/* Whether it has played, is banned, or has anything waiting. */
bool accounts_is_known(const account_book *book, const char *account);
/* Its dates, grants, sign-ins and characters. */
json_t *accounts_describe(const account_book *book, const char *account);

/* Bans ----------------------------------------------------------------------------------------- */

typedef struct account_ban {
    uint64_t until_us; /* 0 if there is no ban. */
    char reason[MAX_REASON_BYTES + 1];
} account_ban;

#define BAN_FOR_EVER ((uint64_t)INT64_MAX)
#define BAN_DEFAULT_REASON "this account is banned"

/* The one in force. */
account_ban accounts_read_ban(const account_book *book, const char *account);
/* What its player is told: that it is a ban, until when, and why. Free it with g_free. */
char *accounts_describe_ban(const account_ban *ban);
