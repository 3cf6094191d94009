/* Runs steering beside a director. It thinks on the host's loop. Whatever waits, for a hoster,
   another world, the store or the forecaster, runs in the background. */
#pragma once

#include "cluster/steering/scheduler.h"
#include "platform/store/store.h"
#include "platform/thread/background.h"
#include "server/bots/bots.h"
#include "server/forecast_host.h"
#include "server/hosters.h"
#include "server/leg_watch.h"

/* An answer that is sent once steering's state is stored. */
typedef struct held_answer {
    http_deferred *deferred;
    http_response response;
} held_answer;

typedef ARRAY(held_answer) held_answers;
typedef ARRAY(world_offer) offer_list;

/* One run in the background: orders go to the hosters, and the state to or from the store. */
typedef struct steering_sync {
    hoster_round round;
    bool loads, saves;
    buffer state;
    held_answers answers;
    throng_error problem;
} steering_sync;

typedef struct steering_host {
    const throng_host *host;
    char *own_url;
    steering_policy policy;
    throng_director *director; /* Both are NULL between worlds. */
    steering *role;
    uint64_t next_step_us, next_survey_us, next_save_us;
    uint32_t mirrors_seen;
    bool has_loaded;
    throng_error refusal; /* Of what the store holds, which then stays as it is. */
    held_answers unsaved;
    buffer last_state; /* Of a world that has ended, to store on closing. */

    background_task *syncing;
    steering_sync sync;
    hoster_pool *hosters;
    store *kept;

    forecast_host *forecasts;
    leg_watch *legs;

    background_task *fetching; /* Of what other worlds offer. */
    offer_list offers, new_offers;

    throng_bots *crowd; /* Sent from the console. */
    uint64_t crowd_until_us;
} steering_host;

/* Returns NULL on failure. */
steering_host *steering_host_open(const throng_host *host, throng_error *error);
void steering_host_close(steering_host *self);

void steering_host_begin(steering_host *self, throng_director *director);
void steering_host_update(steering_host *self);
void steering_host_end(steering_host *self);

/* After an operator's change, which the next director must know of. */
void steering_host_save_soon(steering_host *self);

/* Replaces the last crowd of bots. */
bool steering_host_send_crowd(steering_host *self, uint32_t bots, double seconds,
                              throng_error *error);
