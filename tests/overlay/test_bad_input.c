/* Wrong calls, and datagrams that are damaged or malformed. */
#include "overlay/scene.h"
#include "test.h"

enum { PEERS = 30, KEPT_PER_TYPE = 12 };

typedef struct datagram {
    uint32_t from, to, size;
    wire_space space;
} datagram;

/* Real datagrams of every type. */
typedef struct recording {
    scene *world;
    datagram kept[WIRE_PONG + 1][KEPT_PER_TYPE];
    uint32_t counts[WIRE_PONG + 1];
} recording;

static void record(void *context, uint32_t from, uint32_t to, const uint8_t *bytes, size_t size)
{
    recording *tape = context;
    datagram *slot = &tape->kept[bytes[1]][tape->counts[bytes[1]]++ % KEPT_PER_TYPE];
    *slot = (datagram){from, to, size};
    memcpy(slot->space.bytes, bytes, size);
}

static int record_a_world(void **state)
{
    recording *tape = *state = memory_new(1, sizeof *tape);
    tape->world = scene_new(PEERS, 1);
    swarm *network = &tape->world->swarm;
    network->deliver = NULL;
    network->overhear = record;
    network->context = tape;
    for (uint32_t index = 0; index < PEERS; index++) {
        scene_add(tape->world, index, scene_any_place(tape->world));
        if (index % 10 == 9)
            swarm_move(network, index - 5, scene_any_place(tape->world));
        swarm_run(network, 400);
    }
    network->overhear = NULL;
    return 0;
}

static int free_recording(void **state)
{
    scene_free(((recording *)*state)->world);
    free(*state);
    return 0;
}

/* From a copy of just the right size, so that ASan sees any read past the end. */
static bool receive(swarm *network, const datagram *sent)
{
    uint8_t *exact = memcpy(memory_new(sent->size, 1), sent->space.bytes, sent->size);
    throng_overlay_address from = swarm_address(sent->from);
    bool accepted = throng_overlay_receive(network->nodes[sent->to].peer, &from, exact, sent->size,
                                           network->now_ms);
    swarm_reschedule(network, sent->to);
    free(exact);
    return accepted;
}

TEST(any_change_without_the_key_is_rejected)
{
    recording *tape = *state;
    swarm *network = &tape->world->swarm;
    for (int type = WIRE_BEAT; type <= WIRE_PONG; type++) {
        const datagram *real = &tape->kept[type][0];
        assert_true(receive(network, real));
        for (uint32_t place = 0; place < real->size; place++) {
            datagram changed = *real;
            changed.space.bytes[place] ^= 1 << place % 8;
            assert_false(receive(network, &changed));
            changed = *real;
            changed.size = place;
            assert_false(receive(network, &changed));
        }
    }
}

static void reseal(datagram *sent, const datagram *real, uint32_t body_end, const wire_key *key)
{
    wire_header header;
    cursor body;
    assert_true(wire_open(real->space.bytes, real->size, key, &header, &body));
    header.type = sent->space.bytes[1];
    buffer out = {sent->space.bytes, body_end, sizeof sent->space.bytes};
    sent->size = wire_seal(&out, &header, key);
}

/* A member with a bug, or a later release, can seal anything. */
TEST(sealed_nonsense_does_no_lasting_harm)
{
    recording *tape = *state;
    swarm *network = &tape->world->swarm;
    rng random = {1};
    uint32_t rejected = 0;
    for (int round = 0; round < 6000; round++) {
        int type = WIRE_BEAT + round % WIRE_PONG;
        const datagram *real = &tape->kept[type][round / 10 % KEPT_PER_TYPE % tape->counts[type]];
        datagram sent = *real;
        uint32_t end = real->size - WIRE_TAG_BYTES;
        if (random_chance(&random, 0.2))
            sent.space.bytes[1] = random_below(&random, WIRE_PONG + 3);
        if (random_chance(&random, 0.3))
            end = WIRE_HEADER_BYTES + random_below(&random, round % 7 ? end : 1161);
        for (int flips = 0; flips < 2 && end > WIRE_HEADER_BYTES; flips++) {
            uint32_t place = WIRE_HEADER_BYTES + random_below(&random, end - WIRE_HEADER_BYTES);
            sent.space.bytes[place] = random_next(&random);
        }
        end = end < 1184 ? end : 1184;
        reseal(&sent, real, end, &network->nodes[0].peer->key);
        rejected += !receive(network, &sent);
        swarm_run(network, 1);
    }
    assert_in_range(rejected, 1500, 4500);
    swarm_run(network, 15000);
    assert_int_equal(count_wrong_rings(network), 0);
}

static void lose(void *context, const throng_overlay_address *to, const uint8_t *bytes, size_t size)
{
    (void)context, (void)to, (void)bytes, (void)size;
}

static const throng_overlay_options good = {.size = sizeof good,
                                            .key = "the simulated world's key",
                                            .world_size = SCENE_SIZE,
                                            .send = lose};

static bool understands(throng_overlay_options options, const datagram *sent)
{
    throng_overlay *peer = throng_overlay_create(&options, 0, NULL);
    bool accepted = throng_overlay_receive(peer, &(throng_overlay_address){0}, sent->space.bytes,
                                           sent->size, 0);
    throng_overlay_destroy(peer);
    return accepted;
}

TEST(another_key_or_size_is_another_world)
{
    const datagram *beat = &((recording *)*state)->kept[WIRE_BEAT][0];
    throng_overlay_options options = good;
    assert_true(understands(options, beat));
    options.key[31] = 1;
    assert_false(understands(options, beat));
    options = good;
    options.world_size = 2000;
    assert_false(understands(options, beat));
}

static void expect_refusal(throng_overlay_options options, const char *message)
{
    throng_error error;
    assert_null(throng_overlay_create(&options, 0, &error));
    assert_contains(error.message, message);
}

TEST(wrong_options_are_named)
{
    expect_refusal((throng_overlay_options){sizeof good, .key = "k"}, "send is NULL");
    expect_refusal((throng_overlay_options){sizeof good, .send = lose}, "key is all zeroes");
    throng_overlay_options options = good;
    options.view = NAN;
    expect_refusal(options, "view is nan");
    options = good;
    options.name = "a name that is just over the limit";
    expect_refusal(options, "name is 34 bytes; use at most 31");
}

TEST(messages_past_the_limits_are_refused)
{
    static const uint8_t payload[THRONG_OVERLAY_MAX_PAYLOAD + 1];
    throng_overlay *peer = throng_overlay_create(&good, 0, NULL);
    throng_error error;
    assert_false(throng_overlay_route(peer, 1, 1, payload, sizeof payload, 0, &error));
    assert_contains(error.message, "1025 bytes; use at most 1024");
    assert_false(throng_overlay_broadcast(peer, 1, 1, -1, payload, 1, 0, &error));
    assert_contains(error.message, "radius is -1");

    /* Nobody answers this join, so messages pile up. */
    throng_overlay_join(peer, &(throng_overlay_address){.port = 1}, 0);
    int sent = 0;
    while (throng_overlay_route(peer, NAN, INFINITY, payload, sizeof payload - 1, 0, &error))
        sent++;
    assert_int_equal(sent, 2048);
    assert_int_equal(error.code, THRONG_FAILED);
    throng_overlay_leave(peer);
    assert_false(throng_overlay_route(peer, 1, 1, payload, 1, 0, &error));
    assert_contains(error.message, "has left");
    throng_overlay_destroy(peer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_change_without_the_key_is_rejected),
        cmocka_unit_test(sealed_nonsense_does_no_lasting_harm),
        cmocka_unit_test(another_key_or_size_is_another_world),
        cmocka_unit_test(wrong_options_are_named),
        cmocka_unit_test(messages_past_the_limits_are_refused),
    };
    return cmocka_run_group_tests(tests, record_a_world, free_recording);
}
