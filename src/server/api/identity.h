/* Who calls one of the players' routes. */
#pragma once

#include "cluster/keeper/accounts.h"
#include "platform/net/router.h"

enum { MAX_GRANT_BYTES = 64, MAX_GRANT_LIST_BYTES = 16 << 10 };

/* Roles or entitlements, a name to a line. */
typedef struct grant_list {
    bool is_given;
    char lines[MAX_GRANT_LIST_BYTES + 1];
} grant_list;

typedef struct identity {
    join_ticket ticket;
    const uint8_t *signing_key;
    char vouched_name[MAX_NAME_BYTES + 1];
    bool is_subject;  /* The account is a provider's name for them, which may be linked. */
    bool is_vouching; /* The caller is the backend, which has just checked. */
    bool has_chosen;  /* The request names the character, and not only the credential. */
    bool has_new_grants;
    grant_list roles, entitlements;
} identity;

/* On the host's thread. False, with the answer, if the request is refused. */
bool identity_read(const http_call *call, identity *who, http_response *refusal);
/* The same, for a request whose `id_token` is not the caller's yet. */
bool identity_read_without_token(const http_call *call, identity *who, http_response *refusal);
/* The same for just the request's `id_token`. */
bool identity_read_token(const http_call *call, identity *who, http_response *refusal);
bool identity_read_name(const json_t *given, char name[MAX_NAME_BYTES + 1], throng_error *error);
/* `given` may be NULL. `what` names it in errors. */
bool identity_read_grants(const json_t *given, const char *what, grant_list *list,
                          throng_error *error);
/* Whether nothing can be granted without the store. */
bool identity_needs_store(const identity *who);

/* On the keeper's thread, within a transaction. These give a refusal, or a response with no body.
 */
/* Follows a link, checks the account, and stores its grants. */
http_response identity_settle(const account_book *book, identity *who);
http_response identity_admit(const account_book *book, join_ticket *ticket);
/* Ends the transaction. Its failure takes the place of `refusal`. */
http_response identity_commit(throng_keeper *keeper, const identity *who, http_response refusal);

/* Free it with g_free. */
char *identity_write_credential(const identity *who, uint32_t character);
