/* A host is one thread with a libuv loop, which gives roles their clock, sockets and log. Each role
   has a thin host of its own inside it: director_host.h, node_host.h, mirror_host.h and
   keeper_host.h. */
#pragma once

#include "base/address.h"
#include "cluster/accounts/other_records.h"
#include "cluster/log/local_log.h"
#include "cluster/log/redis_log.h"
#include "model/game/game.h"
#include "platform/net/link_faults.h"
#include "platform/net/rate.h"
#include "platform/net/router.h"
#include "platform/net/udp.h"
#include "platform/thread/worker.h"
#include "server/data/keys.h"

#include <stdatomic.h>

/* How THRONG_LOG begins for the nodes of a world whose log is in memory. */
#define LOCAL_LOG_SCHEME "local:"

#define CANNOT_MIX                                                                                 \
    "the log holds a world of another version of Throng, and the two cannot mix; stop all its "    \
    "processes, and start this version's director with --from-save"

typedef struct throng_host throng_host;

typedef struct host_options {
    bool director, node, mirror, keeper;

    log_service *memory_log;          /* Shared with other hosts; or NULL. */
    char local_log[LOCAL_NAME_BYTES]; /* By which nodes reach that; or empty, and then: */
    redis_address redis;

    const loaded_game *game; /* The first. Only a director needs one. */
    const char *data_folder; /* For releases, a director's saves, and a node's crashes. */

    /* For a director or mirror. A host has no routes but those that `mount` gives it. */
    address http;
    tls_files tls;
    world_keys keys; /* A mirror needs only the cluster key, and a node the release key. */
    void (*mount)(void *context, throng_host *host, http_router *router);
    void *mount_context;

    /* For a mirror. */
    address udp;
    public_face advertised;
    link_faults simulated; /* Each way, between it and its players. */
    const char *region;    /* May be NULL. */

    uint32_t tag; /* For a node or mirror that steering ordered. */

    /* For a director. */
    world_releases releases; /* Of which `game` is the running one. */
    struct world_data *data; /* Opened by whoever runs it as a thread. */
    uint32_t zones;
    uint64_t seed;
    const char *settings;
    const char *store_url;       /* NULL for SQLite in the data folder. */
    other_records other_records; /* `mount` may set it. */
} host_options;

/* Binds its sockets. Returns NULL on failure. What the options point to must outlive it. */
throng_host *host_open(const host_options *options, throng_error *error);
/* Where this machine reaches its HTTP server. */
char *host_url(const throng_host *host);
void host_start(throng_host *host);
/* Stops it and frees it. Returns false with the error if it had failed. */
bool host_close(throng_host *host, throng_error *error);

/* The rest is for the host's own thread: its roles and its routes. ----------------------------- */

struct throng_host {
    /* Any thread may read these three. */
    host_options options;
    address http_address;
    atomic_bool has_failed; /* It has ended by itself, which only an error makes it do. */

    throng_error error;
    worker *thread;
    uv_loop_t *loop;
    http_router router;
    http_server *http;
    udp_socket *udp;
    rate_limit joins;
    struct director_host *director;
    struct release_host *releases;
    const loaded_game *game; /* The running release's, or NULL. Do not keep it past a callback. */

    /* These begin again if the world does. A node or mirror is NULL until it has its game. */
    log_service *log;
    struct layout_watch *layouts;
    struct node_host *node;
    struct mirror_host *mirror;
    struct keeper_host *keeper;
};

/* NULL until the world has one. */
const layout *host_layout(const throng_host *host);

/* Takes the game of the release that now runs. It may fail the host. */
void host_take_release(throng_host *host, loaded_game *game);

/* Both stop every role, so return at once afterwards. Set `error` before failing. */
void host_fail(throng_host *host);
void host_begin_again(throng_host *host);

/* A way to the log from this loop, for any thread. Close it before that loop ends. */
log_service *host_open_log(const host_options *options, uv_loop_t *loop);
void host_close_log(const host_options *options, log_service *log);
