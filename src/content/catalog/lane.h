/* A thread with its own connection to the catalog, which answers the requests queued for it. */
#pragma once

#include "content/catalog/call.h"
#include "platform/net/http.h"

#include <stdatomic.h>

enum { LANE_MAX_WAITING = 10000, LANE_BUCKETS = 9 };

typedef struct lane lane;

typedef struct lane_job {
    catalog_handler *handle;
    catalog_call call; /* The job owns the body and the caller. */
    /* Makes the response, and takes the reply's reference. NULL sends the reply as it is. */
    http_response (*finish)(void *context, catalog_reply reply);
    void *context;
    http_deferred *deferred;
    uint64_t arrived_us;
} lane_job;

/* From a request's arrival to its answer. */
typedef struct lane_meter {
    atomic_uint_fast64_t within[LANE_BUCKETS], count, total_us, unavailable;
} lane_meter;

extern const uint32_t lane_bucket_us[LANE_BUCKETS];

typedef struct lane_options {
    catalog_options catalog;
    /* Shelves the stock, and runs all waiting jobs in one write transaction. Otherwise each job
       makes its own. */
    bool deals;
    bool makes_first_stock;
    lane_meter *meter;
} lane_options;

/* Takes `books`, which may be NULL: the lane then opens the catalog when it first needs it. */
lane *lane_start(const lane_options *options, catalog *books);
/* Answers every job first. */
void lane_stop(lane *self);

/* Takes the job, and defers the request, or refuses it if too many wait. */
http_response lane_submit(lane *self, lane_job job, const http_request *request);
