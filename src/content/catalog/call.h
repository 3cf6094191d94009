/* A request to the catalog, and its reply, apart from how they travel. */
#pragma once

#include "content/catalog/puzzles.h"

enum { PACK_MAX_PUZZLES = 500 };

typedef struct catalog_call {
    json_t *body;         /* An object. For a GET, the query's parameters. */
    const char *caller;   /* The player whose token came with it, or NULL for the admin key. */
    const char *argument; /* The attempt or the id in the path, if it has one. */
} catalog_call;

typedef struct catalog_reply {
    unsigned status; /* HTTP's. */
    json_t *body;    /* The receiver takes the reference. */
} catalog_reply;

typedef catalog_reply catalog_handler(catalog *self, const catalog_call *call);

/* Takes the reference. */
catalog_reply reply_ok(json_t *body);
/* {"error": "..."} */
__attribute__((format(printf, 2, 3))) catalog_reply reply_error(unsigned status, const char *format,
                                                                ...);
/* 400 for bad input, and otherwise 503. */
catalog_reply reply_failure(const throng_error *error);
/* Commits the transaction. Returns the reply, or in its place the failure. */
catalog_reply reply_commit(catalog *self, catalog_reply reply);

/* These leave the result as it was if the key is absent or null. */
bool call_text(const catalog_call *call, const char *key, const char **text, throng_error *error);
bool call_flag(const catalog_call *call, const char *key, bool *flag, throng_error *error);
/* Takes digits in a string too. */
bool call_count(const catalog_call *call, const char *key, int64_t low, int64_t high,
                int64_t *count, throng_error *error);
/* The one named by "kind", or the first. Returns NULL on failure. */
catalog_kind *call_kind(catalog *self, const catalog_call *call, throng_error *error);
/* The one named by "player", who must be the caller if there is one. Otherwise gives NULL, and the
   reply to send. */
const char *call_player(const catalog_call *call, catalog_reply *refusal);
/* The puzzle of that id. Otherwise gives the reply to send. Needs a transaction. */
bool call_find_puzzle(catalog *self, const char *id, catalog_kind **kind, stored_puzzle *puzzle,
                      catalog_reply *refusal);
