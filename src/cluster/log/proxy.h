/* A link that stands for another elsewhere, and so holds its requests as values. */
#pragma once

#include "cluster/log/log.h"

typedef enum log_request_kind {
    REQUEST_ENTER, /* With the incarnation as its epoch. */
    REQUEST_APPEND,
    REQUEST_TAKE_OVER,
    REQUEST_FOLLOW,
    REQUEST_UNFOLLOW,
    REQUEST_PEEK,
    REQUEST_REMOVE,
    REQUEST_SWEEP,
    REQUEST_PUSH,
    REQUEST_LISTEN,
    REQUEST_CLOSE,
} log_request_kind;

typedef struct log_request {
    log_request_kind kind;
    log_entry entry; /* Its stream, epoch and frame serve the other kinds too. */
} log_request;

typedef struct log_proxy log_proxy;
struct log_proxy {
    log_link link; /* Set it to {&log_proxy_operations}. */
    /* Takes the request's contents. Nothing follows a REQUEST_CLOSE. */
    void (*ask)(log_proxy *proxy, log_request request);
    void (*poll)(log_proxy *proxy, log_news_list *news);
};

extern const log_operations log_proxy_operations;

/* For another process of this build. The second is false, with nothing to release, if it is
   malformed. */
void log_request_write(const log_request *request, buffer *out);
bool log_request_read(cursor in, log_request *request);

/* Takes the request's contents. */
void log_request_perform(log_request *request, log_link *link);
