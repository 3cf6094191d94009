/* What the files of the API share. Every service's context is the throng_host. */
#pragma once

#include "server/director_host.h"

#define STILL_STARTING "the world is starting; try again in a moment"

/* Under /v1/admin. Their handlers run only on a director whose world has a layout. */
extern const http_route admin_routes[], loss_routes[], fault_routes[], backend_routes[],
    operator_routes[], steering_routes[];
extern const http_route release_routes[], upload_routes[];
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

/* For a route whose handler runs on the keeper's thread. */
http_response backend_ask_keeper(const http_call *call);
#define BY_KEEPER(handler)                                                                         \
    ACCESS_ADMIN, backend_ask_keeper, (&(const keeper_job){.work = (handler)})
