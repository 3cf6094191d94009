/* A host is one libuv loop that gives a director, a node or a mirror its clock, sockets and log. */
#pragma once

#include "base/address.h"
#include "cluster/log/redis_log.h"
#include "model/game/game.h"
#include "platform/net/link_faults.h"
#include "platform/net/tls.h"
#include "server/keys.h"

typedef struct host_options {
    bool director, node, mirror;

    log_service *memory_log; /* Shared with other hosts; or NULL, and then: */
    redis_address redis;

    /* A node or mirror with no game loads the one that the layout names, or the one in `folder`. */
    const loaded_game *game;
    const char *folder;
    const char *data_folder; /* For a director's saves, and a node's crashes. */

    address http;          /* For a director or mirror. */
    address udp;           /* For a mirror. */
    link_faults simulated; /* Each way, between a mirror and its players. */

    tls_files tls;
    public_face advertised; /* Of a mirror. */

    uint32_t tag;       /* For a node or mirror that steering ordered. */
    const char *region; /* For a mirror; may be NULL. */

    /* For a director. */
    bool is_unsteered; /* Whatever world.yaml says. */
    world_keys keys;
    uint32_t zones;
    uint64_t seed;
    const char *settings;
    const char *store_url; /* NULL for SQLite in the data folder. */
} host_options;

typedef struct throng_host throng_host;

/* Binds its sockets. Returns NULL on failure. What the options point to must outlive it. */
throng_host *host_open(const host_options *options, throng_error *error);
address host_http_address(const throng_host *host);
/* Where this machine reaches its HTTP server. */
char *host_url(const throng_host *host);

/* Runs it on a thread of its own. */
void host_start(throng_host *host);
/* True if it has ended by itself, which only an error makes it do. */
bool host_has_failed(throng_host *host);
/* Stops it and frees it. Returns false with the error if it had failed. */
bool host_close(throng_host *host, throng_error *error);

/* What throng_log calls. */
void host_log_game_line(uint32_t shard, uint64_t tick, const char *line);
