/* A UDP socket on a libuv loop, which reads in batches and drops what it cannot send. */
#pragma once

#include "base/address.h"

#include <uv.h>

enum { UDP_MAX_DATAGRAM = 1500 };

typedef struct udp_socket udp_socket;

/* A longer datagram arrives cut to UDP_MAX_DATAGRAM. The bytes are the receiver's to overwrite. */
typedef void udp_receiver(void *user, const address *from, uint8_t *bytes, size_t size);

/* Port 0 picks a free one. Returns NULL on failure. */
udp_socket *udp_open(uv_loop_t *loop, const address *local, udp_receiver *receive, void *user,
                     throng_error *error);

/* The loop must run once more to finish closing it. */
void udp_close(udp_socket *udp);
address udp_address(const udp_socket *udp);

/* False if the system dropped it at once. */
bool udp_send(udp_socket *udp, const address *to, const void *bytes, size_t size);

/* Sends in batches, so that the system's work does not keep pushing the caller's out of the cache.
   Datagrams in a row to one address cost least if all but the last are of one size.
   At most UDP_MAX_DATAGRAM bytes. Flushing returns how many were dropped since the last flush. */
void udp_queue(udp_socket *udp, const address *to, const void *bytes, size_t size);
unsigned udp_flush(udp_socket *udp);

/* Delivers what has arrived. The loop does this too; call it during long work, so that the
   system's buffer does not overflow meanwhile. Not from inside the receiver. */
void udp_drain(udp_socket *udp);
