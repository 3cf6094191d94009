/* /healthz and /metrics, made from the reply of design_read_stock. */
#pragma once

#include "base/histogram.h"
#include "content/catalog/call.h"
#include "platform/net/http.h"

#include <pthread.h>

/* From each request's arrival to its answer. Any thread may add to it. */
typedef struct request_meter {
    pthread_mutex_t lock;
    duration_histogram durations;
    uint64_t unavailable;
} request_meter;

void request_meter_add(request_meter *meter, uint64_t took_us, unsigned status);

/* Both take the reply's reference. */
http_response puzzle_health_respond(request_meter *meter, catalog_reply stock);
http_response puzzle_metrics_respond(request_meter *meter, catalog_reply stock);
