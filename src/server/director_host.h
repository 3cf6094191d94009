/* Runs a director on a host's loop, and beside it steering and, while it is in charge, the keeper.
 */
#pragma once

#include "server/deploy_host.h"
#include "server/health.h"
#include "server/keeper_thread.h"
#include "server/position_watch.h"
#include "server/providers.h"
#include "server/steering_host.h"

typedef struct director_host {
    throng_host *host;
    steering_host *steering;
    deploy_host *deploys;
    uv_timer_t *timer;
    world_charter charter;
    health_watch *health;
    world_staff *staff;
    provider_set *providers;

    /* These are NULL between worlds. */
    throng_director *role;
    director_state announced;
    uint64_t checked_run; /* The last that was found to belong with the store. */
    uint64_t polls_standing_by;
    bool has_company;          /* In its store, when it began. */
    bool was_alone;            /* In its store, when it first looked. */
    bool is_store_proven;      /* It has met another director there, or been in charge. */
    bool was_waiting;          /* For a writer, when it last looked. */
    keeper_thread *keeper;     /* While the director is in charge. */
    position_watch *positions; /* While somebody asks for them. */
} director_host;

/* Returns NULL on failure. */
director_host *director_host_open(throng_host *host, throng_error *error);
void director_host_close(director_host *self);

/* For each world that the log holds in turn. Ending twice does no harm. */
void director_host_begin(director_host *self);
void director_host_end(director_host *self);
/* Call when the host's game has changed. */
void director_host_take_game(director_host *self);
/* Saves for the last time, before the end. False if the store would not take that. */
bool director_host_save(director_host *self, throng_error *error);
