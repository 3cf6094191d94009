/* One TCP connection that we make, with or without TLS. Nothing here waits, not even for a name. */
#pragma once

#include "base/bytes.h"
#include "platform/net/tls.h"

#include <uv.h>

typedef struct tcp_client tcp_client;

typedef struct tcp_client_options {
    const char *host; /* The texts must outlast it. */
    int port;
    struct ssl_ctx_st *tls; /* Or NULL. */
    const char *alias;      /* The certificate must name this or `host`. */
    /* Only the loop calls these. `received` may close the client, and `failed` must. */
    void (*received)(void *user, cursor bytes);
    void (*failed)(void *user, const char *cause);
    void *user;
} tcp_client_options;

tcp_client *tcp_client_open(uv_loop_t *loop, const tcp_client_options *options);
/* Sends what the system will take at once. The loop must run once more. Accepts NULL. */
void tcp_client_close(tcp_client *client);

/* All that is put here goes in one write, before the loop next sleeps or once it is connected. */
buffer *tcp_client_output(tcp_client *client);
/* Bytes that the system has not yet taken. */
size_t tcp_client_backlog(const tcp_client *client);
