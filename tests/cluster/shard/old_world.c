/* A world that is years old: its ids are near the top of 64 bits, and whatever it counts in 32 is
   about to wrap. */
#include "trial.h"

#include "cluster/shard/world.h"

#define ABOUT_TO_WRAP (UINT32_MAX - 3)
/* Forty years of ticks, with the same low bits. */
#define OLD_TICK (UINT64_C(7) << 32 | (UINT32_MAX - 30))

static bool recall(void *user, layout *plan, saved_world *saved)
{
    (void)user;
    (void)saved;
    plan->first_tick = OLD_TICK;
    plan->first_id_block = (1 << 28) - 64;
    plan->last_shard = MIRROR_ADDRESS_BIT - 100;
    return true;
}

static int set_up(void **state)
{
    (void)state;
    trial_start_with((stand_options){.first_number = UINT32_MAX - 40, .recall = recall});
    return 0;
}

#define OLD(name) cmocka_unit_test_setup_teardown(name, set_up, trial_tear_down)

static void set_head_word(throng_id entity, uint32_t offset, uint32_t word)
{
    entity_set_word(world_owned(on_owner(entity), entity), offset, word);
}

TEST(ticks_pass_32_bits_under_timers_and_clients)
{
    stand_player *ada = join_at("ada", 50, 50);
    throng_world *world = on_owner(avatar_of(ada));
    uint64_t started = throng_tick(world);
    assert_in_range(started, OLD_TICK, OLD_TICK + 30);
    throng_timer_start(world, avatar_of(ada), "alarm", 2, 0, trial_note(1));
    run_ticks(60);
    assert_int_equal(trial.event_count, 1);
    assert_int_equal(trial.events[0].tick, started + 50);
    assert_in_range(throng_client_tick(ada->client), started + 59, started + 61);
    assert_non_null(seen(ada, avatar_of(ada)).field);
}

TEST(instances_with_huge_ids_are_seen_and_kept_apart)
{
    stand_player *players[2];
    throng_id rocks[2];
    for (int index = 0; index < 2; index++) {
        players[index] = join_at(index ? "bob" : "ada", 50, 50);
        throng_id avatar = avatar_of(players[index]);
        assert_true(throng_enter(on_owner(avatar), avatar, "cave", avatar, at(50, 50).position));
        run_ticks(3 * SETTLE_TICKS);
        rocks[index] = trial.cave_rock;
        assert_true(shard_of(on_owner(avatar)) > MIRROR_ADDRESS_BIT - 100);
    }
    for (int index = 0; index < 2; index++) {
        assert_non_null(seen(players[index], rocks[index]).field);
        assert_int_equal(throng_client_entity_count(players[index]->client), 2);
    }
    /* An instance takes only a small part of a block. */
    assert_int_equal(layout_id_blocks(director_get_layout(stand_director(trial.stand))), 4);
}

TEST(a_shard_that_runs_low_on_ids_gets_more_and_never_takes_anothers)
{
    throng_world *world = on_zone(50, 50);
    throng_id first_of_next_zone = layout_id_floor(world->plan, &world->self) + ID_BLOCK + 1;
    world->last_id = first_of_next_zone - 3;
    run_ticks(2 * SETTLE_TICKS);
    assert_int_equal(trial_rock_spawn(on_zone(350, 50), at(350, 50))->id, first_of_next_zone);
    throng_id last = first_of_next_zone + ID_BLOCK - 1;
    for (int count = 0; count < 6; count++) {
        throng_id id = trial_rock_spawn(on_zone(50, 50), at(50, 50))->id;
        assert_int_equal(id, last + 1);
        last = id;
        run_ticks(1);
        assert_true(director_move(stand_director(trial.stand), 2, 0, NULL));
        run_ticks(SETTLE_TICKS);
    }
}

TEST(hand_offs_are_counted_round_32_bits)
{
    stand_player *ada = join_at("ada", 200, 50);
    for (int from = 190; from <= 210; from += 20) {
        float to = (float)(400 - from);
        throng_id rock = trial_rock_spawn(on_zone((float)from, 50), at((float)from, 50))->id;
        /* In steps, since a count can be told only from one within half the way round. */
        for (uint32_t third = 1; third <= 3; third++) {
            set_head_word(rock, HEAD_HANDOFFS, UINT32_MAX / 3 * third);
            run_ticks(2);
        }
        /* The mirror then reads both frames at once, and for one of the rocks the later first. */
        ada->mirror->paused_until_us = trial.stand->now_us + 200000;
        teleport(rock, at(to, 50));
        run_ticks(40);
        assert_true(throng_value_number(seen(ada, rock), "position.x") == to);
        throng_destroy(on_owner(rock), rock);
        run_ticks(SETTLE_TICKS);
        assert_null(seen(ada, rock).field);
    }
}

static void rejoin(stand_player *player)
{
    stand_leave(player);
    player->wants_to_play = true;
    run_ticks(2 * SETTLE_TICKS);
}

TEST(inputs_and_mail_are_counted_round_32_bits)
{
    stand_player *ada = join_at("ada", 50, 50);
    throng_id avatar = avatar_of(ada);
    stand_leave(ada);
    set_head_word(avatar, HEAD_LAST_INPUT, ABOUT_TO_WRAP);
    set_head_word(avatar, HEAD_MAIL_COUNT, ABOUT_TO_WRAP);
    throng_world *world = on_owner(avatar);
    for (uint32_t number = 1; number <= 8; number++)
        throng_tell(world, 0, avatar, trial_note(number));
    run_ticks(2);
    rejoin(ada);
    for (uint32_t number = 1; number <= 8; number++) {
        assert_int_equal(next_note(ada), number);
        throng_value_set_number(throng_client_begin_input(ada->client, "order"), "amount",
                                number % 5);
        assert_true(throng_client_send_input(ada->client));
        run_ticks(3);
        assert_int_equal(trial.order.amount, number % 5);
    }
    const throng_entity *entity = world_owned(on_owner(avatar), avatar);
    assert_int_equal(entity_attachments(entity, ATTACHED_MAIL).count, 0);
    rejoin(ada);
    assert_int_equal(next_note(ada), 0);
}

int run_old_world_tests(void)
{
    const struct CMUnitTest tests[] = {
        OLD(ticks_pass_32_bits_under_timers_and_clients),
        OLD(instances_with_huge_ids_are_seen_and_kept_apart),
        OLD(a_shard_that_runs_low_on_ids_gets_more_and_never_takes_anothers),
        OLD(hand_offs_are_counted_round_32_bits),
        OLD(inputs_and_mail_are_counted_round_32_bits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
