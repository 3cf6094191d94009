/* One connection to Redis that keeps itself up, and knows which incarnation of the world it is in.
 */
#pragma once

#include "cluster/log/redis_log.h"

#include <hiredis/async.h>

typedef struct redis_log {
    log_service service;
    uv_loop_t *loop;
    uv_timer_t timer;
    redis_address server;
    char *script_hash;
    char incarnation[33]; /* Empty until the first connection learns it. */
    bool lost;
    uint64_t next_complaint_ms; /* An error comes again with each attempt of each link. */
    GPtrArray *links;
} redis_log;

typedef struct redis_connection {
    redis_log *log; /* Set these three, and leave the rest zero. */
    void *owner;
    void (*on_ready)(void *owner);

    redisAsyncContext *context;
    bool ready;
    long long client_id;
    uint32_t awaited;        /* Replies. */
    uint32_t silent_turns;   /* Of the timer, since the last. */
    size_t unparsed, unsent; /* Bytes in hiredis's buffers, a turn ago. */
} redis_connection;

enum { REDIS_TURN_MS = 100 };

/* Call at the start and then every turn: connects, and gives up on a server that has gone silent.
 */
void redis_connection_tend(redis_connection *connection);
void redis_connection_close(redis_connection *connection);

/* Each reply's callback gets the connection as its user data, and must begin with this. False if
   the reply is an error or will never come; the connection is then made anew. */
bool redis_connection_take(redis_connection *connection, const redisReply *reply);

typedef struct redis_command {
    GPtrArray *words;
    GArray *sizes;
    GStringChunk *numbers;
} redis_command;

redis_command redis_command_begin(const char *name);
/* Begins a request to redis.lua. */
redis_command redis_command_script(const redis_log *log, const char *request);
/* The bytes must last until it is sent. */
void redis_command_add(redis_command *command, const void *bytes, size_t size);
__attribute__((format(printf, 2, 3))) void redis_command_print(redis_command *command,
                                                               const char *format, ...);
/* `callback` may be NULL. */
void redis_command_send(redis_command *command, redis_connection *connection,
                        redisCallbackFn *callback);

/* An entry of a Redis stream is [id, [field, value]]. */
static inline const redisReply *redis_entry_bytes(const redisReply *entry)
{
    return entry->element[1]->element[1];
}
