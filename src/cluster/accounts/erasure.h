/* Taking characters and accounts out of the store for good.

   An order refuses their joins at once. It is carried out only when a save lacks the avatar, since
   the world could otherwise go back to one that has it: see keeper/removals.c.

   An erased account leaves the SHA-256 of its id, which outlasts a restore. Whatever a restore has
   brought back is found by that, and erased again. */
#pragma once

#include "cluster/accounts/accounts.h"

/* A character; or with number 0, the rest of the account, which goes after its characters. */
typedef struct removal {
    char account[MAX_ACCOUNT_BYTES + 1];
    uint32_t number;
} removal;

typedef ARRAY(removal) removal_list;

void erasure_order(const account_book *book, const char *account, uint32_t number);
/* Orders all of an account away. */
void erasure_order_account(const account_book *book, const char *account);
/* The same, and revokes its credentials, and remembers that. */
void erasure_begin(const account_book *book, const char *account);

/* Appends some of the orders whose turn it is, of accounts after this one. */
void erasure_list_orders(const account_book *book, const char *after, removal_list *orders);
/* Deletes its rows, and the order. Gives the id that a character's avatar had, or 0. */
throng_id erasure_carry_out(const account_book *book, const removal *order);

/* Appends some guests who have not joined for the world's `guest_days`. */
void erasure_list_idle_guests(const account_book *book, removal_list *guests);
/* Orders one away, unless they have been in the world since. */
void erasure_expire_guest(const account_book *book, const char *account, bool is_in_world);

/* Whether the store may hold accounts that have been erased. */
bool erasure_is_behind(const account_book *book);
/* Orders those away. Takes time in proportion to all accounts. Gives how many there were. */
int64_t erasure_catch_up(const account_book *book);

/* Each as {digest, erased_us}, in order of digest. */
json_t *erasure_list(const account_book *book, const char *after, int64_t most);
/* Takes one from such a list, to be caught up with. */
void erasure_import(const account_book *book, const char *digest, int64_t erased_us);

/* What the record of actions calls an account that is erased. Free it with g_free. */
char *erasure_label(const char *account);
