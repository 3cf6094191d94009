#include "test.h"

#include "base/random.h"
#include "cluster/mirror/scan.h"
#include "model/wire/motion.h"
#include "model/wire/stream.h"

TEST(vector_and_portable_scans_agree)
{
    enum { COUNT = 500 };
    static float axes[6][COUNT + SCAN_LANES];
    const scan_points points = {{axes[0], axes[1], axes[2]}, {axes[3], axes[4], axes[5]}};
    rng random = random_stream(1, 0);
    uint32_t total = 0;
    for (int round = 0; round < 200; round++) {
        /* Whole numbers, so that many lie exactly on the edge. */
        for (int axis = 0; axis < 6; axis++) {
            for (int index = 0; index < COUNT; index++)
                axes[axis][index] =
                    random_chance(&random, 0.02) ? NAN : (float)random_below(&random, 12);
        }
        const scan_query query = {{5, 5, 5}, {5.1F, 5, 4}, 25};
        const scan_run runs[] = {{random_below(&random, 100), 100 + random_below(&random, 100)},
                                 {300, 300},
                                 {333, COUNT}};
        uint32_t plain[COUNT];
        uint32_t fast[COUNT];
        uint32_t count = scan_choose(SIMD_PORTABLE)(&points, &query, runs, 3, plain);
        assert_int_equal(scan_choose(simd_best())(&points, &query, runs, 3, fast), count);
        assert_memory_equal(plain, fast, count * sizeof *plain);
        total += count;
    }
    assert_true(total > 1000);
}

static int32_t any_offset(rng *random)
{
    return random_chance(random, 0.3) ? 0
                                      : (int32_t)random_next(random) >> random_below(random, 32);
}

TEST(any_motion_decodes_to_itself)
{
    rng random = random_stream(2, 0);
    uint32_t sizes_seen = 0;
    for (int round = 0; round < 100000; round++) {
        motion predicted = {
            {any_offset(&random), INT32_MAX, INT32_MIN}, {3, -3, 0}, random_below(&random, 1024)};
        motion actual = predicted;
        for (int axis = 0; axis < 2 + round % 2; axis++)
            actual.position[axis] = motion_shifted(actual.position[axis], any_offset(&random));
        actual.velocity[0] = (int16_t)(round % 7 ? 3 : any_offset(&random));
        actual.facing = (uint16_t)((actual.facing + (uint32_t)any_offset(&random)) % 1024);
        buffer code = {0};
        uint32_t age = random_below(&random, MOTION_HISTORY);
        motion_write(&code, &predicted, age, &actual, 1024, round % 5 == 0);
        cursor in = cursor_over(code.items, code.count);
        assert_int_equal(motion_read(&in, &predicted, age), round % 5 == 0);
        predicted.facing %= 1024;
        assert_memory_equal(&predicted, &actual, sizeof actual);
        assert_true(in.left == 0 && !in.failed);
        sizes_seen |= 1U << code.count;
        free(code.items);
    }
    assert_int_equal(sizes_seen & 0xe, 0xe);
}

TEST(the_stream_survives_loss_as_its_offset_wraps)
{
    rng random = random_stream(3, 0);
    stream_sender sender = {.offset = UINT32_MAX - 5000};
    stream_receiver receiver = {.offset = sender.offset};
    for (uint32_t number = 0; number < 5000; number++)
        put_u32(&sender.pending, number);
    while (sender.pending.count) {
        stream_wait(&sender, 2);
        buffer segment = {0};
        uint32_t ready = stream_ready_bytes(&sender);
        stream_write_segment(&sender, ready < 700 ? ready : 700, &segment);
        if (random_chance(&random, 0.5))
            stream_read_segment(&receiver, (cursor[]){cursor_over(segment.items, segment.count)},
                                true);
        if (random_chance(&random, 0.5))
            stream_acknowledge(&sender, receiver.offset);
        free(segment.items);
    }
    cursor in = cursor_over(receiver.received.items, receiver.received.count);
    for (uint32_t number = 0; number < 5000; number++)
        assert_int_equal(take_u32(&in), number);
    assert_int_equal(in.left, 0);
    free(sender.pending.items);
    free(receiver.received.items);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(vector_and_portable_scans_agree),
        cmocka_unit_test(any_motion_decodes_to_itself),
        cmocka_unit_test(the_stream_survives_loss_as_its_offset_wraps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
