/* Real mirrors and clients over bad links, against a brute-force account of what each should see.
 */
#include "test.h"

#include "model/wire/packet.h"
#include "random_game.h"
#include "sim/oracle.h"
#include "sim/stand.h"

typedef struct fixture {
    loaded_game *game;
    test_stand *stand;
    world_ledger *ledger;
    uint64_t seed;
} fixture;

static fixture set_up(stand_options options, const char *settings)
{
    fixture made = {random_game_load(options.seed, settings), .seed = options.seed};
    options.game = made.game;
    made.stand = stand_create(&options);
    made.ledger = ledger_create(made.game->schema, made.stand->log);
    return made;
}

static void tear_down(fixture *made)
{
    ledger_destroy(made->ledger);
    stand_destroy(made->stand);
    game_free(made->game);
}

static stand_player *join(fixture *made, link_faults link)
{
    stand_player *player =
        stand_join(made->stand, (char[]){(char)('0' + made->stand->players.count), 0}, NULL);
    player->down = player->up = link;
    return player;
}

static bool send_count(stand_player *player)
{
    uint64_t sent = throng_client_count(player->client, THRONG_COUNT_INPUTS_SENT);
    throng_value_set_number(throng_client_begin_input(player->client, "count"), "number",
                            (double)sent + 1);
    return throng_client_send_input(player->client);
}

static bool all_match(fixture *made, throng_error *first)
{
    ledger_update(made->ledger);
    for (uint32_t index = 0; index < made->stand->players.count; index++) {
        throng_client *client = made->stand->players.items[index]->client;
        assert_int_equal(throng_client_count(client, THRONG_COUNT_MALFORMED), 0);
        if (oracle_count_mismatches(made->game, made->ledger, client, first))
            return false;
    }
    return true;
}

/* The world falls still, and the links stay as bad as they were. */
static void assert_converges(fixture *made)
{
    controls.busyness = 0;
    stand_run_ticks(made->stand, 5);
    throng_error first;
    for (int round = 0; !all_match(made, &first); round++) {
        if (round == 1000)
            fail_msg("seed %d: %s", (int)made->seed, first.message);
        stand_run_ticks(made->stand, 10);
    }
    assert_true(controls.inputs_in_order);
}

/* Twelve cover every pairing of zones and losses. An argument asks for more. */
static uint64_t seeds = 12;

TEST(every_client_converges_on_exactly_its_view)
{
    for (uint64_t seed = 1; seed <= seeds; seed++) {
        rng random = random_stream(seed, 0);
        /* Every third is short of bandwidth, and all start where ticks, beats and sequences wrap.
         */
        fixture made = set_up((stand_options){.seed = seed,
                                              .zones = 1 + seed % 4,
                                              .mirrors = 1 + seed % 2,
                                              .first_tick = UINT32_MAX - 70,
                                              .first_number = UINT32_MAX - 50},
                              seed % 3 ? "" : "bandwidth=12000");
        /* A narrow link that also reorders is slow to converge, so that is left to later seeds. */
        uint32_t most_delay_us = random_below(&random, seed % 3 || seed > 12 ? 300000 : 30000);
        const link_faults link = {(double)(seed % 6) / 10, 0.1, 0, most_delay_us};
        for (int count = 0; count < 3; count++)
            join(&made, link);
        for (int round = 0; round < 3; round++) {
            controls.busyness = 0.3;
            stand_player *stalling = made.stand->players.items[round];
            for (int tick = 0; tick < 50; tick++) {
                stalling->stalled = tick > 10 && tick < 45;
                send_count(made.stand->players.items[tick % made.stand->players.count]);
                stand_run_ticks(made.stand, 1);
            }
            join(&made, link); /* A late one. */
            assert_converges(&made);
        }
        tear_down(&made);
    }
}

/* With room to spare, one snapshot that arrives mends all that were lost before it. */
TEST(a_whole_snapshot_is_exact_at_once)
{
    uint32_t checked = 0;
    for (uint64_t seed = 1; seed <= 12; seed++) {
        fixture made = set_up((stand_options){.seed = seed}, "bandwidth=1000000");
        stand_player *player = join(&made, (link_faults){0});
        stand_run_ticks(made.stand, 60);
        player->down.loss = 0.06; /* With much more, the mirror tries whether less would help. */
        player->up = (link_faults){0.3, 0, 0, seed * 70000};
        controls.busyness = 0.2;
        /* What is larger than a datagram comes by the stream, which takes a round trip. */
        bool all_fit = true;
        for (uint32_t type = 0; type < made.game->schema->types.count; type++)
            all_fit &= made.game->schema->types.items[type].role != ROLE_ENTITY ||
                       made.game->schema->types.items[type].root.words < 200;
        for (int tick = 0; all_fit && tick < 200; tick++) {
            stand_run_ticks(made.stand, 1);
            throng_error first;
            if (!player->lost_payload && checked++ && !all_match(&made, &first))
                fail_msg("seed %d, tick %d: %s", (int)seed, tick, first.message);
        }
        tear_down(&made);
    }
    assert_true(checked > 200);
}

static void add_to_checksum(stand_player *to, const uint8_t *payload, size_t size)
{
    g_checksum_update(to->user, payload, (gssize)size);
}

static char *checksum_of_all_sent(uint64_t seed, uint64_t secret_seed, bool secrets_are_shown)
{
    fixture made =
        set_up((stand_options){.seed = seed, .zones = 2}, seed % 2 ? "" : "bandwidth=7500");
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_MD5);
    made.stand->wiretap = add_to_checksum;
    controls.secret_changes = true;
    controls.secret_seed = secret_seed;
    controls.busyness = secrets_are_shown ? 0.3 : 0;
    for (int count = 0; count < 3; count++)
        join(&made, (link_faults){0})->user = checksum;
    stand_run_ticks(made.stand, 80);
    tear_down(&made);
    return g_strdup(g_checksum_get_string(checksum));
}

/* Two worlds that differ only in what is hidden must send the very same bytes. */
TEST(no_byte_depends_on_anything_hidden)
{
    for (uint64_t seed = 1; seed <= 6; seed++) {
        g_autofree char *one = checksum_of_all_sent(seed, 1, false);
        g_autofree char *other = checksum_of_all_sent(seed, 2, false);
        assert_string_equal(one, other);
    }
    g_autofree char *one = checksum_of_all_sent(1, 1, true);
    g_autofree char *other = checksum_of_all_sent(1, 2, true);
    assert_string_not_equal(one, other);
}

static void count_bytes(stand_player *to, const uint8_t *payload, size_t size)
{
    (void)payload;
    assert_true(size <= PACKET_MAX_BYTES);
    *(size_t *)to->user += size;
}

TEST(a_budget_is_kept_with_the_avatar_always_in_it)
{
    fixture made = set_up((stand_options){.seed = 3}, "bandwidth=7500");
    size_t bytes = 0;
    made.stand->wiretap = count_bytes;
    stand_player *player = join(&made, (link_faults){0});
    player->user = &bytes;
    assert_converges(&made);
    controls.busyness = 1e-9; /* They walk, and do no more. */
    player->up =
        (link_faults){0, 0, 700000, 700000}; /* Too slow for a baseline, so codes are long. */
    size_t most = 0;
    for (int tick = 0; tick < 200; tick++) {
        bytes = 0;
        stand_run_ticks(made.stand, 1);
        most = MAX(most, bytes);
        ledger_update(made.ledger);
        const throng_entity *avatar =
            ledger_find(made.ledger, throng_client_avatar(player->client));
        throng_vec3 seen =
            throng_value_vector(throng_client_entity(player->client, avatar->id), "position");
        assert_true(throng_vec3_distance(seen, entity_position(avatar)) < 0.02);
    }
    assert_in_range(most, 250, 300);
    /* Far ones lag, but none has been left behind. Large ones queue in the stream. */
    uint32_t checked = 0;
    throng_id id;
    for (uint32_t index = 0; (id = throng_client_entity_at(player->client, index)); index++) {
        throng_vec3 seen =
            throng_value_vector(throng_client_entity(player->client, id), "position");
        const throng_entity *truth = ledger_find(made.ledger, id);
        if (!truth->type->position || truth->type->root.words > 80)
            continue;
        checked++;
        assert_true(throng_vec3_distance(seen, entity_position(truth)) < 15);
    }
    assert_true(checked > 10);
    tear_down(&made);
}

TEST(large_events_arrive_once_and_in_order_through_loss_and_reconnection)
{
    fixture made = set_up((stand_options){.seed = 5}, "");
    controls.letter_bytes = 5000;
    stand_player *player = join(&made, (link_faults){0.5, 0.1, 0, 100000});
    uint32_t sent = 0;
    uint32_t received = 0;
    for (int tick = 0; received < 12; tick++) {
        assert_true(tick < 10000);
        sent += sent < 12 && send_count(player);
        if (tick % 400 == 399) {
            stand_leave(player);
            player->wants_to_play = true;
        }
        stand_run_ticks(made.stand, 1);
        for (throng_value letter; (letter = throng_client_next_event(player->client)).field;) {
            assert_int_equal(throng_value_number(letter, "number"), ++received);
            assert_int_equal(throng_value_count(letter, "body"), 5000);
            assert_int_equal(throng_value_bytes(letter, "body")[4999], received + 1);
        }
    }
    assert_int_equal(controls.inputs, 12);
    tear_down(&made);
}

TEST(inputs_apply_once_as_their_numbers_wrap)
{
    fixture made = set_up((stand_options){.seed = 6}, "inputs_per_second=5000");
    stand_player *player = join(&made, (link_faults){0.2, 0.2, 0, 50000});
    for (uint32_t sent = 0, ticks = 0; controls.inputs < 70000; ticks++) {
        assert_true(ticks < 5000);
        while (sent < 70000 && send_count(player))
            sent++;
        stand_run_ticks(made.stand, 1);
    }
    assert_converges(&made);
    assert_int_equal(controls.inputs, 70000);
    tear_down(&made);
}

TEST(a_mirror_that_stalls_past_the_log_starts_again_from_a_keyframe)
{
    fixture made = set_up((stand_options){.seed = 7, .zones = 2}, "");
    stand_player *player = join(&made, (link_faults){0.1});
    assert_converges(&made);
    controls.busyness = 0.3;
    player->mirror->cut_off_until_us = made.stand->now_us + 10000000;
    for (int tick = 0; tick < 260; tick++) {
        stand_run_ticks(made.stand, 1);
        ledger_update(made.ledger);
    }
    assert_false(all_match(&made, NULL));
    assert_converges(&made);
    assert_int_equal(player->connections, 1);
    tear_down(&made);
}

TEST(garbage_from_one_player_is_counted_and_disturbs_nobody)
{
    fixture made = set_up((stand_options){.seed = 8}, "");
    stand_player *honest = join(&made, (link_faults){0});
    assert_converges(&made);
    stand_player *rogue = join(&made, (link_faults){0});
    assert_converges(&made);
    controls.busyness = 0.3;
    rng random = random_stream(8, 8);
    for (int count = 0; count < 20000; count++) {
        uint8_t payload[PACKET_MAX_BYTES + 100];
        size_t size = random_below(&random, count % 10 ? 24 : sizeof payload);
        for (size_t index = 0; index < size; index++)
            payload[index] = (uint8_t)random_below(&random, count % 2 ? 256 : 6);
        mirror_receive(rogue->seat, payload, size);
        if (count % 200 == 0)
            stand_run_ticks(made.stand, 1);
    }
    const uint64_t *counters = mirror_get_status(rogue->mirror->mirror)->counters;
    assert_true(counters[DROP_MALFORMED] > 5000 && counters[DROP_OVERSIZED] > 50);
    controls.busyness = 0;
    stand_run_ticks(made.stand, 100);
    ledger_update(made.ledger);
    assert_int_equal(oracle_count_mismatches(made.game, made.ledger, honest->client, NULL), 0);
    tear_down(&made);
}

int main(int count, char **arguments)
{
    seeds = count > 1 ? g_ascii_strtoull(arguments[1], NULL, 10) : seeds;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_client_converges_on_exactly_its_view),
        cmocka_unit_test(a_whole_snapshot_is_exact_at_once),
        cmocka_unit_test(no_byte_depends_on_anything_hidden),
        cmocka_unit_test(a_budget_is_kept_with_the_avatar_always_in_it),
        cmocka_unit_test(large_events_arrive_once_and_in_order_through_loss_and_reconnection),
        cmocka_unit_test(inputs_apply_once_as_their_numbers_wrap),
        cmocka_unit_test(a_mirror_that_stalls_past_the_log_starts_again_from_a_keyframe),
        cmocka_unit_test(garbage_from_one_player_is_counted_and_disturbs_nobody),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
