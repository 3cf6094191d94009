/* One connection to one Redis server, which signs in, matches replies to commands, and gives up on
   a server that has gone silent. */
#pragma once

#include "cluster/log/redis_address.h"
#include "platform/net/tcp_client.h"

#include <glib.h>
#include <hiredis/hiredis.h>

enum { REDIS_TURN_MS = 50 };

/* The reply is NULL if the connection was lost first. */
typedef void redis_callback(void *user, const redisReply *reply);

typedef struct redis_connection redis_connection;

/* What a process' connections have in common. */
typedef struct redis_dialer {
    uv_loop_t *loop;
    redis_address address;
    struct ssl_ctx_st *tls;
    void *user;
    void (*on_ready)(void *user, redis_connection *connection);
    void (*on_trouble)(void *user, const redis_member *member, const char *cause);
} redis_dialer;

struct redis_connection {
    const redis_dialer *dialer; /* Set these, and leave the rest zero. */
    const redis_member *member;
    /* For one that subscribes: takes every reply, once it is ready. */
    void (*on_notice)(void *user, redis_connection *connection, const redisReply *reply);
    void *listener;

    tcp_client *socket;
    redisReader *reader;
    GQueue awaited;
    bool is_ready; /* Nothing may be sent until then. */
    bool is_cluster;
    bool is_spoiled; /* It is closed as soon as that is safe. */
    uint32_t era;    /* Counts the times that it became ready. */
    uint32_t silent_turns;
    size_t backlog; /* A turn ago. */
};

void redis_connection_open(redis_connection *connection);
/* Not from one of its own callbacks. */
void redis_connection_close(redis_connection *connection);
/* Call every turn. */
void redis_connection_tend(redis_connection *connection);

/* Begins a command of so many words, which the caller then puts in the buffer. */
buffer *redis_begin(redis_connection *connection, uint32_t words, redis_callback *callback,
                    void *user);
/* Sends the words before NULL. With no callback, the reply is dropped. */
void redis_send(redis_connection *connection, const char *const *words, redis_callback *callback,
                void *user);

void redis_put_bytes(buffer *out, const void *bytes, size_t size);
void redis_put_text(buffer *out, const char *text);
/* With zeroes before it, up to `width`. */
void redis_put_number(buffer *out, uint64_t number, int width);

static inline bool redis_is_error(const redisReply *reply, const char *kind)
{
    return reply && reply->type == REDIS_REPLY_ERROR && g_str_has_prefix(reply->str, kind);
}

static inline bool redis_is_answer(const redisReply *reply)
{
    return reply && reply->type != REDIS_REPLY_ERROR;
}
