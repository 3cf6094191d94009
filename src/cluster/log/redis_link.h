/* What the files of the Redis log share. */
#pragma once

#include "base/id_map.h"
#include "cluster/log/redis_channels.h"
#include "cluster/log/redis_requests.h"
#include "cluster/log/redis_sweep.h"

typedef struct redis_log {
    log_service service;
    redis_servers servers;
    redis_requests requests;
    redis_channels channels;
    redis_sweep sweep;
    uv_timer_t *timer;
    GPtrArray *links;
} redis_log;

typedef struct redis_link {
    log_link link;
    redis_log *owner;
    log_waker waker;
    uint64_t incarnation;
    log_news_list answers;
    size_t pushed_bytes; /* Among those. */
    redis_listener inbox;
    uint32_t inbox_address;
    id_map readings; /* By stream, plus 1. */
    uint64_t last_serial;
    uint32_t references; /* Its user's, and one for each request. */
} redis_link;

/* redis_log.c */

void redis_link_wake(const redis_link *link);
void redis_link_answer(redis_link *link, log_news news);
redis_name redis_link_stream_name(const redis_link *link, uint32_t stream);
/* Begins a request with the arguments that all have. */
redis_request redis_link_request(redis_link *link, const char *kind, uint32_t stream,
                                 uint64_t epoch);
void redis_request_add_number(redis_request *request, uint64_t number);
/* Its callback must end by releasing the link. */
void redis_link_send(redis_link *link, const redis_request *request);
void redis_link_release(redis_link *link);

/* redis_reading.c */

void redis_reading_take_over(log_link *opened, uint32_t stream, uint64_t epoch);
void redis_reading_follow(log_link *opened, uint32_t stream);
void redis_reading_unfollow(log_link *opened, uint32_t stream);
void redis_readings_poll(redis_link *link, log_news_list *news);
/* Call every turn. */
void redis_readings_tend(redis_link *link);
void redis_readings_close(redis_link *link);
