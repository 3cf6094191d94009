/* Queued datagrams over loopback, where runs to one address go as one send. */
#include "platform/net/udp.h"

#include "base/random.h"
#include "test.h"

#include <glib.h>

enum { PATIENCE_US = 30000000 };

typedef struct peer {
    udp_socket *socket;
    GQueue expected; /* Of GBytes. */
} peer;

static void receive(void *user, const address *from, uint8_t *bytes, size_t size)
{
    (void)from;
    peer *self = user;
    g_autoptr(GBytes) expected = g_queue_pop_head(&self->expected);
    assert_non_null(expected);
    assert_int_equal(size, g_bytes_get_size(expected));
    assert_memory_equal(bytes, g_bytes_get_data(expected, NULL), size);
}

static void queue_run(udp_socket *sender, peer *to, rng *random, uint32_t count)
{
    static const size_t sizes[] = {1, 100, 1219, UDP_MAX_DATAGRAM};
    const address place = udp_address(to->socket);
    size_t size = sizes[random_below(random, G_N_ELEMENTS(sizes))];
    for (; count; count--) {
        if (random_chance(random, 0.05))
            size = sizes[random_below(random, G_N_ELEMENTS(sizes))];
        uint8_t bytes[UDP_MAX_DATAGRAM];
        memset(bytes, (int)random_below(random, 256), size);
        g_queue_push_tail(&to->expected, g_bytes_new(bytes, size));
        udp_queue(sender, &place, bytes, size);
    }
}

TEST(queued_datagrams_arrive_whole_and_in_order_at_their_own_addresses)
{
    uv_loop_t loop;
    uv_loop_init(&loop);
    address local;
    assert_true(address_parse("127.0.0.1:0", &local, NULL));
    peer peers[3] = {0};
    for (int index = 0; index < 3; index++)
        peers[index].socket = udp_open(&loop, &local, receive, &peers[index], NULL);
    rng random = random_stream(1, 0);
    for (int round = 0; round < 200; round++) {
        /* Few enough for the smallest buffer that a system gives. */
        for (uint32_t left = 70; left;) {
            uint32_t count = 1 + random_below(&random, round % 2 ? left : MIN(left, 3));
            queue_run(peers[0].socket, &peers[1 + random_below(&random, 2)], &random, count);
            left -= count;
        }
        assert_int_equal(udp_flush(peers[0].socket), 0);
        int64_t end_us = g_get_monotonic_time() + PATIENCE_US;
        while (peers[1].expected.length + peers[2].expected.length) {
            assert_true(g_get_monotonic_time() < end_us);
            uv_run(&loop, UV_RUN_NOWAIT);
        }
    }
    for (int index = 0; index < 3; index++)
        udp_close(peers[index].socket);
    uv_run(&loop, UV_RUN_DEFAULT);
    assert_int_equal(uv_loop_close(&loop), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(queued_datagrams_arrive_whole_and_in_order_at_their_own_addresses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
