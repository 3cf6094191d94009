/* The keeper joins the log to the store. It has the scribes save cuts of the world, commits those
   with what the desks hold, and sends in what a backend delivers. It runs beside the active
   director, with a scribe of its own. Its calls wait for the store, so give it a thread of its own.
   It reads no clock. */
#pragma once

#include "cluster/accounts/accounts.h"
#include "cluster/keeper/orders.h"
#include "model/entities/table.h"
#include "model/game/game.h"
#include "model/wire/backend_message.h"
#include "model/wire/layout.h"
#include "model/wire/saved_world.h"
#include "platform/store/store.h"

#include <jansson.h>

extern const char *const keeper_migrations[];

/* The store, with the tables for worlds. `url` is NULL for SQLite in `folder`. */
store *keeper_open_store(const char *url, const char *folder, throng_error *error);

/* For a director that founds a world: completes the layout, and gives the last save, if there is
   one. The game's lineage must go on from the store's. Refuses a new schema that would lose data.
 */
bool keeper_recall(store *kept, const loaded_game *game, layout *plan, saved_world *pieces,
                   throng_error *error);

typedef struct throng_keeper throng_keeper;

/* Borrows all three. */
throng_keeper *keeper_create(const loaded_game *game, log_service *log, store *kept);
void keeper_destroy(throng_keeper *keeper);
/* For a new release. The former game may then be freed. */
void keeper_take_game(throng_keeper *keeper, const loaded_game *game);

/* Call about once a tick. `now_us` is monotonic; `unix_us` only dates saves and ends bans. */
void keeper_update(throng_keeper *keeper, uint64_t now_us, uint64_t unix_us);

typedef struct keeper_status {
    bool ready;             /* It has caught up with the world, and the store takes its saves. */
    bool is_switching;      /* It was ready, and will be once the store has the new release. */
    bool awaits_first_tick; /* No node has begun this run, so there is nothing to save. */
    bool lost;              /* The world has begun again without it. */
    /* The run before made one more save while this one was founded, which must begin from that. */
    bool missed_a_save;
    bool superseded; /* The store holds another world or run, or has gone back. This is final. */
    uint64_t identity, commits;        /* Of the world in the store, as it last saw them. */
    uint64_t cuts_begun, cut_finished; /* The second is the number of the last, saved or not. */
    uint64_t saves, failures;
    uint64_t torn_cuts; /* Given up, since their shards did not agree on what had passed between. */
    uint64_t abandoned_cuts; /* For any cause, and begun again: a lost log or keeper, say. */
    uint64_t saved_us, save_took_us, saved_tick, saved_entities, saved_bytes; /* Of the last. */
    throng_error problem; /* Why the last save failed. Its code is 0 if it did not. */
    uint64_t damaged;     /* How often it has met a row that fails its checksum. */
    throng_error damage;  /* The last of those. */
} keeper_status;

const keeper_status *keeper_get_status(const throng_keeper *keeper);
/* Returns what `cut_finished` will reach once it has tried to save all that has happened so far. */
uint64_t keeper_save_soon(throng_keeper *keeper);

/* Whether a save waits only for the store, or for other scribes. */
bool keeper_is_writing(const throng_keeper *keeper);

typedef enum term_verdict { TERM_UNKNOWN, TERM_GRANTED, TERM_REFUSED } term_verdict;

/* Has the store note its director's epoch. See director_wants_term. */
term_verdict keeper_claim_term(throng_keeper *keeper, term_claim claim);

/* Reading the world. What these give lasts until the next update. --------------------------------
 */

/* Entities may be with the scribes of other processes. Call this until it is true, and the next two
   then know all that answers the query. With no such processes, that is usually at once. */
bool keeper_look(throng_keeper *keeper, entity_query query);
const throng_entity *keeper_find(const throng_keeper *keeper, throng_id id);
/* Appends the answer to a query that has no `id`, in order. */
void keeper_list(const throng_keeper *keeper, entity_query query, entity_list *found);
/* By a hash from listing.h; 0 if there is none. */
throng_id keeper_find_listed(const throng_keeper *keeper, uint64_t hash);
/* Appends the high 32 bits of the hash of each account that is in the world, in order. */
void keeper_list_online(const throng_keeper *keeper, buffer *hashes);

/* Accounts ---------------------------------------------------------------------------------------
 */

/* Sets or lifts a ban. */
bool keeper_ban(throng_keeper *keeper, const char *account, const account_ban *ban,
                throng_error *error);
/* Takes the account's avatar out of the world. False if it has none there. */
bool keeper_kick(throng_keeper *keeper, const char *account, const char *reason);

/* These two are for within a transaction. The first gives {TABLE: [ROW, …]} for the rows that are
   marked as an account's. The second has the desks erase them: call it now and then, until it says
   that neither they nor the store have any. */
json_t *keeper_list_rows(throng_keeper *keeper, const char *account);
bool keeper_erase_rows(throng_keeper *keeper, const char *account);

/* Deliveries and requests ------------------------------------------------------------------------
 */

typedef enum delivery_verdict {
    DELIVERY_STORED,
    DELIVERY_REPEATED,   /* Its key has been used, for the same. */
    DELIVERY_CONFLICTS,  /* Its key has been used, for something else. */
    DELIVERY_NO_ENTITY,  /* It is for an entity, and there is none. */
    DELIVERY_NOT_STORED, /* See the error. */
} delivery_verdict;

/* Stores an event, which then takes effect once. `digest` stands for what was asked. For one to an
   entity, call keeper_look first. */
delivery_verdict keeper_deliver(throng_keeper *keeper, const char *key, const char *digest,
                                const backend_message *delivery, throng_error *error);

typedef struct delivery_fate {
    /* "waiting" for its account, "pending", "applied" and saved, "set_aside", "discarded" or
       "cancelled". NULL if the key is unknown. */
    const char *state;
    int64_t fault; /* The number of the last that it met, or 0. */
} delivery_fate;

bool keeper_trace_delivery(throng_keeper *keeper, const char *key, delivery_fate *fate,
                           throng_error *error);

/* A saved request of game code's. */
typedef struct due_request {
    char id[48];
    uint32_t attempts;    /* Before this one. */
    backend_message sent; /* With no payload. */
    buffer payload;
} due_request;

typedef ARRAY(due_request) due_requests;

/* Appends up to `most` that are due. Each is due again after `patience_us`, unless it is settled.
 */
void keeper_take_requests(throng_keeper *keeper, uint32_t most, uint64_t patience_us,
                          due_requests *due);
void keeper_postpone_request(throng_keeper *keeper, const char *id, uint64_t delay_us);
/* Ends a request, and delivers `answer` unless that is NULL. */
void keeper_settle_request(throng_keeper *keeper, const char *id, const backend_message *answer);

/* Faults of game code -------------------------------------------------------------------------- */

/* Up to `most` with numbers below `before`, the newest first, as docs/faults.md has them. NULL on
   failure. */
json_t *keeper_list_faults(throng_keeper *keeper, int64_t before, int64_t most,
                           throng_error *error);
/* Has one become FAULT_RETRIED or FAULT_DISCARDED. Number 0 retries all. Gives how many will. */
bool keeper_judge_faults(throng_keeper *keeper, int64_t number, fault_state verdict, int64_t *count,
                         throng_error *error);
