/* The keys that the admin has given out, and the record of what was done with any key. */
#pragma once

#include "cluster/accounts/book.h"

/* Those in force, each as {name, role, made}. With `digests` they have that too, in base64. */
json_t *staff_list_keys(const account_book *book, bool digests);
/* False if a key in force has that name. */
bool staff_add_key(const account_book *book, const char *name, const char *role, cursor digest);
/* False if none has. */
bool staff_revoke_key(const account_book *book, const char *name);

/* `action` is {key, action, at, details}, and `account` if it is about one. `at` is Unix
   microseconds. */
void staff_record(const account_book *book, const json_t *action);

typedef struct action_filter {
    const char *account, *key; /* NULL for any. */
    int64_t before, most;
} action_filter;

/* The newest first. Each has an `id`, to give as `before`. */
json_t *staff_list_actions(const account_book *book, action_filter filter);
