/* The server's side of netcode 1.02, for any number of clients. It does no I/O and reads no clock.
   It is stricter than the standard in one way: a token makes one connection, even from one address,
   since a second would use the same keys and nonces. */
#pragma once

#include "platform/net/netcode.h"

typedef struct netcode_server netcode_server;
typedef struct netcode_peer netcode_peer;

typedef struct netcode_server_options {
    uint64_t protocol_id;
    uint8_t private_key[NETCODE_KEY_BYTES];
    address local; /* Tokens must name it; if it is a wildcard, only its port. */
    uint32_t max_clients;
    void *user;
    netcode_sender *send;
    /* Returns what the next two will get for this peer. */
    void *(*connected)(void *user, netcode_peer *peer, uint64_t client_id,
                       const uint8_t *user_data);
    void (*received)(void *connection, const uint8_t *payload, size_t size);
    /* The client left or fell silent. The peer is gone after this. */
    void (*disconnected)(void *connection);
} netcode_server_options;

typedef struct netcode_time {
    uint64_t monotonic_ms;
    uint64_t token_seconds; /* By the clock that the issuer of tokens goes by. */
} netcode_time;

netcode_server *netcode_server_create(const netcode_server_options *options);
/* Sends nothing and calls nothing. */
void netcode_server_destroy(netcode_server *server);

/* Call about ten times a second, and before the first packet. */
void netcode_server_update(netcode_server *server, netcode_time now);
netcode_verdict netcode_server_receive(netcode_server *server, const address *from, uint8_t *packet,
                                       size_t size);
void netcode_server_send(netcode_server *server, netcode_peer *peer, cursor payload);
/* Does not call `disconnected`. The peer is gone after this. */
void netcode_server_disconnect(netcode_server *server, netcode_peer *peer);

/* This server's address, as the peer's token gave it. */
address netcode_peer_dialled(const netcode_peer *peer);

/* Spends a whole token that came over another transport. */
netcode_verdict netcode_server_redeem(netcode_server *server, cursor token, netcode_secret *secret);
