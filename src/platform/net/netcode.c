#include "platform/net/netcode.h"

#include <sodium.h>
#include <stdlib.h>

static const char version[13] = "NETCODE 1.02";

enum { NONCE_BYTES = 24, SECRET_BYTES = 1024, REPLAY_WINDOW = 256, SMALLEST_PACKET = 18 };

/* IPv6 addresses go as eight little-endian numbers, so each pair of bytes is swapped. */
static void write_grant(const netcode_grant *grant, buffer *out)
{
    put_u32(out, (uint32_t)grant->timeout_seconds);
    put_u32(out, grant->server_count);
    for (uint32_t index = 0; index < grant->server_count; index++) {
        const address *server = &grant->servers[index];
        bool six = server->version == 6;
        put_u8(out, six ? 2 : 1);
        for (int byte = 0; byte < (six ? 16 : 4); byte++)
            put_u8(out, server->bytes[byte ^ six]);
        put_u16(out, server->port);
    }
    put_bytes(out, grant->client_key, NETCODE_KEY_BYTES);
    put_bytes(out, grant->server_key, NETCODE_KEY_BYTES);
}

static bool read_grant(cursor *in, netcode_grant *grant)
{
    grant->timeout_seconds = (int32_t)take_u32(in);
    grant->server_count = take_u32(in);
    if (grant->server_count < 1 || grant->server_count > NETCODE_MAX_SERVERS)
        return false;
    for (uint32_t index = 0; index < grant->server_count; index++) {
        uint8_t type = take_u8(in);
        if (type != 1 && type != 2)
            return false;
        bool six = type == 2;
        address *server = &grant->servers[index];
        *server = (address){.version = six ? 6 : 4};
        for (int byte = 0; byte < (six ? 16 : 4); byte++)
            server->bytes[byte ^ six] = take_u8(in);
        server->port = take_u16(in);
    }
    take_bytes(in, grant->client_key, NETCODE_KEY_BYTES);
    take_bytes(in, grant->server_key, NETCODE_KEY_BYTES);
    return !in->failed;
}

static void pad_to(buffer *out, size_t end)
{
    memset(buffer_room(out, end - out->count), 0, end - out->count);
    out->count = end;
}

/* What a seal covers besides its contents: the version, the protocol, and a few bytes more. */
typedef struct associated_data {
    uint8_t bytes[sizeof version + 16];
    size_t size;
} associated_data;

static associated_data associate(uint64_t protocol_id, const void *more, size_t size)
{
    associated_data data = {.size = sizeof version + 8 + size};
    memcpy(data.bytes, version, sizeof version);
    memcpy(data.bytes + sizeof version, &protocol_id, 8);
    memcpy(data.bytes + sizeof version + 8, more, size);
    return data;
}

void netcode_token_write(netcode_secret *secret, uint64_t protocol_id, uint64_t created,
                         const uint8_t *private_key, buffer *out)
{
    uint8_t nonce[NONCE_BYTES];
    randombytes_buf(nonce, sizeof nonce);
    randombytes_buf(secret->grant.client_key, NETCODE_KEY_BYTES);
    randombytes_buf(secret->grant.server_key, NETCODE_KEY_BYTES);
    size_t start = out->count;
    put_bytes(out, version, sizeof version);
    put_u64(out, protocol_id);
    put_u64(out, created);
    put_u64(out, secret->expires);
    put_bytes(out, nonce, sizeof nonce);

    size_t secret_start = out->count;
    put_u64(out, secret->client_id);
    write_grant(&secret->grant, out);
    put_bytes(out, secret->user_data, NETCODE_USER_BYTES);
    pad_to(out, secret_start + SECRET_BYTES);
    associated_data data = associate(protocol_id, &secret->expires, 8);
    uint8_t *sealed = out->items + secret_start;
    crypto_aead_xchacha20poly1305_ietf_encrypt(sealed, NULL, sealed,
                                               SECRET_BYTES - NETCODE_MAC_BYTES, data.bytes,
                                               data.size, NULL, nonce, private_key);
    write_grant(&secret->grant, out);
    pad_to(out, start + NETCODE_TOKEN_BYTES);
}

static bool take_version(cursor *in)
{
    char given[sizeof version];
    take_bytes(in, given, sizeof given);
    return memcmp(given, version, sizeof version) == 0;
}

bool netcode_token_read(cursor in, netcode_token *token)
{
    if (in.left != NETCODE_TOKEN_BYTES || !take_version(&in))
        return false;
    token->protocol_id = take_u64(&in);
    token->created = take_u64(&in);
    token->expires = take_u64(&in);
    associated_data head = associate(token->protocol_id, &token->expires, 8);
    token->request[0] = NETCODE_REQUEST;
    memcpy(token->request + 1, head.bytes, head.size);
    take_bytes(&in, token->request + 1 + head.size, NONCE_BYTES + SECRET_BYTES);
    return token->created <= token->expires && read_grant(&in, &token->grant);
}

netcode_verdict netcode_request_open(cursor request, uint64_t protocol_id, uint64_t token_seconds,
                                     const uint8_t *private_key, netcode_secret *secret)
{
    if (request.left != NETCODE_REQUEST_BYTES || take_u8(&request) != NETCODE_REQUEST ||
        !take_version(&request) || take_u64(&request) != protocol_id)
        return NETCODE_MALFORMED;
    secret->expires = take_u64(&request);
    const uint8_t *nonce = take_span(&request, NONCE_BYTES).at;
    associated_data data = associate(protocol_id, &secret->expires, 8);
    uint8_t opened[SECRET_BYTES - NETCODE_MAC_BYTES];
    if (secret->expires <= token_seconds ||
        crypto_aead_xchacha20poly1305_ietf_decrypt(opened, NULL, NULL, request.at, SECRET_BYTES,
                                                   data.bytes, data.size, nonce, private_key))
        return NETCODE_UNAUTHENTICATED;
    take_span(&request, sizeof opened);
    secret->fingerprint = take_u64(&request) | 1;

    cursor in = cursor_over(opened, sizeof opened);
    secret->client_id = take_u64(&in);
    if (!read_grant(&in, &secret->grant))
        return NETCODE_MALFORMED;
    take_bytes(&in, secret->user_data, NETCODE_USER_BYTES);
    return NETCODE_ACCEPTED;
}

size_t netcode_packet_seal(netcode_type type, uint64_t sequence, cursor data, uint64_t protocol_id,
                           const uint8_t *key, uint8_t *packet)
{
    size_t sequence_bytes = 8 - (size_t)__builtin_clzll(sequence | 1) / 8;
    packet[0] = (uint8_t)(sequence_bytes << 4 | type);
    memcpy(packet + 1, &sequence, sizeof sequence);
    uint8_t nonce[12] = {0};
    memcpy(nonce + 4, &sequence, sizeof sequence);
    associated_data covered = associate(protocol_id, packet, 1);
    crypto_aead_chacha20poly1305_ietf_encrypt(packet + 1 + sequence_bytes, NULL, data.at, data.left,
                                              covered.bytes, covered.size, NULL, nonce, key);
    return 1 + sequence_bytes + data.left + NETCODE_MAC_BYTES;
}

static bool was_seen(const netcode_replays *replays, uint64_t sequence)
{
    if (sequence >= replays->next)
        return sequence == UINT64_MAX; /* `next` could not pass it. */
    return replays->next - sequence > REPLAY_WINDOW ||
           replays->seen[sequence / 64 % 4] >> sequence % 64 & 1;
}

static void mark_seen(netcode_replays *replays, uint64_t sequence)
{
    if (sequence >= replays->next && sequence - replays->next >= REPLAY_WINDOW)
        *replays = (netcode_replays){.next = sequence};
    for (; replays->next < sequence; replays->next++)
        replays->seen[replays->next / 64 % 4] &= ~(UINT64_C(1) << replays->next % 64);
    replays->next += replays->next == sequence;
    replays->seen[sequence / 64 % 4] |= UINT64_C(1) << sequence % 64;
}

static bool has_right_size(netcode_type type, size_t size)
{
    if (type == NETCODE_PAYLOAD)
        return size >= 1 && size <= NETCODE_MAX_PAYLOAD;
    if (type == NETCODE_CHALLENGE || type == NETCODE_RESPONSE)
        return size == NETCODE_CHALLENGE_BYTES;
    return size == (type == NETCODE_KEEP_ALIVE ? 8 : 0);
}

netcode_verdict netcode_packet_open(uint8_t *packet, size_t size, uint64_t protocol_id,
                                    const uint8_t *key, netcode_replays *replays,
                                    netcode_type *type, cursor *data)
{
    if (size < SMALLEST_PACKET)
        return NETCODE_MALFORMED;
    *type = packet[0] & 15;
    size_t sequence_bytes = packet[0] >> 4;
    if (*type == NETCODE_REQUEST || *type > NETCODE_DISCONNECT || sequence_bytes < 1 ||
        sequence_bytes > 8 || size < 1 + sequence_bytes + NETCODE_MAC_BYTES)
        return NETCODE_MALFORMED;
    if (!key)
        return NETCODE_UNAUTHENTICATED;
    uint64_t sequence = 0;
    memcpy(&sequence, packet + 1, sequence_bytes);
    bool guarded = *type >= NETCODE_KEEP_ALIVE;
    if (guarded && was_seen(replays, sequence))
        return NETCODE_REPLAYED;

    uint8_t nonce[12] = {0};
    memcpy(nonce + 4, &sequence, sizeof sequence);
    associated_data covered = associate(protocol_id, packet, 1);
    uint8_t *sealed = packet + 1 + sequence_bytes;
    size_t sealed_size = size - 1 - sequence_bytes;
    if (crypto_aead_chacha20poly1305_ietf_decrypt(sealed, NULL, NULL, sealed, sealed_size,
                                                  covered.bytes, covered.size, nonce, key))
        return NETCODE_UNAUTHENTICATED;
    if (guarded)
        mark_seen(replays, sequence);
    *data = cursor_over(sealed, sealed_size - NETCODE_MAC_BYTES);
    return has_right_size(*type, data->left) ? NETCODE_ACCEPTED : NETCODE_MALFORMED;
}
