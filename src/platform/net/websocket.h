/* For the HTTP server. http.h has what a WebSocket's owner may do with it. */
#pragma once

#include "platform/net/http.h"
#include "platform/net/tcp.h"

/* Answers the handshake, and takes the link over. `key` is its Sec-WebSocket-Key. */
void websocket_accept(tcp_link *link, const http_handlers *handlers, const http_request *request,
                      const char *key);
