/* Requests to redis.lua. Those about one stream are answered in order, and are repeated through
   redirections, errors and lost connections until they are. */
#pragma once

#include "cluster/log/redis_servers.h"

typedef struct redis_request redis_request;
struct redis_request {
    /* The reply is never an error. It is NULL if the log is destroyed first. */
    void (*answered)(const redis_request *request, const redisReply *reply);
    void *user;
    uint32_t stream; /* These two are for the callback. */
    uint64_t number;
    buffer arguments; /* The script's, from its second on. */
    uint32_t argument_count;
    /* Redis may refuse one request and run the next. So one that would then have an effect waits
       until all before it are answered. */
    bool waits;
};

typedef struct redis_requests {
    redis_servers *servers;
    GHashTable *queues; /* By key, for the streams that have requests. */
    char *script_hash;
    uint64_t last_mark;
} redis_requests;

void redis_requests_open(redis_requests *requests, redis_servers *servers);
/* After the servers are closed. */
void redis_requests_close(redis_requests *requests);

/* Takes the request's arguments. */
void redis_requests_add(redis_requests *requests, const redis_name *key,
                        const redis_request *request);
/* Call when the servers change, and with `is_turn` every turn. */
void redis_requests_resume(redis_requests *requests, bool is_turn);
