/* The overlay's datagrams without their tags, the chat that they carry, and key files. */
#include "fuzz/fuzz.h"
#include "overlay/host/chat.h"
#include "overlay/host/key_file.h"
#include "overlay/sim/swarm.h"

#include <sodium.h>

enum { PEERS = 12, WORLD_SIZE = 200, SEED_BYTES = 700 };

static uint64_t own_id; /* Of the peer that the seeds were sent to. */
static buffer company;  /* What first gave it its contacts. */

static void check_size(void *context, const throng_overlay_address *to, const uint8_t *bytes,
                       size_t size)
{
    (void)context;
    (void)to;
    (void)bytes;
    g_assert_cmpuint(size, <=, THRONG_OVERLAY_MAX_DATAGRAM);
}

static void hear(void *log, const throng_overlay_message *message)
{
    chat_hear(log, message);
}

/* datagram := u8 sender's address, u8 tens of milliseconds since the last, blob */
static void receive_all(throng_overlay *peer, cursor in, uint64_t *now_ms)
{
    while (in.left) {
        throng_overlay_address from = swarm_address(take_u8(&in));
        *now_ms += 10 * take_u8(&in);
        cursor plain = take_blob(&in);
        g_autofree uint8_t *sealed = g_malloc(plain.left + WIRE_TAG_BYTES);
        size_t size = plain.left;
        take_bytes(&plain, sealed, size);
        crypto_shorthash_siphashx24(sealed + size, sealed, size, peer->key.bytes);
        throng_overlay_receive(peer, &from, sealed, size + WIRE_TAG_BYTES, *now_ms);
        throng_overlay_update(peer, *now_ms);
    }
}

static void live(bool joins, cursor in)
{
    chat_log heard = {json_array()};
    throng_overlay_options options = {sizeof options,  .key = "key",     .world_size = WORLD_SIZE,
                                      .x = 100,        .y = 100,         .send = check_size,
                                      .deliver = hear, .context = &heard};
    throng_overlay *peer = throng_overlay_create(&options, 0, NULL);
    peer->id = own_id;
    uint64_t now_ms = 0;
    if (joins)
        throng_overlay_join(peer, &(throng_overlay_address){.port = 1}, now_ms);
    else
        receive_all(peer, fuzz_over(company), &now_ms);
    throng_overlay_route(peer, 10, 10, "?", 1, now_ms, NULL);
    receive_all(peer, in, &now_ms);
    throng_overlay_broadcast(peer, 100, 100, 50, "!", 1, now_ms, NULL);
    for (int step = 0; step < 4; step++) {
        throng_overlay_move(peer, 100 + 10 * step * step, 100, now_ms += 300 + 1000 * step);
        throng_overlay_update(peer, now_ms);
    }
    throng_overlay_contact near[4];
    throng_overlay_nearby(peer, near, COUNT_OF(near));
    throng_overlay_leave(peer);
    throng_overlay_destroy(peer);
    json_decref(heard.lines);
}

static void to_a_member(cursor in)
{
    live(false, in);
}

static void to_a_newcomer(cursor in)
{
    live(true, in);
}

static void key_file(cursor in)
{
    uint8_t key[THRONG_OVERLAY_KEY_BYTES];
    throng_error error;
    key_file_read(fuzz_write("overlay.key", in), key, &error);
}

fuzz_parser *const fuzz_parsers[] = {to_a_member, to_a_newcomer, key_file, NULL};

/* Each type of datagram gets a seed of its own. */
static void overhear(void *by_type, uint32_t from, uint32_t to, const uint8_t *bytes, size_t size)
{
    buffer *const kept[] = {&((buffer *)by_type)[bytes[1]], &company};
    for (size_t index = 0; to == 1 && index < COUNT_OF(kept); index++) {
        if (kept[index]->count > SEED_BYTES)
            continue;
        put_u8(kept[index], from);
        put_u8(kept[index], 2);
        put_blob(kept[index], bytes, size - WIRE_TAG_BYTES);
    }
}

static void run_world(swarm *world)
{
    buffer line = {0};
    chat_write(&line, "Ann", "Hello");
    for (uint32_t index = 0; index < PEERS; index++) {
        point place = {random_between(&world->random, 0, WORLD_SIZE),
                       random_between(&world->random, 0, WORLD_SIZE)};
        throng_overlay *peer = swarm_start(world, index, index == 1 ? (point){100, 100} : place);
        if (index)
            swarm_join(world, index, 0);
        swarm_run(world, 300);
        throng_overlay_broadcast(peer, 90, 90, 60, line.items, line.count, world->now_ms, NULL);
        swarm_reschedule(world, index);
    }
    swarm_run(world, 5000);
    own_id = world->nodes[1].peer->id;
    for (uint32_t index = 2; index < PEERS; index++)
        throng_overlay_leave(world->nodes[index].peer);
    free(line.items);
}

void fuzz_prepare(void)
{
    buffer by_type[WIRE_PONG + 1] = {0};
    latency_matrix latency;
    latency_make_plane(&latency, 1);
    swarm world = {&latency, 1, WORLD_SIZE, 32, .overhear = overhear, .context = by_type};
    swarm_open(&world, PEERS);
    run_world(&world);
    swarm_close(&world);
    latency_free(&latency);
    for (int type = WIRE_BEAT; type <= WIRE_PONG; type++) {
        fuzz_seed(to_a_member, fuzz_over(by_type[type]));
        free(by_type[type].items);
    }
    /* So small a world sends no map, but any body of whole words is one. */
    uint8_t map[3 + WIRE_HEADER_BYTES + 8] = {2, 2, sizeof map - 3, WIRE_FORMAT, WIRE_MAP, 7};
    fuzz_seed(to_a_member, cursor_over(map, sizeof map));
    fuzz_seed(to_a_newcomer, fuzz_over(company));
    fuzz_seed_text(
        key_file,
        "throng-overlay-key-1:0123456789abcdef0123456789ABCDEF 0123456789abcdef0123456789abcdef\n");
}
