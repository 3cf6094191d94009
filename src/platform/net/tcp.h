/* Accepts TCP connections, with or without TLS, and buffers each one's bytes for a protocol. It
   bounds how many there are, and how long each may keep us waiting. */
#pragma once

#include "base/address.h"
#include "platform/net/tls.h"

#include <glib.h>
#include <uv.h>

typedef struct tcp_server tcp_server;
typedef struct tcp_link tcp_link;

/* Each gets the link's `state`. */
typedef struct tcp_protocol {
    /* Input has come or ended, or all that was flushed has gone to the system. */
    void (*advance)(void *state);
    /* Its time is up. False, or no function, closes it. */
    bool (*reprieve)(void *state);
    /* Comes at a later turn of the loop than whatever closed it, perhaps after the server's end. */
    void (*closed)(void *state);
} tcp_protocol;

struct tcp_link {
    uv_tcp_t socket;
    const tcp_protocol *protocol;
    void *state;
    GByteArray *input;  /* What has come, and has not been consumed. */
    GByteArray *output; /* What is to go at the next flush. */
    bool input_has_ended;
    uint32_t writes; /* Flushes that the system has yet to take. */

    /* For tcp.c. */
    tcp_server *server;
    struct ssl_st *tls;
    GList place;
    GQueue *queue;
    uint64_t due_us;
    bool is_finishing;
};

typedef struct tcp_options {
    /* Must give the link a protocol. */
    void (*accepted)(void *context, tcp_link *link);
    void *context;
    /* Past this many links that are not lasting, or near the limit of open files, the stalest such
       link is closed, so that slow clients cannot keep others out. */
    uint32_t most_brief;
} tcp_options;

/* Returns NULL on failure. After that or a close, the loop must run once more. */
tcp_server *tcp_server_open(uv_loop_t *loop, const address *local, const tls_files *tls,
                            const tcp_options *options, throng_error *error);
address tcp_server_address(const tcp_server *server);
void tcp_server_close(tcp_server *server);

/* All of these may be called until `closed`, and do nothing once the link is closing. */

void tcp_consume(tcp_link *link, size_t size);
void tcp_flush(tcp_link *link);
/* Costs less, but the protocol need not advance when it has gone. */
void tcp_flush_quietly(tcp_link *link);
/* Bytes that the system has not yet taken, because the peer is slow. */
size_t tcp_backlog(const tcp_link *link);
/* 0 is never. */
void tcp_expire_in(tcp_link *link, int seconds);
/* Makes it the freshest of the brief links, or one that is never closed to make room. */
void tcp_renew(tcp_link *link, bool is_lasting);
/* Flushes, and closes when the peer has, or within two seconds. The protocol advances no more. */
void tcp_finish(tcp_link *link);
void tcp_abort(tcp_link *link);

void tcp_get_addresses(const tcp_link *link, address *local, address *peer);
