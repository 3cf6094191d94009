/* A worker with its own connection to the catalog, which answers the requests handed to it. */
#pragma once

#include "content/catalog/call.h"
#include "content/catalog/service/gate.h"
#include "content/catalog/service/metrics.h"
#include "platform/net/router.h"

typedef struct catalog_thread catalog_thread;

typedef struct catalog_thread_options {
    catalog_options catalog;
    /* Shelves the stock, and runs all waiting requests in one write transaction. Otherwise each
       handler makes its own. */
    bool deals;
    bool makes_first_stock;
    request_meter *meter;
    player_gate gate;
} catalog_thread_options;

/* Takes `library`, which may be NULL: the thread then opens the catalog when it first needs it. */
catalog_thread *catalog_thread_start(const catalog_thread_options *options, catalog *library);
/* Answers every request first. Accepts NULL. */
void catalog_thread_stop(catalog_thread *self);

/* Makes the response, and takes the reply's reference. */
typedef http_response reply_presenter(request_meter *meter, catalog_reply reply);

/* Defers the request. `issued_us` is of its token, if it has one. `present` may be NULL, to send
 * the reply as it is. */
http_response catalog_thread_submit(catalog_thread *self, const http_call *call, uint64_t issued_us,
                                    catalog_handler *handle, reply_presenter *present);
