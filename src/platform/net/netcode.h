/* Tokens and packets of the netcode 1.02 standard (Glenn Fiedler, Más Bandwidth). */
#pragma once

#include "base/address.h"
#include "base/bytes.h"

enum {
    NETCODE_KEY_BYTES = 32,
    NETCODE_MAC_BYTES = 16,
    NETCODE_TOKEN_BYTES = 2048,
    NETCODE_USER_BYTES = 256,
    NETCODE_CHALLENGE_BYTES = 8 + 300,
    NETCODE_REQUEST_BYTES = 1078,
    NETCODE_MAX_SERVERS = 32,
    NETCODE_MAX_PAYLOAD = 1200,
    NETCODE_MAX_PACKET = 1 + 8 + NETCODE_MAX_PAYLOAD + NETCODE_MAC_BYTES,
    NETCODE_REPEAT_MS = 100,
    NETCODE_DISCONNECT_COPIES = 5,
};

typedef enum netcode_type {
    NETCODE_REQUEST,
    NETCODE_DENIED,
    NETCODE_CHALLENGE,
    NETCODE_RESPONSE,
    NETCODE_KEEP_ALIVE,
    NETCODE_PAYLOAD,
    NETCODE_DISCONNECT,
} netcode_type;

/* What became of a packet. */
typedef enum netcode_verdict {
    NETCODE_ACCEPTED,
    NETCODE_MALFORMED,
    NETCODE_OVERSIZED,
    NETCODE_REPLAYED,
    NETCODE_UNAUTHENTICATED,
} netcode_verdict;

/* What a token tells both the client and the server. */
typedef struct netcode_grant {
    int32_t timeout_seconds;
    uint32_t server_count;
    address servers[NETCODE_MAX_SERVERS];
    uint8_t client_key[NETCODE_KEY_BYTES]; /* For what the client sends. */
    uint8_t server_key[NETCODE_KEY_BYTES];
} netcode_grant;

/* What only the server can read. */
typedef struct netcode_secret {
    uint64_t client_id;
    netcode_grant grant;
    uint8_t user_data[NETCODE_USER_BYTES];
    uint64_t expires;     /* Unix seconds. */
    uint64_t fingerprint; /* Tells one token from another. */
} netcode_secret;

/* What the client can read. */
typedef struct netcode_token {
    uint64_t protocol_id, created, expires;
    netcode_grant grant;
    uint8_t request[NETCODE_REQUEST_BYTES];
} netcode_token;

/* Draws the grant's keys, and appends NETCODE_TOKEN_BYTES. */
void netcode_token_write(netcode_secret *secret, uint64_t protocol_id, uint64_t created,
                         const uint8_t *private_key, buffer *out);
bool netcode_token_read(cursor in, netcode_token *token);

netcode_verdict netcode_request_open(cursor request, uint64_t protocol_id, uint64_t token_seconds,
                                     const uint8_t *private_key, netcode_secret *secret);

/* Remembers which of the latest 256 sequence numbers have been seen. */
typedef struct netcode_replays {
    uint64_t next;
    uint64_t seen[4];
} netcode_replays;

/* Writes at most NETCODE_MAX_PACKET bytes, and returns how many. */
size_t netcode_packet_seal(netcode_type type, uint64_t sequence, cursor data, uint64_t protocol_id,
                           const uint8_t *key, uint8_t *packet);

/* Decrypts in place, and points `data` into the packet. `key` is NULL for an unknown sender. */
netcode_verdict netcode_packet_open(uint8_t *packet, size_t size, uint64_t protocol_id,
                                    const uint8_t *key, netcode_replays *replays,
                                    netcode_type *type, cursor *data);

/* Sends one datagram. */
typedef void netcode_sender(void *user, const address *to, const uint8_t *bytes, size_t size);
