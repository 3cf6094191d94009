/* The routes under /v1/puzzles/ and the pages under /puzzles/, for any HTTP server to mount.
   docs/catalog.md describes them. Use it from that server's thread. */
#pragma once

#include "content/catalog/options.h"
#include "content/catalog/service/gate.h"
#include "platform/net/credential.h"
#include "platform/net/router.h"

typedef struct puzzle_service puzzle_service;

/* The strings must outlive the service. */
typedef struct puzzle_service_options {
    catalog_options catalog;
    uint8_t signing_key[CREDENTIAL_KEY_BYTES];
    double guests_per_second; /* Tokens for new players, to one address with no key. 0 is none. */
    uint32_t workers; /* The most processes that may generate puzzles at once. 0 makes none. */
    player_gate gate;
} puzzle_service_options;

/* Takes `library`. If that is NULL, nothing is opened or started before the first request. */
puzzle_service *puzzle_service_open(const puzzle_service_options *options, catalog *library);
/* Call once the server takes no more requests. Accepts NULL. */
void puzzle_service_close(puzzle_service *self);

void puzzle_service_mount(puzzle_service *self, http_router *router);
/* For a server that has nothing else: the pages at the root too, /healthz and /metrics. */
void puzzle_service_mount_alone(puzzle_service *self, http_router *router);

/* As play_export and play_erase do. They wait for the store, so call them from one other thread. */
json_t *puzzle_service_export(void *service, const char *player, throng_error *error);
bool puzzle_service_erase(void *service, const char *player, throng_error *error);
