/* What http_server.c shares with websocket.c and http_roster.c. */
#pragma once

#include "net/http.h"

#include <libwebsockets.h>

struct websocket {
    struct lws *wire;
    void *owner;          /* What `opened` returned. */
    GQueue backlog;       /* Of GByteArray, each with LWS_PRE bytes of room before the message. */
    GByteArray *incoming; /* The part of a message that has arrived. */
    bool closing;
};

/* The roster is the connections that speak HTTP, stalest first. Admitting one may close another, or
   itself if WebSockets have taken all the room. */
void roster_admit(GQueue *roster, struct lws *wire, uint32_t websockets);
void roster_renew(GQueue *roster, struct lws *wire);
void roster_remove(GQueue *roster, struct lws *wire);

/* These return what libwebsockets expects of a callback: nonzero closes the connection. */
int websocket_on_data(websocket *socket, const http_handlers *handlers, const void *bytes,
                      size_t size);
int websocket_on_writable(websocket *socket);
void websocket_on_closed(websocket *socket, const http_handlers *handlers);
