/* The keeper's thread, which does all the waiting for the store and for outside services. */
#pragma once

#include "cluster/keeper/keeper.h"
#include "platform/net/http.h"
#include "server/host.h"
#include "server/staff.h"

typedef struct keeper_thread keeper_thread;

/* Borrows the options, and has their data to itself. `own_url` is the world's own HTTP server. */
keeper_thread *keeper_thread_start(const host_options *options, const loaded_game *game,
                                   const char *own_url, world_staff *staff);
/* Accepts NULL. False if it was asked to save, and could not. */
bool keeper_thread_stop(keeper_thread *thread, bool save_first, throng_error *error);
keeper_status keeper_thread_status(keeper_thread *thread);
/* These two do not wait. The second returns what `cut_finished` will reach. */
void keeper_thread_take_game(keeper_thread *thread, const loaded_game *game);
uint64_t keeper_thread_save_soon(keeper_thread *thread);
/* Does not wait. Ask again until the store has answered. */
term_verdict keeper_thread_claim_term(keeper_thread *thread, term_claim claim);
/* How old that status is. It ages while the keeper waits for the store. */
uint64_t keeper_thread_silence_us(const keeper_thread *thread);

/* A request that the keeper's thread answers. */
typedef struct keeper_job keeper_job;
struct keeper_job {
    /* If it returns HTTP_DEFERRED, the answer is `fallback`; or, with none, it is called again. */
    http_response (*work)(keeper_job *job);
    json_t *asked; /* May be NULL, as may the next. */
    char *argument;
    http_response fallback; /* Also the answer if the keeper is not ready. */
    uint64_t note;          /* For `work`; at first 0. */
    void *state;            /* For `work`. Freed with g_free. */
    /* What the record calls it, if that is not its path. With this, a GET is recorded too. */
    const char *action_name;
    json_t *action; /* To record if it succeeds; or NULL. */

    /* The thread sets these. */
    throng_keeper *keeper;
    const loaded_game *game;
    const host_options *options;
    world_staff *staff;
    http_deferred *deferred;
    uint64_t since_us;
};

/* Call within `respond`, and return what it does. Takes what the job holds. `thread` may be NULL.
 */
http_response keeper_thread_ask(keeper_thread *thread, const http_request *request, keeper_job job);
