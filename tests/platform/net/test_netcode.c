/* netcode's client and server, joined by a network that the test controls. */
#include "base/random.h"
#include "platform/net/netcode_client.h"
#include "platform/net/netcode_server.h"

#include "test.h"

#include <sodium.h>

enum { PROTOCOL = 77, START_SECONDS = 1000, CLIENTS = 3, STEP_MS = 50 };

static const uint8_t key[NETCODE_KEY_BYTES] = {1, 2, 3};
static const address server_place = {{127, 0, 0, 1}, 4000, 4};

typedef struct datagram {
    address from, to;
    size_t size;
    uint8_t bytes[NETCODE_MAX_PACKET];
} datagram;

typedef struct station {
    struct network *network;
    netcode_client client;
    netcode_peer *peer; /* While the server has it connected. */
    uint32_t payloads_up, payloads_down;
} station;

typedef struct network {
    netcode_server *server;
    station stations[CLIENTS]; /* Each has its index as its port, and one more as its client id. */
    ARRAY(datagram) in_flight;
    uint64_t now_ms;
    float loss;
    rng random;
} network;

static address place_of(const station *who)
{
    return (address){{127, 0, 0, 1}, (uint16_t)(who - who->network->stations), 4};
}

static void post(network *net, address from, const address *to, const uint8_t *bytes, size_t size)
{
    datagram *posted = ARRAY_PUSH(net->in_flight);
    *posted = (datagram){from, *to, size};
    memcpy(posted->bytes, bytes, size);
}

static void send_down(void *net, const address *to, const uint8_t *bytes, size_t size)
{
    post(net, server_place, to, bytes, size);
}

static void send_up(void *sender, const address *to, const uint8_t *bytes, size_t size)
{
    post(((station *)sender)->network, place_of(sender), to, bytes, size);
}

static void *on_connected(void *net, netcode_peer *peer, uint64_t id, const uint8_t *user_data)
{
    assert_int_equal(user_data[NETCODE_USER_BYTES - 1], id);
    station *who = &((network *)net)->stations[id - 1];
    who->peer = peer;
    return who;
}

static void on_received(void *who, const uint8_t *payload, size_t size)
{
    assert_memory_equal(payload, "up", size);
    ((station *)who)->payloads_up++;
}

static void on_disconnected(void *who)
{
    ((station *)who)->peer = NULL;
}

static void run_for(network *net, uint64_t span_ms)
{
    for (uint64_t end_ms = net->now_ms + span_ms; net->now_ms < end_ms; net->now_ms += STEP_MS) {
        netcode_server_update(net->server,
                              (netcode_time){net->now_ms, START_SECONDS + net->now_ms / 1000});
        for (int index = 0; index < CLIENTS; index++)
            netcode_client_update(&net->stations[index].client, net->now_ms);
        for (uint32_t index = 0; index < net->in_flight.count; index++) {
            datagram sent = net->in_flight.items[index];
            if (random_chance(&net->random, net->loss))
                continue;
            if (address_equal(&sent.to, &server_place)) {
                netcode_server_receive(net->server, &sent.from, sent.bytes, sent.size);
            } else if (sent.to.port < CLIENTS) {
                station *who = &net->stations[sent.to.port];
                cursor payload = netcode_client_receive(&who->client, &sent.from, sent.bytes,
                                                        sent.size, net->now_ms);
                who->payloads_down += payload.left > 0;
            }
        }
        net->in_flight.count = 0;
    }
}

/* The server has room for two. */
static int set_up(void **state)
{
    network *net = *state = memory_new(1, sizeof *net);
    netcode_server_options options = {
        PROTOCOL,  .local = server_place, 2,           net,
        send_down, on_connected,          on_received, on_disconnected};
    memcpy(options.private_key, key, sizeof key);
    net->server = netcode_server_create(&options);
    net->random = random_stream(1, 0);
    for (int index = 0; index < CLIENTS; index++)
        net->stations[index] = (station){net, {send_up, &net->stations[index]}};
    run_for(net, STEP_MS);
    return 0;
}

static int tear_down(void **state)
{
    network *net = *state;
    netcode_server_destroy(net->server);
    free(net->in_flight.items);
    free(net);
    return 0;
}

static netcode_secret secret_for(int index)
{
    netcode_secret secret = {index + 1, {5, 1, {server_place}}, .expires = START_SECONDS + 30};
    secret.user_data[NETCODE_USER_BYTES - 1] = index + 1;
    return secret;
}

static station *connect_with(network *net, netcode_secret secret)
{
    station *who = &net->stations[secret.client_id - 1];
    buffer token = {0};
    netcode_token_write(&secret, PROTOCOL, START_SECONDS, key, &token);
    netcode_client_connect(&who->client, cursor_over(token.items, token.count), net->now_ms);
    free(token.items);
    run_for(net, 2000);
    return who;
}

static void a_client_connects_through_loss_and_stays(void **state)
{
    network *net = *state;
    net->loss = 0.4F;
    station *who = connect_with(net, secret_for(0));
    run_for(net, 60000);
    assert_int_equal(who->client.state, NETCODE_CONNECTED);
    assert_non_null(who->peer);

    net->loss = 0;
    static const uint8_t largest[NETCODE_MAX_PAYLOAD];
    netcode_client_send(&who->client, cursor_over("up", 2), net->now_ms);
    netcode_server_send(net->server, who->peer, cursor_over(largest, sizeof largest));
    for (uint32_t index = 0, count = net->in_flight.count; index < count; index++) {
        datagram copy = net->in_flight.items[index];
        *ARRAY_PUSH(net->in_flight) = copy;
    }
    run_for(net, STEP_MS);
    assert_int_equal(who->payloads_up, 1);
    assert_int_equal(who->payloads_down, 1);
}

static void a_full_server_denies_until_someone_leaves(void **state)
{
    network *net = *state;
    station *first = connect_with(net, secret_for(0));
    station *second = connect_with(net, secret_for(1));
    assert_int_equal(connect_with(net, secret_for(2))->client.state, NETCODE_WAS_DENIED);
    netcode_client_disconnect(&first->client);
    assert_int_equal(connect_with(net, secret_for(2))->client.state, NETCODE_CONNECTED);
    assert_null(first->peer);

    netcode_server_disconnect(net->server, second->peer);
    run_for(net, STEP_MS);
    assert_int_equal(second->client.state, NETCODE_DISCONNECTED);
}

static void silence_ends_a_connection_at_both_ends(void **state)
{
    network *net = *state;
    station *who = connect_with(net, secret_for(0));
    net->loss = 1;
    run_for(net, 4500);
    assert_true(who->peer && who->client.state == NETCODE_CONNECTED);
    run_for(net, 1000);
    assert_true(!who->peer && who->client.state == NETCODE_TIMED_OUT);
}

static void a_client_tries_each_server_of_its_token(void **state)
{
    netcode_secret secret = secret_for(0);
    secret.grant = (netcode_grant){1, 2, {{{0x20, 0x01, [15] = 9}, 4001, 6}, server_place}};
    station *who = connect_with(*state, secret);
    assert_int_equal(who->client.state, NETCODE_CONNECTED);
    assert_string_equal(address_format(&who->client.token.grant.servers[0]).text, "[2001::9]:4001");
}

static void what_one_server_sent_is_no_replay_from_the_next(void **state)
{
    network *net = *state;
    netcode_secret secret = secret_for(0);
    secret.grant = (netcode_grant){3, 2, {{{127, 0, 0, 1}, 4001, 4}, server_place}};
    station *who = connect_with(net, secret);
    const netcode_grant *grant = &who->client.token.grant;
    uint8_t packet[NETCODE_MAX_PACKET];
    size_t size = netcode_packet_seal(NETCODE_PAYLOAD, 1000, cursor_over("early", 5), PROTOCOL,
                                      grant->server_key, packet);
    netcode_client_receive(&who->client, &grant->servers[0], packet, size, net->now_ms);
    run_for(net, 2000);
    assert_int_equal(who->client.state, NETCODE_CONNECTED);
}

static void check_redeeming(network *net, netcode_secret secret, uint64_t protocol,
                            const uint8_t *signed_by, netcode_verdict first, netcode_verdict second)
{
    buffer token = {0};
    netcode_token_write(&secret, protocol, 0, signed_by, &token);
    cursor bytes = cursor_over(token.items, token.count);
    assert_int_equal(netcode_server_redeem(net->server, bytes, &secret), first);
    assert_int_equal(netcode_server_redeem(net->server, bytes, &secret), second);
    free(token.items);
}

static void a_token_is_good_once_here_and_now(void **state)
{
    const netcode_verdict refused = NETCODE_UNAUTHENTICATED;
    netcode_secret secret = secret_for(0);
    check_redeeming(*state, secret, PROTOCOL, key, NETCODE_ACCEPTED, NETCODE_REPLAYED);
    check_redeeming(*state, secret, PROTOCOL + 1, key, NETCODE_MALFORMED, NETCODE_MALFORMED);
    check_redeeming(*state, secret, PROTOCOL, (uint8_t[NETCODE_KEY_BYTES]){9}, refused, refused);
    secret.expires = START_SECONDS;
    check_redeeming(*state, secret, PROTOCOL, key, refused, refused);
    secret = secret_for(0);
    secret.grant.servers[0].port++;
    check_redeeming(*state, secret, PROTOCOL, key, refused, refused);
}

static netcode_verdict open_packet(uint8_t *packet, size_t size, netcode_replays *replays)
{
    netcode_type type;
    cursor data;
    return netcode_packet_open(packet, size, PROTOCOL, key, replays, &type, &data);
}

static size_t seal_packet(uint64_t sequence, uint8_t *packet)
{
    return netcode_packet_seal(NETCODE_PAYLOAD, sequence, cursor_over("up", 2), PROTOCOL, key,
                               packet);
}

TEST(each_of_the_last_256_sequences_is_taken_once)
{
    const struct {
        uint64_t sequence;
        bool fresh;
    } steps[] = {
        {0, true},
        {0, false},
        {300, true},
        {45, true},
        {45, false},
        {44, false},
        {301, true},
        {299, true},
        {556, true},
        {555, true},
        {301, false},
        {UINT64_C(1) << 40, true},
        {557, false},
        {UINT64_MAX - 1, true},
        {UINT64_MAX - 1, false},
        {UINT64_MAX, false},
    };
    netcode_replays replays = {0};
    for (size_t index = 0; index < COUNT_OF(steps); index++) {
        uint8_t packet[NETCODE_MAX_PACKET];
        size_t size = seal_packet(steps[index].sequence, packet);
        assert_int_equal(open_packet(packet, size, &replays),
                         steps[index].fresh ? NETCODE_ACCEPTED : NETCODE_REPLAYED);
    }
}

TEST(a_changed_or_cut_packet_is_refused_and_spends_no_sequence)
{
    netcode_replays replays = {0};
    uint8_t packet[NETCODE_MAX_PACKET];
    size_t size = seal_packet(70000, packet);
    for (size_t bit = 0; bit < size * 8; bit++) {
        packet[bit / 8] ^= 1 << bit % 8;
        assert_int_not_equal(open_packet(packet, size, &replays), NETCODE_ACCEPTED);
        seal_packet(70000, packet);
        assert_int_not_equal(open_packet(packet, bit / 8, &replays), NETCODE_ACCEPTED);
        seal_packet(70000, packet);
    }
    assert_int_equal(open_packet(packet, size, &replays), NETCODE_ACCEPTED);
}

TEST(addresses_read_back_or_are_refused)
{
    address place;
    const char *const good[] = {"127.0.0.1:7777", "0.0.0.0:0", "[::1]:65535"};
    for (size_t index = 0; index < COUNT_OF(good); index++) {
        assert_true(address_parse(good[index], &place, NULL));
        assert_string_equal(address_format(&place).text, good[index]);
    }
    const char *const bad[] = {"",      ":1",          "127.0.0.1", "127.0.0.1:", "127.0.0.1:65536",
                               "::1:5", "127.0.0.1:7x"};
    for (size_t index = 0; index < COUNT_OF(bad); index++)
        assert_false(address_parse(bad[index], &place, NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_client_connects_through_loss_and_stays, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(a_full_server_denies_until_someone_leaves, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(silence_ends_a_connection_at_both_ends, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_client_tries_each_server_of_its_token, set_up, tear_down),
        cmocka_unit_test_setup_teardown(what_one_server_sent_is_no_replay_from_the_next, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(a_token_is_good_once_here_and_now, set_up, tear_down),
        cmocka_unit_test(each_of_the_last_256_sequences_is_taken_once),
        cmocka_unit_test(a_changed_or_cut_packet_is_refused_and_spends_no_sequence),
        cmocka_unit_test(addresses_read_back_or_are_refused),
    };
    return sodium_init() < 0 || cmocka_run_group_tests(tests, NULL, NULL);
}
