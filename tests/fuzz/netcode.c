/* Connect tokens, and datagrams in both directions, raw and under their seals; and addresses. */
#include "base/random.h"
#include "fuzz/fuzz.h"
#include "model/wire/ticket.h"
#include "platform/net/netcode_client.h"
#include "platform/net/netcode_server.h"

#include <sodium.h>

enum { PROTOCOL = 77, NOW_SECONDS = 1000, STEP_MS = 100 };
/* The parts of a request. */
enum { COVERED_BYTES = 29, NONCE_BYTES = 24, SECRET_BYTES = 1024 - NETCODE_MAC_BYTES };
/* The first byte of a step has these flags, and below them a type of packet. */
enum { STEP_TO_CLIENT = 0x80, STEP_SEALED = 0x40, STEP_THEN_RUN = 0x20, STEP_TYPE = 0x0f };

static const uint8_t key[NETCODE_KEY_BYTES] = {1};
static const address server_place = {{127, 0, 0, 1}, 4000, 4};
static const address client_place = {{127, 0, 0, 1}, 4001, 4};
static buffer token;
static rng chance; /* For libsodium, so that a run can be repeated. */

typedef struct pair {
    netcode_server *server;
    netcode_client client;
    netcode_peer *peer;
    buffer to_server, to_client; /* Blobs. */
    uint64_t now_ms;
} pair;

static void post(void *user, const address *to, const uint8_t *bytes, size_t size)
{
    pair *both = user;
    put_blob(address_equal(to, &client_place) ? &both->to_client : &both->to_server, bytes, size);
}

static void *on_connected(void *both, netcode_peer *peer, uint64_t id, const uint8_t *user_data)
{
    (void)id;
    ticket_read((cursor[]){cursor_over(user_data, NETCODE_USER_BYTES)}, &(join_ticket){0});
    ((pair *)both)->peer = peer;
    return both;
}

static void on_received(void *user, const uint8_t *payload, size_t size)
{
    pair *both = user;
    netcode_server_send(both->server, both->peer, cursor_over(payload, size));
}

static void on_disconnected(void *both)
{
    ((pair *)both)->peer = NULL;
}

static void begin(pair *both, cursor given_token)
{
    netcode_server_options options = {PROTOCOL,     {1},         server_place,   1, both, post,
                                      on_connected, on_received, on_disconnected};
    chance = (rng){1};
    *both = (pair){netcode_server_create(&options), {post, both}};
    netcode_client_connect(&both->client, given_token, 0);
    netcode_server_update(both->server, (netcode_time){0, NOW_SECONDS});
}

static void end(pair *both)
{
    netcode_client_disconnect(&both->client);
    if (both->peer)
        netcode_server_disconnect(both->server, both->peer);
    netcode_server_destroy(both->server);
    free(both->to_server.items);
    free(both->to_client.items);
}

static void receive(pair *both, bool by_client, cursor datagram)
{
    g_autofree uint8_t *copy = fuzz_copy(datagram);
    if (by_client)
        netcode_client_receive(&both->client, &server_place, copy, datagram.left, both->now_ms);
    else
        netcode_server_receive(both->server, &client_place, copy, datagram.left);
}

static void run(pair *both, uint64_t span_ms)
{
    both->now_ms += span_ms;
    netcode_server_update(both->server,
                          (netcode_time){both->now_ms, NOW_SECONDS + both->now_ms / 1000});
    netcode_client_update(&both->client, both->now_ms);
    netcode_client_send(&both->client, cursor_over("up", 2), both->now_ms);
    for (cursor rest = fuzz_over(both->to_server); rest.left;)
        receive(both, false, take_blob(&rest));
    for (cursor rest = fuzz_over(both->to_client); rest.left;)
        receive(both, true, take_blob(&rest));
    both->to_server.count = both->to_client.count = 0;
}

static void whole_token(cursor in)
{
    pair both;
    begin(&both, in);
    for (int step = 0; step < 4; step++)
        run(&both, step * step * 1000);
    netcode_server_redeem(both.server, in, &(netcode_secret){0});
    end(&both);
}

/* What a token holds for the server, as a backend with the key might write it. */
static void token_secret(cursor in)
{
    pair both;
    begin(&both, fuzz_over(token));
    uint8_t *covered = both.client.token.request + 1;
    uint8_t *sealed = covered + COVERED_BYTES + NONCE_BYTES;
    memset(sealed, 0, SECRET_BYTES);
    take_bytes(&in, sealed, MIN(in.left, SECRET_BYTES));
    crypto_aead_xchacha20poly1305_ietf_encrypt(sealed, NULL, sealed, SECRET_BYTES, covered,
                                               COVERED_BYTES, NULL, covered + COVERED_BYTES, key);
    for (int step = 0; step < 4; step++)
        run(&both, step * step * 1000);
    end(&both);
}

/* step := u8 flags and type, varint sequence, blob */
static void datagrams(cursor in)
{
    pair both;
    begin(&both, fuzz_over(token));
    const netcode_grant *grant = &both.client.token.grant;
    while (in.left) {
        uint8_t step = take_u8(&in);
        uint64_t sequence = take_varint(&in);
        cursor data = take_blob(&in);
        uint8_t packet[NETCODE_MAX_PACKET];
        if (step & STEP_SEALED && data.left <= NETCODE_MAX_PAYLOAD)
            data = cursor_over(
                packet, netcode_packet_seal(
                            step & STEP_TYPE, sequence, data, PROTOCOL,
                            step & STEP_TO_CLIENT ? grant->server_key : grant->client_key, packet));
        receive(&both, step & STEP_TO_CLIENT, data);
        if (step & STEP_THEN_RUN)
            run(&both, STEP_MS + sequence % 8000);
    }
    end(&both);
}

/* A request's Host header goes through this. */
static void address_as_text(cursor in)
{
    g_autofree char *text = fuzz_text(in);
    address read;
    address again;
    if (address_parse(text, &read, NULL))
        g_assert_true(address_parse(address_format(&read).text, &again, NULL) &&
                      address_equal(&read, &again));
}

fuzz_parser *const fuzz_parsers[] = {whole_token, token_secret, datagrams, address_as_text, NULL};

static void draw_bytes(void *const bytes, const size_t size)
{
    for (size_t index = 0; index < size; index++)
        ((uint8_t *)bytes)[index] = random_next(&chance);
}

static uint32_t draw_word(void)
{
    return random_next(&chance);
}

static void seed_token(void)
{
    netcode_secret secret = {
        1, {5, 2, {server_place, {{[15] = 1}, 4000, 6}}}, .expires = NOW_SECONDS + 30};
    buffer ticket = {secret.user_data, 0, sizeof secret.user_data};
    ticket_write(&(join_ticket){1, .account = "ann", .name = "Ann"}, &ticket);
    netcode_token_write(&secret, PROTOCOL, NOW_SECONDS, key, &token);
    fuzz_seed(whole_token, fuzz_over(token));

    netcode_token read;
    netcode_token_read(fuzz_over(token), &read);
    const uint8_t *covered = read.request + 1;
    uint8_t opened[SECRET_BYTES];
    g_assert_true(crypto_aead_xchacha20poly1305_ietf_decrypt(
                      opened, NULL, NULL, covered + COVERED_BYTES + NONCE_BYTES,
                      SECRET_BYTES + NETCODE_MAC_BYTES, covered, COVERED_BYTES,
                      covered + COVERED_BYTES, key) == 0);
    fuzz_seed(token_secret, cursor_over(opened, 160));
}

/* Each type of packet, each way, at each stage of the handshake. */
static void seed_datagrams(void)
{
    static const uint8_t zeroes[NETCODE_CHALLENGE_BYTES];
    const size_t sizes[] = {0, 0, sizeof zeroes, sizeof zeroes, 8, 3, 0};
    for (uint32_t variant = 0; variant < 2 * 3 * COUNT_OF(sizes); variant++) {
        buffer steps = {0};
        for (uint32_t stage = 0; stage < variant / 2 % 3; stage++)
            put_bytes(&steps, (uint8_t[]){STEP_THEN_RUN, 0, 0}, 3);
        put_u8(&steps, STEP_SEALED | STEP_THEN_RUN | variant % 2 * STEP_TO_CLIENT | variant / 6);
        put_varint(&steps, 300);
        put_blob(&steps, zeroes, sizes[variant / 6]);
        fuzz_seed(datagrams, fuzz_over(steps));
        free(steps.items);
    }
}

void fuzz_prepare(void)
{
    static randombytes_implementation repeatable = {.random = draw_word, .buf = draw_bytes};
    randombytes_set_implementation(&repeatable);
    g_assert_true(sodium_init() >= 0);
    seed_token();
    seed_datagrams();
    fuzz_seed_text(address_as_text, "[::ffff:127.0.0.1]:7777");
}
