#include "platform/net/netcode_server.h"

#include "base/id_map.h"

#include <sodium.h>
#include <stdlib.h>

enum { CHALLENGE_TOKEN_BYTES = NETCODE_CHALLENGE_BYTES - 8 };

struct netcode_peer {
    address remote, dialled;
    bool connected, confirmed;
    uint32_t index; /* In `peers`. */
    uint32_t slot;  /* The standard's client index. */
    void *connection;
    uint64_t sequence;
    uint64_t heard_ms, sent_ms;
    uint8_t client_key[NETCODE_KEY_BYTES], server_key[NETCODE_KEY_BYTES];
    netcode_replays replays;
    uint64_t client_id, fingerprint;
    int32_t timeout_seconds;
};

typedef struct token_use {
    uint64_t fingerprint, expires;
    address from;
    bool spent;
} token_use;

struct netcode_server {
    netcode_server_options options;
    netcode_time now;
    ARRAY(netcode_peer *) peers;
    ARRAY(token_use *) uses; /* Oldest first. */
    ARRAY(uint32_t) free_slots;
    id_map by_address, by_client_id, by_fingerprint;
    uint64_t handshake_sequence, challenge_sequence;
    uint8_t challenge_key[NETCODE_KEY_BYTES];
    uint8_t hash_key[crypto_shorthash_KEYBYTES];
};

netcode_server *netcode_server_create(const netcode_server_options *options)
{
    netcode_server *server = memory_new(1, sizeof *server);
    server->options = *options;
    /* Handshake packets share a client's key with its later ones, so they must not share nonces. */
    server->handshake_sequence = UINT64_C(1) << 63;
    randombytes_buf(server->challenge_key, sizeof server->challenge_key);
    randombytes_buf(server->hash_key, sizeof server->hash_key);
    return server;
}

void netcode_server_destroy(netcode_server *server)
{
    if (!server)
        return;
    for (uint32_t index = 0; index < server->peers.count; index++)
        free(server->peers.items[index]);
    for (uint32_t index = 0; index < server->uses.count; index++)
        free(server->uses.items[index]);
    free(server->peers.items);
    free(server->uses.items);
    free(server->free_slots.items);
    free(server->by_address.entries);
    free(server->by_client_id.entries);
    free(server->by_fingerprint.entries);
    free(server);
}

static uint64_t address_key(const netcode_server *server, const address *remote)
{
    uint64_t key;
    crypto_shorthash((uint8_t *)&key, (const uint8_t *)remote, sizeof *remote, server->hash_key);
    return key | 1;
}

static void remove_peer(netcode_server *server, netcode_peer *peer)
{
    if (peer->connected) {
        id_map_remove(&server->by_client_id, peer->client_id);
        *ARRAY_PUSH(server->free_slots) = peer->slot;
    }
    id_map_remove(&server->by_address, address_key(server, &peer->remote));
    netcode_peer *last = server->peers.items[--server->peers.count];
    server->peers.items[last->index = peer->index] = last;
    free(peer);
}

static void send_sealed(netcode_server *server, const address *to, const uint8_t *key,
                        uint64_t sequence, netcode_type type, cursor data)
{
    uint8_t packet[NETCODE_MAX_PACKET];
    size_t size =
        netcode_packet_seal(type, sequence, data, server->options.protocol_id, key, packet);
    server->options.send(server->options.user, to, packet, size);
}

static void send_to_peer(netcode_server *server, netcode_peer *peer, netcode_type type, cursor data)
{
    send_sealed(server, &peer->remote, peer->server_key, peer->sequence++, type, data);
    peer->sent_ms = server->now.monotonic_ms;
}

static void send_keep_alive(netcode_server *server, netcode_peer *peer)
{
    const uint32_t slots[] = {peer->slot, server->options.max_clients};
    send_to_peer(server, peer, NETCODE_KEEP_ALIVE, cursor_over(slots, sizeof slots));
}

void netcode_server_send(netcode_server *server, netcode_peer *peer, cursor payload)
{
    if (!peer->confirmed)
        send_keep_alive(server, peer);
    send_to_peer(server, peer, NETCODE_PAYLOAD, payload);
}

void netcode_server_disconnect(netcode_server *server, netcode_peer *peer)
{
    for (int copy = 0; copy < NETCODE_DISCONNECT_COPIES; copy++)
        send_to_peer(server, peer, NETCODE_DISCONNECT, cursor_over("", 0));
    remove_peer(server, peer);
}

address netcode_peer_dialled(const netcode_peer *peer)
{
    return peer->dialled;
}

static void drop_peer(netcode_server *server, netcode_peer *peer)
{
    if (peer->connected)
        server->options.disconnected(peer->connection);
    remove_peer(server, peer);
}

static void forget_expired_tokens(netcode_server *server)
{
    uint32_t kept = 0;
    for (uint32_t index = 0; index < server->uses.count; index++) {
        token_use *use = server->uses.items[index];
        if (use->expires > server->now.token_seconds) {
            server->uses.items[kept++] = use;
        } else {
            id_map_remove(&server->by_fingerprint, use->fingerprint);
            free(use);
        }
    }
    server->uses.count = kept;
}

void netcode_server_update(netcode_server *server, netcode_time now)
{
    bool new_second = now.token_seconds != server->now.token_seconds;
    server->now = now;
    if (new_second)
        forget_expired_tokens(server);
    for (uint32_t index = server->peers.count; index-- > 0;) {
        netcode_peer *peer = server->peers.items[index];
        if (peer->timeout_seconds > 0 &&
            now.monotonic_ms - peer->heard_ms > (uint64_t)peer->timeout_seconds * 1000)
            drop_peer(server, peer);
        /* Times are only as fine as these updates, so allow one more before calling it silence. */
        else if (peer->connected && now.monotonic_ms - peer->sent_ms > NETCODE_REPEAT_MS * 3 / 2)
            send_keep_alive(server, peer);
    }
}

/* NULL if the token does not name this server. */
static const address *find_own_address(const netcode_server *server, const netcode_grant *grant)
{
    const address *local = &server->options.local;
    for (uint32_t index = 0; index < grant->server_count; index++) {
        const address *named = &grant->servers[index];
        if (address_is_wildcard(local) ? named->port == local->port : address_equal(named, local))
            return named;
    }
    return NULL;
}

static netcode_verdict open_request(netcode_server *server, cursor request, const address *from,
                                    netcode_secret *secret)
{
    netcode_verdict verdict =
        netcode_request_open(request, server->options.protocol_id, server->now.token_seconds,
                             server->options.private_key, secret);
    if (verdict != NETCODE_ACCEPTED)
        return verdict;
    if (!secret->client_id || !find_own_address(server, &secret->grant))
        return NETCODE_UNAUTHENTICATED;
    token_use *use = id_map_get(&server->by_fingerprint, secret->fingerprint);
    if (!use) {
        use = *ARRAY_PUSH(server->uses) = memory_new(1, sizeof *use);
        *use = (token_use){secret->fingerprint, secret->expires, *from};
        id_map_put(&server->by_fingerprint, use->fingerprint, use);
    }
    bool fresh = !use->spent && address_equal(&use->from, from) &&
                 !id_map_get(&server->by_client_id, secret->client_id);
    return fresh ? NETCODE_ACCEPTED : NETCODE_REPLAYED;
}

static void spend_token(netcode_server *server, uint64_t fingerprint)
{
    token_use *use = id_map_get(&server->by_fingerprint, fingerprint);
    if (use)
        use->spent = true;
}

netcode_verdict netcode_server_redeem(netcode_server *server, cursor token, netcode_secret *secret)
{
    netcode_token read;
    if (!netcode_token_read(token, &read))
        return NETCODE_MALFORMED;
    cursor request = cursor_over(read.request, sizeof read.request);
    netcode_verdict verdict = open_request(server, request, &(address){0}, secret);
    if (verdict == NETCODE_ACCEPTED)
        spend_token(server, secret->fingerprint);
    return verdict;
}

static bool deny_if_full(netcode_server *server, const address *remote, const uint8_t *key)
{
    bool full = server->by_client_id.count >= server->options.max_clients;
    if (full)
        send_sealed(server, remote, key, server->handshake_sequence++, NETCODE_DENIED,
                    cursor_over("", 0));
    return full;
}

static void send_challenge(netcode_server *server, const netcode_peer *peer,
                           const uint8_t *user_data)
{
    uint8_t challenge[NETCODE_CHALLENGE_BYTES] = {0};
    uint8_t nonce[12] = {0};
    uint8_t *token = challenge + 8;
    memcpy(challenge, &server->challenge_sequence, 8);
    memcpy(nonce + 4, challenge, 8);
    server->challenge_sequence++;
    memcpy(token, &peer->client_id, 8);
    memcpy(token + 8, user_data, NETCODE_USER_BYTES);
    crypto_aead_chacha20poly1305_ietf_encrypt(token, NULL, token,
                                              CHALLENGE_TOKEN_BYTES - NETCODE_MAC_BYTES, NULL, 0,
                                              NULL, nonce, server->challenge_key);
    send_sealed(server, &peer->remote, peer->server_key, server->handshake_sequence++,
                NETCODE_CHALLENGE, cursor_over(challenge, sizeof challenge));
}

static netcode_verdict receive_request(netcode_server *server, netcode_peer *peer,
                                       const address *from, cursor request)
{
    if (peer && peer->connected)
        return request.left == NETCODE_REQUEST_BYTES ? NETCODE_REPLAYED : NETCODE_MALFORMED;
    netcode_secret secret;
    netcode_verdict verdict = open_request(server, request, from, &secret);
    if (verdict != NETCODE_ACCEPTED || deny_if_full(server, from, secret.grant.server_key))
        return verdict;
    if (peer)
        remove_peer(server, peer);
    peer = memory_new(1, sizeof *peer);
    *peer = (netcode_peer){.remote = *from,
                           .dialled = *find_own_address(server, &secret.grant),
                           .index = server->peers.count,
                           .heard_ms = server->now.monotonic_ms,
                           .client_id = secret.client_id,
                           .fingerprint = secret.fingerprint,
                           .timeout_seconds = secret.grant.timeout_seconds};
    memcpy(peer->client_key, secret.grant.client_key, NETCODE_KEY_BYTES);
    memcpy(peer->server_key, secret.grant.server_key, NETCODE_KEY_BYTES);
    *ARRAY_PUSH(server->peers) = peer;
    id_map_put(&server->by_address, address_key(server, from), peer);
    send_challenge(server, peer, secret.user_data);
    return NETCODE_ACCEPTED;
}

static netcode_verdict receive_response(netcode_server *server, netcode_peer *peer, cursor data)
{
    uint8_t nonce[12] = {0};
    take_bytes(&data, nonce + 4, 8);
    uint8_t token[CHALLENGE_TOKEN_BYTES];
    if (crypto_aead_chacha20poly1305_ietf_decrypt(token, NULL, NULL, data.at, data.left, NULL, 0,
                                                  nonce, server->challenge_key) ||
        memcmp(token, &peer->client_id, 8) != 0)
        return NETCODE_UNAUTHENTICATED;
    /* A client repeats its response until the keep-alive reaches it. */
    if (id_map_get(&server->by_client_id, peer->client_id) ||
        deny_if_full(server, &peer->remote, peer->server_key))
        return NETCODE_ACCEPTED;
    peer->slot = server->free_slots.count ? server->free_slots.items[--server->free_slots.count]
                                          : server->by_client_id.count;
    peer->connected = true;
    peer->heard_ms = server->now.monotonic_ms;
    id_map_put(&server->by_client_id, peer->client_id, peer);
    spend_token(server, peer->fingerprint);
    send_keep_alive(server, peer);
    peer->connection =
        server->options.connected(server->options.user, peer, peer->client_id, token + 8);
    return NETCODE_ACCEPTED;
}

netcode_verdict netcode_server_receive(netcode_server *server, const address *from, uint8_t *packet,
                                       size_t size)
{
    if (size > NETCODE_MAX_PACKET)
        return NETCODE_OVERSIZED;
    netcode_peer *peer = id_map_get(&server->by_address, address_key(server, from));
    if (size && packet[0] == NETCODE_REQUEST)
        return receive_request(server, peer, from, cursor_over(packet, size));

    netcode_type type;
    cursor data;
    netcode_verdict verdict = netcode_packet_open(packet, size, server->options.protocol_id,
                                                  peer ? peer->client_key : NULL,
                                                  peer ? &peer->replays : NULL, &type, &data);
    /* A client says goodbye several times, and the first took its key away. */
    if (!peer && verdict == NETCODE_UNAUTHENTICATED && type == NETCODE_DISCONNECT)
        return NETCODE_ACCEPTED;
    if (!peer || verdict != NETCODE_ACCEPTED)
        return verdict;
    if (type == NETCODE_RESPONSE)
        return receive_response(server, peer, data);
    if (!peer->connected || type < NETCODE_KEEP_ALIVE)
        return NETCODE_MALFORMED;
    peer->heard_ms = server->now.monotonic_ms;
    peer->confirmed = true;
    if (type == NETCODE_PAYLOAD)
        server->options.received(peer->connection, data.at, data.left);
    else if (type == NETCODE_DISCONNECT)
        drop_peer(server, peer);
    return NETCODE_ACCEPTED;
}
