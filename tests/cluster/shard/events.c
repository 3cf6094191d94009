/* Events, timers and groups. */
#include "trial.h"

static throng_id make_rock(float x)
{
    return trial_rock_spawn(on_zone(x, 50), at(x, 50))->id;
}

TEST(events_arrive_once_and_in_order_while_their_entity_changes_shard)
{
    throng_id sender = make_badge();
    throng_id rock = make_rock(50);
    for (uint32_t number = 1; number <= 30; number++) {
        throng_send(on_owner(sender), sender, rock, trial_note(number));
        throng_teleport(on_owner(rock), rock, at(number % 2 ? 350 : 50, 50));
    }
    run_ticks(SETTLE_TICKS);
    assert_int_equal(trial.event_count, 30);
    for (uint32_t index = 0; index < 30; index++) {
        const heard_event *heard = &trial.events[index];
        assert_int_equal(heard->number, index + 1);
        assert_true(heard->to == rock && heard->from == sender && !heard->returned);
    }
}

TEST(what_cannot_be_delivered_comes_back)
{
    throng_id sender = make_rock(50);
    throng_id gone = make_rock(350);
    throng_id no_player = make_rock(350);
    throng_destroy(on_owner(gone), gone);
    throng_world *world = on_owner(sender);
    throng_send(world, sender, gone, trial_note(1));
    throng_group_send(world, sender, gone, trial_note(2));
    throng_tell(world, sender, no_player, trial_note(3));
    throng_send(world, 0, gone, trial_note(4));
    throng_send(world, sender, 0, trial_note(5));
    throng_send(world, 0, 0, trial_note(6));
    run_ticks(SETTLE_TICKS);
    assert_int_equal(trial.event_count, 4);
    /* Only those for one target keep their order. */
    uint32_t next_for_gone = 1;
    for (uint32_t index = 0; index < 4; index++) {
        const heard_event *heard = &trial.events[index];
        assert_true(heard->returned && heard->to == sender);
        if (heard->from == gone)
            assert_int_equal(heard->number, next_for_gone++);
        else
            assert_int_equal(heard->number, heard->from == no_player ? 3 : 5);
        assert_true(heard->from == gone || heard->from == no_player || !heard->from);
    }
    assert_int_equal(next_for_gone, 3);
}

TEST(timers_fire_repeat_and_are_replaced_or_cancelled)
{
    throng_id rock = make_rock(50);
    throng_world *world = on_owner(rock);
    uint64_t began = throng_tick(world);
    assert_true(throng_timer_start(world, rock, "once", 0.04, 0, trial_note(9)));
    throng_timer_start(world, rock, "once", 0.4, 0, trial_note(1));
    throng_timer_start(world, rock, "beat", 0, 0.24, trial_note(2));
    throng_timer_start(world, rock, "never", 0.2, 0, trial_note(9));
    assert_float_equal(throng_timer_left(world, rock, "once"), 0.4, 1e-6);
    assert_true(throng_timer_cancel(world, rock, "never"));
    assert_false(throng_timer_cancel(world, rock, "never"));
    run_ticks(15);
    world = on_owner(rock);
    assert_true(throng_timer_left(world, rock, "once") == -1);
    throng_destroy(world, rock);
    run_ticks(15);

    const uint32_t expected[][2] = {{1, 2}, {7, 2}, {10, 1}, {13, 2}};
    assert_int_equal(trial.event_count, COUNT_OF(expected));
    for (size_t index = 0; index < COUNT_OF(expected); index++) {
        assert_int_equal(trial.events[index].tick, began + expected[index][0]);
        assert_int_equal(trial.events[index].number, expected[index][1]);
        assert_int_equal(trial.events[index].from, rock);
    }
}

TEST(a_timer_keeps_its_beat_across_hand_offs)
{
    throng_id rock = make_rock(50);
    throng_world *world = on_owner(rock);
    uint64_t began = throng_tick(world);
    throng_timer_start(world, rock, "beat", 0.2, 0.2, trial_nudge());
    for (int turn = 0; throng_tick(world) < began + 52; turn++) {
        throng_teleport(world, rock, at(turn % 2 ? 50 : 350, 50));
        world = on_owner(rock);
    }
    assert_int_equal(trial.event_count, 10);
    for (uint32_t index = 0; index < 10; index++)
        assert_in_range(trial.events[index].tick - began - 5 * index, 5, 6);

    /* To a shard that has never known of the timer. */
    throng_timer_cancel(world, rock, "beat");
    throng_timer_start(world, rock, "once", 0.4, 0, trial_note(1));
    teleport(rock, at(400 - throng_where(world, rock).position.x, 50));
    run_ticks(SETTLE_TICKS);
    assert_int_equal(trial.event_count, 11);
}

TEST(a_timer_outlives_its_node)
{
    throng_id rock = make_rock(50);
    throng_world *world = on_owner(rock);
    uint32_t shard = shard_of(world);
    throng_timer_start(world, rock, "soon", 0.4, 0, trial_note(1));
    run_ticks(2);
    stand_crash(stand_node_of(trial.stand, shard));
    run_ticks(60);
    assert_int_equal(trial.event_count, 1);
    assert_int_equal(trial.world_starts, 1);
}

TEST(a_group_reaches_its_members_on_every_shard)
{
    throng_id group = make_badge();
    throng_id west = make_rock(50);
    throng_id east = make_rock(350);
    throng_id quitter = make_rock(350);
    throng_world *world = on_zone(50, 50);
    const throng_id added[] = {west, east, east, quitter, 12345};
    for (size_t index = 0; index < COUNT_OF(added); index++)
        throng_group_add(world, group, added[index]);
    throng_group_remove(world, group, quitter);
    run_ticks(SETTLE_TICKS);

    world = on_zone(350, 50);
    assert_int_equal(throng_group_size(world, group), 2);
    assert_int_equal(throng_group_member(world, group, 0), MIN(west, east));
    assert_int_equal(throng_group_member(world, group, 2), 0);
    throng_group_send(world, quitter, group, trial_note(1));
    run_ticks(SETTLE_TICKS);
    assert_int_equal(trial.event_count, 2);
    assert_int_equal(trial.events[0].to ^ trial.events[1].to, west ^ east);
    assert_int_equal(trial.events[0].from, quitter);

    throng_destroy(on_owner(west), west);
    run_ticks(SETTLE_TICKS);
    assert_int_equal(throng_group_size(on_zone(350, 50), group), 1);
}

TEST(mail_larger_than_a_datagram_arrives_in_order_through_loss)
{
    stand_player *ada = join_as("ada");
    ada->down = ada->up = (link_faults){0.3, 0.1, 0, 100000};
    g_autofree char *text = g_strnfill(6000, 'x');
    throng_world *world = on_shard(HOME_SHARD);
    for (int letter = 0; letter < 5; letter++) {
        text[5999] = (char)('a' + letter);
        throng_tell(world, 0, avatar_of(ada), trial_letter(text));
    }
    run_ticks(300);
    for (int letter = 0; letter < 5; letter++) {
        text[5999] = (char)('a' + letter);
        assert_string_equal(throng_value_text(throng_client_next_event(ada->client), "text"), text);
    }
    assert_null(throng_client_next_event(ada->client).field);
}

TEST(mail_waits_for_an_absent_player_until_too_much_does)
{
    stand_player *ada = join_as("ada");
    throng_id sender = make_badge();
    stand_leave(ada);
    throng_world *world = on_owner(sender);
    for (uint32_t number = 1; number <= 1025; number++)
        throng_tell(world, sender, avatar_of(ada), trial_note(number));
    run_ticks(SETTLE_TICKS);
    assert_true(trial.event_count == 1 && trial.events[0].returned);
    ada->wants_to_play = true;
    run_ticks(40);
    for (uint32_t number = 1; number <= 1024; number++)
        assert_int_equal(next_note(ada), number);
    assert_int_equal(next_note(ada), 0);
}

TEST(nearby_events_cross_borders_and_respect_stealth)
{
    stand_player *thief = join_at("thief", 195, 50);
    stand_player *ally = join_at("ally", 205, 50);
    stand_player *guard = join_at("guard", 206, 50);
    stand_player *distant = join_at("distant", 220, 50);
    throng_id gang = make_badge();
    throng_group_add(on_owner(gang), gang, avatar_of(ally));
    run_ticks(SETTLE_TICKS);

    throng_world *world = on_owner(avatar_of(thief));
    throng_set_seen_by(world, avatar_of(thief), gang);
    assert_true(throng_tell_nearby(world, avatar_of(thief), 15, trial_note(1)));
    throng_set_seen_by(world, avatar_of(thief), 0);
    throng_tell_nearby(world, avatar_of(thief), 15, trial_note(2));
    assert_false(throng_tell_nearby(on_owner(gang), gang, 15, trial_note(3)));
    run_ticks(SETTLE_TICKS);
    assert_int_equal(next_note(thief), 1);
    assert_int_equal(next_note(ally), 1);
    assert_int_equal(next_note(guard), 2);
    assert_int_equal(next_note(guard), 0);
    assert_int_equal(next_note(distant), 0);
}

int run_event_tests(void)
{
    const struct CMUnitTest tests[] = {
        TRIAL(events_arrive_once_and_in_order_while_their_entity_changes_shard),
        TRIAL(what_cannot_be_delivered_comes_back),
        TRIAL(timers_fire_repeat_and_are_replaced_or_cancelled),
        TRIAL(a_timer_keeps_its_beat_across_hand_offs),
        TRIAL(a_timer_outlives_its_node),
        TRIAL(a_group_reaches_its_members_on_every_shard),
        TRIAL(mail_larger_than_a_datagram_arrives_in_order_through_loss),
        TRIAL(mail_waits_for_an_absent_player_until_too_much_does),
        TRIAL(nearby_events_cross_borders_and_respect_stealth),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
