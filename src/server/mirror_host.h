/* Runs a mirror on a host's loop. connections.h has its players' side. */
#pragma once

#include "cluster/mirror/mirror.h"
#include "platform/net/netcode_server.h"
#include "server/bad_link.h"
#include "server/host.h"

typedef struct mirror_host {
    throng_host *host;
    throng_mirror *role;
    uv_timer_t *beat_timer, *upkeep_timer;
    uv_async_t *news;
    uv_prepare_t *before_waiting;
    uint64_t measured_us;

    netcode_server *netcode;
    bad_link *bad_link;
    GHashTable *connections;
    websocket *unflushed; /* A snapshot goes in one write, however many messages it has. */
} mirror_host;

mirror_host *mirror_host_start(throng_host *host, const layout *plan);
void mirror_host_stop(mirror_host *self);
