/* What the files of the host share. */
#pragma once

#include "cluster/director/director.h"
#include "cluster/mirror/mirror.h"
#include "cluster/shard/node.h"
#include "content/catalog/service.h"
#include "platform/net/http.h"
#include "platform/net/netcode_server.h"
#include "platform/net/rate.h"
#include "platform/net/udp.h"
#include "server/bad_link.h"
#include "server/cockpit.h"
#include "server/keeper_thread.h"

#include <pthread.h>

struct throng_host {
    host_options options;
    uv_loop_t loop;
    pthread_t thread;
    bool started;
    atomic_bool failed;
    throng_error error;
    uv_async_t stop, news;
    uv_timer_t director_timer, node_timer, mirror_timer, upkeep_timer, flush_timer;
    uv_prepare_t before_waiting;

    http_server *http;
    udp_socket *udp;
    address http_address, udp_address;
    uint64_t last_session;
    uint64_t usage_us; /* When it last measured that. */
    cockpit deck;      /* A director's. */
    rate_limit joins;
    store *kept;             /* A director's. The keeper's thread has it while that runs. */
    puzzle_service *puzzles; /* A director's. */

    /* These begin again if the log loses the world. */
    log_service *log;
    log_link *layout_link; /* Only until the first layout comes. */
    uint32_t waited_ms;    /* For that layout. */
    loaded_game *own_game;
    const loaded_game *game;
    throng_director *director;
    director_state announced;
    keeper_thread *keeper_thread; /* While the director is in charge. */
    struct position_watch *positions;
    throng_node *node;
    throng_mirror *mirror;
    netcode_server *netcode;
    bad_link *bad_link;
    GHashTable *connections;

    breadcrumb trail;
    struct watchdog *watchdog;
};

/* connections.c: players, over UDP and WebSocket. */
void connections_start(throng_host *host, const layout *plan, process_status identity,
                       log_link *link);
void connections_stop(throng_host *host);
void connections_upkeep(throng_host *host);
udp_receiver connections_receive_datagram;
http_handlers connections_websocket_handlers(throng_host *host);

/* routes.c */
http_response routes_respond(void *user, const http_request *request);
/* NULL until the world has one. */
const layout *routes_layout(const throng_host *host);
bool routes_is_admin(const throng_host *host, const http_request *request);

/* join.c */
http_response join_respond(throng_host *host, const http_request *request);
/* Whether it is fit to be a name or an account. */
bool join_is_plain_text(const char *text, size_t most_bytes);
/* Counts a join against the address that it came from. */
void join_token_key(const layout *plan, uint8_t *key);
/* Where the player reaches a path of a mirror. `plain_scheme` is "http" or "ws", and gains an s for
 * TLS. */
char *join_mirror_url(const throng_host *host, const layout_mirror *to, const char *asked_host,
                      const char *plain_scheme, const char *path);
/* Appends a token for a new session, and returns the WebSocket URL. `asked_host` is the Host that
   the player came by, which stands in for a mirror's wildcard address. */
char *join_write_token(throng_host *host, join_ticket ticket, const layout_mirror *to,
                       const char *asked_host, buffer *out);

/* seating.c */
typedef struct seat {
    const layout_mirror *mirror;
    join_contract terms;
    json_t *contract; /* NULL if the join had no requirements. */
} seat;

/* False with the answer to give instead. */
bool seating_find(throng_host *host, const http_request *request, const json_t *body, seat *found,
                  http_response *refusal);
http_response seating_list_regions(const throng_host *host, const http_request *request);

/* admin.c */
http_response admin_respond(throng_host *host, const http_request *request, const char *action);

/* backend.c. The first returns false if the action is none of its routes. */
bool backend_respond(throng_host *host, const http_request *request, const char *action,
                     http_response *response);
json_t *backend_describe_saving(const keeper_status *status);

/* positions.c. Call the update once for each of the director's. */
http_response positions_respond(throng_host *host, const http_request *request);
void positions_update(throng_host *host);
void positions_stop(throng_host *host);

/* metrics.c */
http_response metrics_respond(throng_host *host);

/* backtrace.c */
void backtrace_print(void *const *frames, int count);

/* watchdog.c. Call both on the node's thread. */
struct watchdog *watchdog_start(breadcrumb *trail, const host_options *options);
void watchdog_stop(struct watchdog *dog);
