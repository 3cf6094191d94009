/* What the files of the API share. Every service's context is the throng_host. */
#pragma once

#include "server/director_host.h"

#define STILL_STARTING "the world is starting; try again in a moment"

/* Under /v1/admin. Their handlers run only on a director whose world has a layout. */
extern const http_route admin_routes[], loss_routes[], fault_routes[], backend_routes[],
    operator_routes[], steering_routes[];
extern const http_route account_routes[], privacy_routes[], staff_routes[], release_routes[],
    upload_routes[];
/* Under /v1, for players. */
extern const http_route sign_in_routes[];
/* Under /console. */
extern const http_route console_routes[];

http_response join_respond(const http_call *call);
http_response join_list_regions(const http_call *call);
http_response metrics_respond(const http_call *call);

http_response areas_respond_with_boxes(const http_call *call);
json_t *areas_describe(const throng_host *host);
json_t *releases_describe(const throng_host *host);
/* Of the release with this number, or null if the layout has none. */
json_t *releases_name(const layout *plan, uint64_t number);
json_t *backend_describe_saving(const keeper_status *status);

/* The `author` and `hold_seconds` of an operator's request, or their defaults. */
bool operator_read_author(const json_t *body, const char **author, throng_error *error);
bool operator_read_hold(const steering_host *steered, const json_t *body, double *hold_s,
                        throng_error *error);

static inline director_host *director_of(const http_call *call)
{
    return ((throng_host *)call->context)->director;
}

/* Leaves `text` as it was if the key is absent, which is an error if that is NULL. */
bool backend_read_text(const json_t *asked, const char *key, size_t most_bytes, const char **text,
                       throng_error *error);
/* Leaves `number` as it was if the key is absent. Takes digits in a string too. */
bool backend_read_number(const json_t *asked, const char *key, int64_t most, int64_t *number,
                         throng_error *error);
/* Commits, and gives the answer or the failure. Takes the reference. */
http_response backend_commit(keeper_job *job, json_t *answer);
/* The same, for a transaction that has changed nothing. */
http_response backend_refuse(keeper_job *job, http_response refusal);

/* The account that a job's path or body names; NULL on failure. */
const char *accounts_named_by(const keeper_job *job, throng_error *error);
/* What is known of it, with no avatar. For within a transaction. */
json_t *accounts_summarise(keeper_job *job, const account_book *book, const char *account);
/* False until the keeper can read the account's avatar, if that is in the world. */
bool accounts_look(keeper_job *job, const char *account);
/* After that, adds a character's `avatar`, `descendants` and `unread` events to `into`. */
bool accounts_add_avatar(keeper_job *job, const char *account, uint32_t character, json_t *into,
                         throng_error *error);

http_response privacy_erase(keeper_job *job);

/* A call as the record of actions holds it. `name` may be NULL, to name it by its path. */
json_t *staff_describe_call(const http_call *call, const char *name);

/* For a route whose handler runs on the keeper's thread. */
http_response backend_ask_keeper(const http_call *call);
#define BY_KEEPER(...) ACCESS_ADMIN, backend_ask_keeper, (&(const keeper_job){__VA_ARGS__})
