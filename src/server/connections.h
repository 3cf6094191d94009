/* Carries payloads between a mirror and its players, over netcode or a WebSocket. */
#pragma once

#include "server/mirror_host.h"

extern const mirror_transport connections_transport;

void connections_start(mirror_host *mirror, const layout *plan);
/* Call before the loop waits. */
void connections_flush(mirror_host *mirror);
void connections_upkeep(mirror_host *mirror);
void connections_stop(mirror_host *mirror);

/* For a host's sockets, which outlast its mirror. Both take the throng_host. */
udp_receiver connections_receive_datagram;
http_handlers connections_websocket_handlers(throng_host *host);
