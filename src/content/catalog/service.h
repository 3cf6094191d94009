/* The routes under /v1/puzzles/ and the pages under /puzzles/, for any HTTP server to mount.
   docs/catalog.md describes them. Use it from that server's thread. */
#pragma once

#include "content/catalog/options.h"
#include "content/catalog/token.h"
#include "platform/net/http.h"

typedef struct puzzle_service puzzle_service;

/* The strings must outlive the service. */
typedef struct puzzle_service_options {
    catalog_options catalog;
    const char *admin_key;
    uint8_t signing_key[PUZZLE_TOKEN_KEY_BYTES];
    double guests_per_second; /* Tokens for new players, to one address with no key. 0 is none. */
    uint32_t workers; /* The most processes that may generate puzzles at once. 0 makes none. */
} puzzle_service_options;

/* Takes `books`. If that is NULL, nothing is opened or started before the first request. */
puzzle_service *puzzle_service_open(const puzzle_service_options *options, catalog *books);
/* Call between http_server_close and http_server_free. */
void puzzle_service_close(puzzle_service *self);

bool puzzle_service_takes(const char *path);
/* Also answers /healthz and /metrics, for a server that has no others. */
http_response puzzle_service_respond(puzzle_service *self, const http_request *request);
