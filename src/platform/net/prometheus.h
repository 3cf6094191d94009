/* Writes Prometheus' text format: a metric's heading, and then all of its samples. */
#pragma once

#include "base/histogram.h"
#include "platform/net/http.h"

/* All zeroes is an empty page. */
typedef struct prometheus_page {
    GString *text;
    const char *metric;
} prometheus_page;

/* Names and values in turn: PROMETHEUS_LABELS("shard", "2"). Values may be any text. */
#define PROMETHEUS_LABELS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* `type` is "counter", "gauge" or "histogram". `name` must last until the next heading. */
void prometheus_begin(prometheus_page *page, const char *name, const char *type, const char *help);
/* `labels` may be NULL. */
void prometheus_sample(prometheus_page *page, const char *const *labels, double value);
/* In seconds. */
void prometheus_durations(prometheus_page *page, const char *const *labels,
                          const duration_histogram *durations);
/* Takes the page. */
http_response prometheus_respond(prometheus_page *page);
