/* The client's side of netcode 1.02. It does no I/O and reads no clock. */
#pragma once

#include "platform/net/netcode.h"

/* The standard's states, with its numbers. */
typedef enum netcode_state {
    NETCODE_TOKEN_EXPIRED = -6,
    NETCODE_TOKEN_INVALID,
    NETCODE_TIMED_OUT,
    NETCODE_RESPONSE_TIMED_OUT,
    NETCODE_REQUEST_TIMED_OUT,
    NETCODE_WAS_DENIED,
    NETCODE_DISCONNECTED,
    NETCODE_REQUESTING,
    NETCODE_RESPONDING,
    NETCODE_CONNECTED,
} netcode_state;

typedef struct netcode_client {
    netcode_sender *send; /* Set these two, and leave the rest zero. */
    void *user;
    netcode_state state;
    uint32_t server; /* Its index in the token. */
    uint64_t sequence;
    uint64_t started_ms, heard_ms, next_send_ms;
    netcode_replays replays;
    uint8_t challenge[NETCODE_CHALLENGE_BYTES];
    netcode_token token;
} netcode_client;

void netcode_client_connect(netcode_client *client, cursor token, uint64_t now_ms);
/* Returns the payload that the packet held, or an empty cursor. */
cursor netcode_client_receive(netcode_client *client, const address *from, uint8_t *packet,
                              size_t size, uint64_t now_ms);
void netcode_client_send(netcode_client *client, cursor payload, uint64_t now_ms);
/* Repeats the handshake, keeps the connection alive, and notices silence. */
void netcode_client_update(netcode_client *client, uint64_t now_ms);
void netcode_client_disconnect(netcode_client *client);
