/* Joining and leaving, who sees what, and instances. */
#include "trial.h"

TEST(an_account_keeps_its_avatar_for_the_grace_period)
{
    stand_player *ada = join_at("ada", 50, 50);
    throng_id avatar = avatar_of(ada);
    assert_int_equal(throng_find_account(on_zone(350, 50), "ada"), avatar);
    throng_world *world = on_owner(avatar);
    assert_string_equal(throng_account(world, avatar), "ada");
    assert_null(throng_account(world, trial_rock_spawn(world, at(0, 0))->id));
    assert_true(throng_is_connected(world, avatar));
    throng_set_name(world, avatar, "ada");
    throng_set_name(world, avatar, "queen");

    stand_leave(ada);
    run_ticks(SETTLE_TICKS);
    assert_false(throng_is_connected(on_owner(avatar), avatar));
    ada->wants_to_play = true;
    run_ticks(40);
    assert_true(avatar_of(ada) == avatar && trial.joins == 1 && trial.leaves == 0);

    stand_leave(ada);
    run_ticks(40);
    assert_int_equal(trial.leaves, 1);
    world = on_zone(50, 50);
    assert_false(throng_exists(world, avatar));
    assert_int_equal(throng_find_account(world, "ada"), 0);
    assert_int_equal(throng_find_name(world, "queen"), 0);
}

TEST(no_tick_sees_an_avatar_before_it_has_joined)
{
    join_as("ada");
    assert_int_equal(trial.unjoined_ticks, 0);
}

TEST(destroying_an_avatar_disconnects_its_player)
{
    stand_player *ada = join_as("ada");
    throng_destroy(on_owner(avatar_of(ada)), avatar_of(ada));
    run_ticks(SETTLE_TICKS);
    assert_int_equal(throng_client_state(ada->client), THRONG_CLIENT_REFUSED);
    assert_int_equal(trial.leaves, 0);
}

TEST(mail_that_was_acknowledged_is_not_told_to_the_next_client)
{
    stand_player *ada = join_as("ada");
    throng_id avatar = avatar_of(ada);
    /* One reply answers the mail of several beats, and is her last. */
    ada->up.loss = 1;
    for (uint32_t number = 1; number <= 3; number++) {
        throng_tell(on_owner(avatar), 0, avatar, trial_note(number));
        run_ticks(3);
        assert_int_equal(next_note(ada), number);
    }
    uint8_t reply[1200];
    size_t size = throng_client_reply(ada->client, reply);
    mirror_receive(ada->seat, reply, size);
    stand_leave(ada);
    stand_player *again = join_as("ada");
    run_ticks(SETTLE_TICKS);
    assert_true(avatar_of(again) == avatar && next_note(again) == 0);
}

TEST(inputs_are_brought_within_their_ranges)
{
    stand_player *ada = join_as("ada");
    throng_value order = throng_client_begin_input(ada->client, "order");
    throng_value_set_number(order, "amount", -900);
    throng_value_set_number(order, "speed", 50);
    assert_true(throng_client_send_input(ada->client));
    run_ticks(SETTLE_TICKS);
    assert_true(trial.order.amount == -5 && trial.order.speed == 2);
}

static throng_client *join_expecting(const char *account, const char *expects)
{
    const throng_client_options options = {sizeof options, .expects = expects};
    stand_player *player = stand_join(trial.stand, account, &options);
    run_ticks(2 * SETTLE_TICKS);
    return player->client;
}

TEST(an_older_client_plays_and_an_impossible_one_is_told_why)
{
    assert_int_equal(throng_client_state(join_expecting("new", TRIAL_EXPECTS)),
                     THRONG_CLIENT_PLAYING);
    assert_int_equal(throng_client_state(join_expecting("old", "player.name:text order.speed")),
                     THRONG_CLIENT_PLAYING);
    throng_client *client = join_expecting("newer", "player.mana:number");
    assert_int_equal(throng_client_state(client), THRONG_CLIENT_REFUSED);
    assert_contains(throng_client_reason(client), "needs player.mana");
    assert_contains(throng_client_reason(join_expecting("other", "player.name:number")),
                    "has it as text");
}

static void assert_reads(const stand_player *viewer, throng_id entity, int team_plan, int purse)
{
    assert_non_null(seen(viewer, entity).field);
    assert_int_equal(throng_value_number(seen(viewer, entity), "team_plan"), team_plan);
    assert_int_equal(throng_value_number(seen(viewer, entity), "purse"), purse);
    assert_null(throng_value_at(seen(viewer, entity), "secret").field);
}

TEST(group_fields_entities_and_mail_follow_membership)
{
    stand_player *ada = join_at("ada", 195, 50);
    stand_player *bob = join_at("bob", 205, 50);
    throng_id hero = avatar_of(ada);
    throng_world *world = on_owner(hero);
    throng_id team = trial_badge_spawn(world)->id;
    throng_set_seen_by(world, team, team);
    throng_set_group(world, hero, team);
    trial_player_set_team_plan(trial_player_edit(world, hero), 1);
    trial_player_set_purse(trial_player_edit(world, hero), 2);
    run_ticks(SETTLE_TICKS);
    assert_reads(ada, hero, 1, 2);
    assert_reads(bob, hero, 0, 0);
    assert_null(seen(bob, team).field);

    world = on_owner(hero);
    throng_group_add(world, team, avatar_of(bob));
    throng_group_tell(world, 0, team, trial_note(1));
    run_ticks(SETTLE_TICKS);
    assert_reads(bob, hero, 1, 0);
    assert_non_null(seen(bob, team).field);
    assert_true(next_note(bob) == 1 && next_note(ada) == 0);

    throng_group_remove(on_owner(hero), team, avatar_of(bob));
    run_ticks(SETTLE_TICKS);
    assert_reads(bob, hero, 0, 0);
    assert_null(seen(bob, team).field);

    throng_group_add(on_owner(hero), team, avatar_of(bob));
    run_ticks(SETTLE_TICKS);
    throng_destroy(on_owner(team), team);
    run_ticks(SETTLE_TICKS);
    assert_reads(bob, hero, 0, 0);
}

TEST(owner_fields_and_hidden_entities_follow_the_owner)
{
    stand_player *ada = join_at("ada", 50, 50);
    stand_player *bob = join_at("bob", 55, 50);
    throng_world *world = on_zone(50, 50);
    trial_rock *spawned = trial_rock_spawn(world, at(52, 50));
    throng_id rock = spawned->id;
    trial_rock_set_purse(spawned, 3);
    assert_true(throng_set_owner(world, rock, avatar_of(ada)));
    assert_false(throng_set_owner(world, avatar_of(bob), avatar_of(ada)));
    run_ticks(SETTLE_TICKS);
    assert_reads(ada, rock, 0, 3);
    assert_reads(bob, rock, 0, 0);

    throng_set_parent(on_owner(rock), rock, avatar_of(bob));
    run_ticks(SETTLE_TICKS);
    assert_reads(ada, rock, 0, 0);
    throng_set_seen_by(on_owner(rock), rock, rock);
    run_ticks(SETTLE_TICKS);
    assert_null(seen(ada, rock).field);
    assert_reads(bob, rock, 0, 3);
}

TEST(view_radius_goes_by_type_and_by_player)
{
    stand_player *ada = join_at("ada", 170, 50);
    throng_world *world = on_zone(50, 50);
    throng_id near_rock = trial_rock_spawn(world, at(209, 50))->id;
    throng_id far_rock = trial_rock_spawn(world, at(211, 50))->id;
    throng_id beacon = trial_beacon_spawn(world, at(249, 50))->id;
    throng_id past_any_view = trial_rock_spawn(world, at(331, 50))->id;
    const struct {
        float radius;
        bool near_rock, far_rock, beacon;
    } cases[] = {{0, 1, 0, 1}, {39.2F, 1, 0, 0}, {10, 0, 0, 0}, {1000, 1, 1, 1}, {0, 1, 0, 1}};
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        throng_set_view_radius(on_owner(avatar_of(ada)), avatar_of(ada), cases[index].radius);
        run_ticks(2 * SETTLE_TICKS);
        assert_int_equal(seen(ada, near_rock).field != NULL, cases[index].near_rock);
        assert_int_equal(seen(ada, far_rock).field != NULL, cases[index].far_rock);
        assert_int_equal(seen(ada, beacon).field != NULL, cases[index].beacon);
        assert_null(seen(ada, past_any_view).field);
    }
}

TEST(a_teleport_snaps_and_a_hand_off_does_not)
{
    stand_player *ada = join_at("ada", 195, 50);
    throng_id rock = trial_rock_spawn(on_zone(50, 50), at(198, 50))->id;
    for (int step = 0; step < 10; step++)
        throng_move(on_owner(rock), rock, (throng_vec3){1, 0, 0});
    run_ticks(SETTLE_TICKS);
    assert_true(throng_value_number(seen(ada, rock), "position.x") == 208);
    assert_int_equal(throng_client_teleports(ada->client, rock), 0);
    teleport(rock, at(190, 55));
    assert_true(throng_value_number(seen(ada, rock), "position.x") == 190);
    assert_int_equal(throng_client_teleports(ada->client, rock), 1);
}

static throng_id enter_cave(const stand_player *player, throng_id party)
{
    throng_id avatar = avatar_of(player);
    assert_true(throng_enter(on_owner(avatar), avatar, "cave", party, at(50, 50).position));
    run_ticks(3 * SETTLE_TICKS);
    return throng_where(on_owner(avatar), avatar).instance;
}

static uint32_t count_shards(void)
{
    return director_get_layout(stand_director(trial.stand))->shards.count;
}

TEST(instances_go_by_party_and_by_head_count)
{
    stand_player *players[6];
    for (int index = 0; index < 6; index++)
        players[index] = join_at((char[]){(char)('a' + index), 0}, 50, 50);
    throng_id shared = enter_cave(players[0], 0);
    throng_id of_party = enter_cave(players[1], 77);
    assert_true(shared && of_party && shared != of_party);
    assert_int_equal(enter_cave(players[2], 77), of_party);
    assert_int_equal(enter_cave(players[3], 0), shared);
    assert_int_equal(enter_cave(players[3], 0), shared);
    throng_id overflow = enter_cave(players[4], 0);
    assert_true(overflow && overflow != shared && overflow != of_party);
    assert_int_equal(trial.instance_starts, 3);
    assert_int_equal(count_shards(), 4);

    assert_int_equal(throng_client_entity_count(players[0]->client), 3);
    assert_non_null(seen(players[0], avatar_of(players[3])).field);
    assert_non_null(seen(players[4], trial.cave_rock).field);
    assert_int_equal(throng_client_entity_count(players[5]->client), 1);

    throng_id outsider = avatar_of(players[5]);
    assert_false(throng_enter(on_owner(outsider), outsider, "cavern", 0, (throng_vec3){0}));
    assert_contains(trial.line, "no 'cavern'");
    teleport(outsider, (throng_place){{50, 50, 0}, overflow});
    run_ticks(SETTLE_TICKS);
    assert_non_null(seen(players[5], trial.cave_rock).field);
}

TEST(an_instance_goes_with_all_in_it_after_its_last_avatar)
{
    stand_player *ada = join_as("ada");
    stand_player *bob = join_as("bob");
    throng_id cave = enter_cave(ada, 0);
    enter_cave(bob, 0);
    throng_set_name(on_owner(trial.cave_rock), trial.cave_rock, "altar");
    teleport(avatar_of(ada), at(50, 50));
    run_ticks(100);
    assert_non_null(seen(bob, trial.cave_rock).field);

    stand_leave(bob);
    run_ticks(130);
    assert_int_equal(count_shards(), 3);
    assert_int_equal(throng_find_name(on_shard(HOME_SHARD), "altar"), 0);

    teleport(avatar_of(ada), (throng_place){{60, 50, 0}, cave});
    assert_int_equal(throng_where(on_zone(50, 50), avatar_of(ada)).position.x, 60);
    assert_int_equal(throng_where(on_zone(50, 50), avatar_of(ada)).instance, 0);
    assert_int_not_equal(enter_cave(ada, 0), cave);
}

int run_player_tests(void)
{
    const struct CMUnitTest tests[] = {
        TRIAL(an_account_keeps_its_avatar_for_the_grace_period),
        TRIAL(no_tick_sees_an_avatar_before_it_has_joined),
        TRIAL(destroying_an_avatar_disconnects_its_player),
        TRIAL(mail_that_was_acknowledged_is_not_told_to_the_next_client),
        TRIAL(inputs_are_brought_within_their_ranges),
        TRIAL(an_older_client_plays_and_an_impossible_one_is_told_why),
        TRIAL(group_fields_entities_and_mail_follow_membership),
        TRIAL(owner_fields_and_hidden_entities_follow_the_owner),
        TRIAL(view_radius_goes_by_type_and_by_player),
        TRIAL(a_teleport_snaps_and_a_hand_off_does_not),
        TRIAL(instances_go_by_party_and_by_head_count),
        TRIAL(an_instance_goes_with_all_in_it_after_its_last_avatar),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
