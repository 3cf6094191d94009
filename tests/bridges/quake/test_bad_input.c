#include "bridges/quake/arena.h"
#include "quake/protocol/adaptive.h"
#include "test.h"

/* None of these is ever sent to: the arena has no sockets. */
static const address far_stranger = {{198, 51, 100, 9}, 5000, 4};
static const address near_stranger = {{192, 168, 1, 9}, 5000, 4};

/* From memory of the exact size, so that ASan sees any read past its end. Gives the reply's size.
 */
static size_t knock(arena *game, const address *from, const void *bytes, size_t size)
{
    g_autofree uint8_t *exact = g_memdup2(bytes, size);
    uint64_t before = game->stranger_bytes;
    q3_mirror_receive(game->mirror, from, cursor_over(exact, size), game->now_us);
    return game->stranger_bytes - before;
}

static size_t ask(arena *game, const address *from, const char *text, size_t padded_size)
{
    char packet[1400] = Q3_CONNECTIONLESS;
    g_strlcat(packet, text, sizeof packet);
    return knock(game, from, packet, MAX(strlen(packet), padded_size));
}

static buffer damaged(rng *random, const uint8_t *bytes, size_t size)
{
    buffer copy = {0};
    put_bytes(&copy, bytes, size);
    assert_non_null(copy.items);
    for (uint64_t flips = 1 + random_below(random, 3); flips; flips--)
        copy.items[random_below(random, size)] ^= 1 << random_below(random, 8);
    if (random_chance(random, 0.3))
        copy.count = random_below(random, size);
    return copy;
}

TEST(no_reply_to_a_far_address_is_longer_than_its_request)
{
    arena *game = arena_create((q3_mirror_options){0});
    arena_join(game, "\\name\\Ann");
    const char *const requests[] = {
        "getchallenge", "getchallenge 1", "getchallenge 123 Quake3Arena",
        "getinfo xxx",  "getstatus",      "rcon x status",
        "connect "};
    for (size_t index = 0; index < COUNT_OF(requests); index++) {
        for (size_t size = 0; size < 300; size++)
            assert_in_range(ask(game, &far_stranger, requests[index], size), 0,
                            MAX(size, 4 + strlen(requests[index])));
    }
    assert_true(ask(game, &far_stranger, "getchallenge 123 Quake3Arena", 0));
    assert_true(ask(game, &far_stranger, "getinfo abc", 300));
    assert_contains((char *)game->stranger_packet.items, "\\challenge\\abc\\");
    assert_contains((char *)game->stranger_packet.items, "\\mapname\\rooms\\");
    assert_contains((char *)game->stranger_packet.items, "\\clients\\1\\");
    arena_destroy(game);
}

TEST(short_queries_are_answered_from_a_ration)
{
    arena *game = arena_create((q3_mirror_options){.public_queries = true});
    assert_true(ask(game, &far_stranger, "getinfo xxx", 0));
    for (int count = 0; count < 1000; count++)
        ask(game, &near_stranger, "getinfo xxx", 0);
    assert_in_range(game->stranger_bytes, 3000, 4500);
    assert_true(ask(game, &far_stranger, "getstatus", 0));
    for (int count = 0; count < 1000; count++)
        ask(game, &(address){{10, 0, count / 256, count % 256}, 1, 4}, "getinfo xxx", 0);
    assert_in_range(game->stranger_bytes, 8000, 16500);
    arena_play(game, 20);
    assert_true(ask(game, &near_stranger, "getinfo xxx", 0));
    arena_destroy(game);
}

TEST(the_game_is_told_an_ipv4_address_that_came_by_an_ipv6_socket)
{
    const address mapped = {{[10] = 0xff, 0xff, 192, 168, 1, 9}, 5000, 6};
    arena *game = arena_create((q3_mirror_options){0});
    ask(game, &mapped, "getchallenge 123 Quake3Arena", 0);
    g_autofree char *text = g_strdup_printf("\"\\protocol\\71\\challenge\\%s\"",
                                            strchr((char *)game->stranger_packet.items, ' ') + 1);
    buffer packet = {0};
    put_bytes(&packet, Q3_CONNECTIONLESS "connect ", 12);
    q3_adaptive_pack(&packet, text);
    knock(game, &mapped, packet.items, packet.count);
    arena_play(game, 2);
    assert_int_equal(arena_count(game->requests, "\\ip\\192.168.1.9\\"), 1);
    free(packet.items);
    arena_destroy(game);
}

TEST(a_challenge_holds_only_for_its_address_and_for_a_while)
{
    arena *game = arena_create((q3_mirror_options){0});
    ask(game, &near_stranger, "getchallenge 123 Quake3Arena", 0);
    g_autofree char *text =
        g_strdup_printf("\"\\IP\\localhost\\protocol\\71\\ip\\localhost\\challenge\\%s\"",
                        strchr((char *)game->stranger_packet.items, ' ') + 1);
    buffer packet = {0};
    put_bytes(&packet, Q3_CONNECTIONLESS "connect ", 12);
    q3_adaptive_pack(&packet, text);
    assert_in_range(knock(game, &far_stranger, packet.items, packet.count), 1, packet.count);
    arena_play(game, 2);
    assert_int_equal(game->requests->len, 0);

    knock(game, &near_stranger, packet.items, packet.count);
    arena_play(game, 2);
    assert_int_equal(arena_count(game->requests, "\\ip\\192.168.1.9\\"), 1);
    assert_int_equal(arena_count(game->requests, "localhost"), 0);

    arena_play(game, 61000 / ARENA_FRAME_MS);
    knock(game, &near_stranger, packet.items, packet.count);
    assert_contains((char *)game->stranger_packet.items, "Bad challenge");
    free(packet.items);
    arena_destroy(game);
}

TEST(noise_from_a_players_own_address_changes_nothing)
{
    arena *game = arena_create((q3_mirror_options){0});
    arena_guest *ann = arena_join(game, "\\name\\Ann");
    rng random = random_stream(1, 1);
    for (int round = 0; round < 10000; round++) {
        uint32_t words[375];
        for (size_t index = 0; index < COUNT_OF(words); index++)
            words[index] = random_next(&random);
        words[1] = round % 2 ? ann->client->channel.qport : (words[1] << 16) + 7;
        if (round % 5 == 0)
            memcpy(words, Q3_CONNECTIONLESS "connect \0", round % 10 ? 13 : 4);
        address from = ann->place;
        from.port += round % 3 == 0;
        knock(game, &from, words, random_below(&random, round % 4 ? 60 : sizeof words));
    }
    uint64_t snapshots = ann->snapshots;
    arena_play(game, 5);
    assert_int_equal(ann->snapshots, snapshots + 5);
    assert_int_equal(ann->client->newest->player.words[Q3_PLAYER_TIME], ann->move.time_ms);
    assert_int_equal(game->requests->len, 1);
    arena_destroy(game);
}

TEST(a_client_that_sends_damaged_messages_disturbs_no_other)
{
    arena *game = arena_create((q3_mirror_options){0});
    const arena_guest *ann = arena_join(game, "\\name\\Ann");
    arena_guest *faulty = arena_join(game, "\\name\\Faulty");
    faulty->deaf = true;
    q3_client_command(faulty->client, "userinfo \"\\name\\x\\rate\\-5\\snaps\\0\"");
    q3_client_command(faulty->client, "say hello");
    rng random = random_stream(2, 1);
    uint64_t snapshots = ann->snapshots;
    for (int frame = 0; frame < 100; frame++) {
        arena_play(game, 1);
        for (int round = 0; round < 100; round++) {
            buffer packet = damaged(&random, faulty->last_packet.items, faulty->last_packet.count);
            memcpy(packet.items, (uint32_t[]){++faulty->client->channel.sent}, sizeof(uint32_t));
            knock(game, &faulty->place, packet.items, packet.count);
            free(packet.items);
        }
    }
    assert_int_equal(ann->snapshots, snapshots + 100);
    arena_destroy(game);
}

TEST(a_damaged_map_is_refused_or_safe_to_walk)
{
    buffer file = arena_map_file();
    rng random = random_stream(3, 1);
    int refused = 0;
    for (int round = 0; round < 5000; round++) {
        buffer copy = damaged(&random, file.items, file.count);
        buffer parts = {0};
        q3_map *map = q3_map_extract(cursor_over(copy.items, copy.count), &parts)
                          ? q3_map_load(cursor_over(parts.items, parts.count))
                          : NULL;
        refused += !map;
        for (int x = FAR_X; map && x <= NEAR_X; x += 1000) {
            q3_footprint footprint;
            q3_map_measure(map, &(q3_box){{{FAR_X}}, {{(float)x}}}, &footprint);
            q3_map_may_see(map, q3_map_locate(map, (q3_point){{(float)x}}).cluster, &footprint);
        }
        q3_map_free(map);
        free(parts.items);
        free(copy.items);
    }
    assert_in_range(refused, 1500, 4500);
    free(file.items);
}

TEST(a_frame_of_another_version_or_cut_short_is_refused)
{
    g_autofree q3_scene *scene = g_new0(q3_scene, 1);
    q3_set_add(&scene->outline.present, 70);
    scene->things[70].show = Q3_SHOW_PORTAL;
    buffer bytes = {0};
    q3_frame_write(&bytes, &(q3_frame){.keyframe = true}, NULL, scene);
    q3_frame frame;
    for (size_t size = 0; size <= bytes.count; size++)
        assert_int_equal(q3_frame_read(cursor_over(bytes.items, size), &frame) &&
                             q3_frame_apply(&frame, NULL, scene),
                         size == bytes.count);
    bytes.items[3]++;
    assert_false(q3_frame_read(cursor_over(bytes.items, bytes.count), &frame));
    free(bytes.items);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_reply_to_a_far_address_is_longer_than_its_request),
        cmocka_unit_test(short_queries_are_answered_from_a_ration),
        cmocka_unit_test(the_game_is_told_an_ipv4_address_that_came_by_an_ipv6_socket),
        cmocka_unit_test(a_challenge_holds_only_for_its_address_and_for_a_while),
        cmocka_unit_test(noise_from_a_players_own_address_changes_nothing),
        cmocka_unit_test(a_client_that_sends_damaged_messages_disturbs_no_other),
        cmocka_unit_test(a_damaged_map_is_refused_or_safe_to_walk),
        cmocka_unit_test(a_frame_of_another_version_or_cut_short_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
