/* Steering within a director's host. It thinks on the loop. Whatever waits, for a hoster, another
   world or the store, runs in libuv's pool. */
#pragma once

#include "cluster/steering/scheduler.h"
#include "platform/net/http.h"
#include "platform/store/store.h"
#include "server/bots.h"
#include "server/hosters.h"

typedef struct held_answer {
    http_deferred *deferred;
    http_response response;
} held_answer;

/* One trip to the pool. */
typedef struct cockpit_trip {
    uv_work_t work;
    bool is_away;
    hoster_round round;
    bool loads, saves;
    buffer state;
    ARRAY(held_answer) answers;
    throng_error problem;
} cockpit_trip;

typedef ARRAY(world_offer) offer_list;

typedef struct cockpit {
    steering_policy policy;
    steering *pilot; /* NULL while there is no director. */
    uint64_t next_step_us, next_survey_us, next_save_us;
    uint32_t mirrors_seen;
    bool has_loaded;
    throng_error refusal; /* Of what the store holds, which then stays as it is. */

    hoster_pool *hosters;
    store *kept;
    cockpit_trip trip;
    ARRAY(held_answer) unsaved; /* Answers that wait for the next save. */

    uv_work_t canvass;
    bool is_canvassing;
    char *own_url;
    offer_list offers, new_offers;

    throng_bots *crowd;
    uint64_t crowd_until_us;
} cockpit;

/* Call the first and last while the loop is not running. */
bool cockpit_open(throng_host *host, throng_error *error);
void cockpit_begin(throng_host *host);
void cockpit_update(throng_host *host);
void cockpit_end(throng_host *host);
void cockpit_close(throng_host *host);

/* console.c. The first returns false if the action is none of its admin routes. */
bool console_respond(throng_host *host, const http_request *request, const char *action,
                     http_response *response);
/* The page and its scripts; HTTP_DEFERRED for any other path. */
http_response console_file(const char *path);
