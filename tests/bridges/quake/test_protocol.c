/* That these agree with the real client and server is for matches.mjs to show. */
#include "base/random.h"
#include "quake/protocol/adaptive.h"
#include "quake/protocol/channel.h"
#include "quake/protocol/delta.h"
#include "quake/protocol/text.h"
#include "test.h"

TEST(numbers_of_every_width_come_back)
{
    rng random = random_stream(1, 0);
    rng again = random;
    q3_writer out;
    q3_writer_reset(&out);
    for (uint32_t index = 0; index < 3000; index++)
        q3_put(&out, random_next(&random), 1 + index % 32);
    q3_reader in = q3_reader_over(out.bytes, q3_writer_size(&out));
    for (uint32_t index = 0; index < 3000; index++)
        assert_int_equal(q3_take(&in, 1 + index % 32),
                         (uint32_t)random_next(&again) & UINT32_MAX >> (31 - index % 32));
    assert_false(in.failed || out.overflowed);
    q3_take(&in, 32);
    q3_take(&in, 32);
    assert_true(in.failed);
    for (int index = 0; index < Q3_MESSAGE_BYTES; index++)
        q3_put(&out, UINT32_MAX, 32);
    assert_true(out.overflowed && q3_writer_size(&out) <= Q3_MESSAGE_BYTES);
}

TEST(connect_text_comes_back_unless_cut_short_or_too_long)
{
    rng random = random_stream(2, 0);
    for (int round = 0; round < 100; round++) {
        char text[Q3_TEXT_BYTES] = "";
        char back[Q3_TEXT_BYTES];
        size_t length = 1 + random_below(&random, sizeof text - 1);
        for (size_t index = 0; index < length; index++)
            text[index] = (char)(1 + random_below(&random, 1 + random_below(&random, 255)));
        buffer packed = {0};
        q3_adaptive_pack(&packed, text);
        assert_true(q3_adaptive_unpack(cursor_over(packed.items, packed.count), back, sizeof back));
        assert_string_equal(back, text);
        assert_false(
            q3_adaptive_unpack(cursor_over(packed.items, packed.count - 1), back, sizeof back));
        assert_false(q3_adaptive_unpack(cursor_over(packed.items, packed.count), back, length));
        free(packed.items);
    }
}

TEST(moves_come_back_but_no_faster_than_allowed)
{
    q3_move moves[] = {{1000, {1, 65535, 3}, 5, 2, 127, -127, 0},
                       {1008, {1, 65535, 3}, 5, 2, 127, -127, 0},
                       {9000, {2, 0, 3}, 0, 7, -128, 0, 127}};
    q3_writer out;
    q3_writer_reset(&out);
    q3_put_moves(&out, 0xdeadbeef, moves, COUNT_OF(moves));
    q3_reader in = q3_reader_over(out.bytes, q3_writer_size(&out));
    q3_move back[Q3_PACKET_MOVES];
    assert_int_equal(q3_take_moves(&in, 0xdeadbeef, back), COUNT_OF(moves));
    moves[2].forward = -127;
    assert_memory_equal(back, moves, sizeof moves);
}

typedef struct wire {
    q3_channel receiver;
    q3_message message;
    int packets, lost_packet, messages;
} wire;

static void carry(void *user, const uint8_t *bytes, size_t size)
{
    wire *line = user;
    if (++line->packets != line->lost_packet)
        line->messages +=
            q3_channel_receive(&line->receiver, cursor_over(bytes, size), &line->message);
}

TEST(a_message_arrives_only_with_all_its_fragments)
{
    static const int cases[][2] = {{1299, 1}, {1300, 2}, {1301, 2}, {2600, 3}, {16000, 13}};
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        q3_writer out;
        q3_writer_reset(&out);
        for (int byte = 1; byte < cases[index][0]; byte++)
            q3_put_raw(&out, byte % 251, 8);
        q3_channel sender = {.is_client = true};
        wire line = {.lost_packet = (cases[index][1] + 1) / 2};
        q3_channel_send(&sender, &out, carry, &line);
        assert_int_equal(line.packets, cases[index][1]);
        assert_int_equal(line.messages, 0);
        q3_channel_send(&sender, &out, carry, &line);
        assert_int_equal(line.messages, 1);
        assert_int_equal(line.message.size, cases[index][0]);
        assert_memory_equal(line.message.bytes, out.bytes, line.message.size);
        free(line.receiver.fragments.items);
    }
}

TEST(commands_split_at_spaces_and_quotes)
{
    g_auto(GStrv) words = q3_split(" say\t\"two  words\"a\"\"\n\"open");
    assert_true(g_strv_equal((const char *const *)words,
                             (const char *[]){"say", "two  words", "a", "", "open", NULL}));
    assert_string_equal(q3_word(words, 9), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_of_every_width_come_back),
        cmocka_unit_test(connect_text_comes_back_unless_cut_short_or_too_long),
        cmocka_unit_test(moves_come_back_but_no_faster_than_allowed),
        cmocka_unit_test(a_message_arrives_only_with_all_its_fragments),
        cmocka_unit_test(commands_split_at_spaces_and_quotes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
