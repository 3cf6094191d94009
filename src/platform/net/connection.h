/* What the files of the HTTP server share. */
#pragma once

#include "platform/net/http.h"
#include "platform/thread/job_queue.h"

#include <libwebsockets.h>
#include <pthread.h>

enum { SLOW_PEER_SECONDS = 15, HEADER_BYTES = 16 << 10 };

struct websocket {
    struct lws *wire;
    void *owner;          /* What `opened` returned. */
    GQueue backlog;       /* Of GByteArray, each with LWS_PRE bytes of room before the message. */
    GByteArray *incoming; /* The part of a message that has arrived. */
    bool closing;
};

/* What libwebsockets keeps for each connection. */
typedef struct connection {
    const char *method;
    char *path;
    GString *body;
    bool body_has_ended;
    http_response response;
    http_deferred *deferred; /* The response that it waits for. */
    bool owes_headers;
    size_t sent, total;
    bool body_unread; /* So the connection cannot be used again. */
    websocket socket;
} connection;

/* A server's connections. */
typedef struct roster {
    GQueue plain; /* Stalest first. */
    GQueue websockets;
    struct lws *last_fed;
    uv_timer_t timer;
    bool (*reprieve)(struct lws *wire); /* Asked of one that is overdue. False drops it. */
} roster;

struct http_server {
    uv_tcp_t listener;
    struct lws_context *context;
    http_handlers handlers;
    roster connections;
    job_queue *answers; /* Of http_deferred. */
};

/* libwebsockets' callback. */
int exchange_on_event(struct lws *wire, enum lws_callback_reasons reason, void *user, void *in,
                      size_t size);
/* Takes an http_deferred that has its answer, on the server's thread. */
void exchange_deliver(void *unused, void **answered, uint32_t count);
/* Answers 408 if a body is still awaited, and returns whether it did. */
bool exchange_answer_overdue(struct lws *wire);

void roster_open(roster *all, uv_loop_t *loop, bool (*reprieve)(struct lws *wire));
void roster_close(roster *all);
/* If that is one too many, it drops the stalest that is no WebSocket, so that slow clients cannot
   keep others out. That may be this one. */
void roster_admit(roster *all, struct lws *wire, int seconds);
/* It has begun a request, so it is the freshest. */
void roster_renew(roster *all, struct lws *wire);
/* A piece of its body has come. */
void roster_note_piece(roster *all, struct lws *wire);
void roster_upgrade(roster *all, struct lws *wire);
/* 0 is never. */
void roster_expire_in(struct lws *wire, int seconds);
void roster_remove(roster *all, struct lws *wire);

/* These return what libwebsockets expects of a callback: nonzero closes the connection. */
int websocket_on_data(websocket *socket, const http_handlers *handlers, const void *bytes,
                      size_t size);
int websocket_on_writable(websocket *socket);
void websocket_on_closed(websocket *socket, const http_handlers *handlers);
