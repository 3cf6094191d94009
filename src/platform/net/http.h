/* An HTTP and WebSocket server on a libuv loop. Use it only from that loop's thread. */
#pragma once

#include "base/address.h"
#include "platform/net/tls.h"

#include <glib.h>
#include <jansson.h>
#include <stdio.h>
#include <uv.h>

enum { HTTP_MAX_BODY = 64 << 10, HTTP_MAX_CONNECTIONS = 10000, WEBSOCKET_MAX_MESSAGE = 8 << 10 };

/* Valid during the callback. An absent header is "". */
typedef struct http_request {
    const char *method;
    const char *path; /* As it was sent, percent escapes and all. */
    char **query;     /* Decoded "name=value" strings; see http_query. */
    const char *host, *origin, *authorization;
    const char *body;
    size_t body_size;
    address local; /* Where it arrived. */
    address peer;
    struct http_connection *connection;
} http_request;

typedef struct http_response {
    unsigned status;
    const char *content_type; /* Must outlive the callback, as a literal does. */
    GBytes *body;             /* The server takes the reference. */
    bool cross_origin;        /* Pages from anywhere may read this response. */
    FILE *file;               /* From http_file. */
    char location[512];       /* For a redirect. */
} http_response;

/* The value of a query parameter, or NULL. */
const char *http_query(const http_request *request, const char *name);

/* What follows "Bearer " in its Authorization, or "". */
const char *http_bearer(const http_request *request);

/* For a server with no key. Any site that its user visits can send it requests, but that site's
   origin gives it away, and so does a host name that it has pointed at this machine. */
bool http_is_from_own_page(const http_request *request);

/* For a response that takes time: call http_defer within `respond`, and return HTTP_DEFERRED. Then
   call http_answer once, from any thread, even after the server has gone. */
typedef struct http_deferred http_deferred;
#define HTTP_DEFERRED ((http_response){0})
http_deferred *http_defer(const http_request *request);
void http_answer(http_deferred *deferred, http_response response);

/* `text` must outlive the server. */
http_response http_static(const char *content_type, const char *text);
/* Sends it a piece at a time, or the range that the request asks for. It has no body if `path` is
   no regular file that can be read. */
http_response http_file(const char *content_type, const char *path);
/* Takes the reference. */
http_response http_json(unsigned status, json_t *document);
/* By the ending of a file's name. */
const char *http_content_type(const char *file_name);
/* 400 for bad input, and otherwise 503. */
http_response http_failure(const throng_error *error);
/* {"error": "..."} */
__attribute__((format(printf, 2, 3))) http_response http_error(unsigned status, const char *format,
                                                               ...);

typedef struct http_server http_server;
typedef struct websocket websocket;

typedef struct http_handlers {
    http_response (*respond)(void *router, const http_request *request);
    void *router;

    /* The rest is for WebSockets. With no `opened`, there are none. */
    void *user;
    /* Returns what `received` and `closed` will get for this socket, or NULL to refuse it. */
    void *(*opened)(void *user, websocket *socket, const http_request *request);
    void (*received)(void *connection, const uint8_t *bytes, size_t size);
    /* The socket is gone after this. */
    void (*closed)(void *connection);
    /* A message has passed WEBSOCKET_MAX_MESSAGE, so the socket will close. May be NULL. */
    void (*oversized)(void *connection);
} http_handlers;

/* Port 0 picks a free one. `tls` is NULL, or names no files, for plain HTTP. Returns NULL on
   failure. After that or a close, the loop must run once more. Ignore SIGPIPE. */
http_server *http_server_open(uv_loop_t *loop, const address *local, const tls_files *tls,
                              const http_handlers *handlers, throng_error *error);
address http_server_address(const http_server *server);
/* Accepts NULL. */
void http_server_close(http_server *server);

/* Queues one binary message. The caller bounds the queue, by watching the backlog. */
void websocket_send(websocket *socket, const void *bytes, size_t size);
/* The same in two steps, so that several messages share one write. */
void websocket_queue(websocket *socket, const void *bytes, size_t size);
void websocket_flush(websocket *socket);
/* Bytes that the system has not yet taken, because the peer is slow. */
size_t websocket_backlog(const websocket *socket);
/* Closes once the backlog is sent, or after a second. No callback follows, nor may any call. */
void websocket_close(websocket *socket);
/* Closes the socket unless this is called again within `seconds`. */
void websocket_expire_in(websocket *socket, int seconds);
