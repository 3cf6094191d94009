/* Entities, their families and names, and their surroundings. */
#include "trial.h"

static void assert_unchangeable(throng_world *world, throng_id id)
{
    assert_null(trial_rock_edit(world, id));
    assert_false(throng_destroy(world, id));
    assert_false(throng_move(world, id, (throng_vec3){1, 0, 0}));
    assert_false(throng_teleport(world, id, at(1, 1)));
    assert_false(throng_set_parent(world, id, 0));
    assert_false(throng_set_name(world, id, "name"));
    assert_false(throng_set_owner(world, id, 0));
    assert_false(throng_set_seen_by(world, id, 0));
    assert_false(throng_set_group(world, id, 0));
    assert_false(throng_set_view_radius(world, id, 1));
    assert_false(throng_timer_start(world, id, "timer", 1, 0, trial_nudge()));
    assert_false(throng_timer_cancel(world, id, "timer"));
    assert_false(throng_tell_nearby(world, id, 1, trial_nudge()));
    assert_false(throng_enter(world, id, "cave", 0, (throng_vec3){0}));
}

TEST(a_destroyed_reference_is_an_error_that_can_be_handled)
{
    throng_world *world = on_zone(50, 50);
    trial_chest *chest = trial_chest_spawn(world);
    throng_id rock = trial_rock_spawn(world, at(50, 50))->id;
    assert_null(trial_chest_see(world, rock));
    assert_true(throng_destroy(world, chest->id));
    assert_false(trial_chest_slots_add(chest, (trial_pair){0}));

    world = on_owner(rock);
    assert_true(throng_destroy(world, rock));
    assert_false(throng_exists(world, rock));
    assert_null(trial_rock_see(world, rock));
    assert_true(throng_where(world, rock).position.x == 0);
    assert_unchangeable(world, rock);
    assert_unchangeable(world, 0);
    assert_unchangeable(on_shard(HOME_SHARD), DIRECTORY_ID);
    assert_int_not_equal(trial_rock_spawn(on_zone(50, 50), at(50, 50))->id, rock);
}

TEST(a_shadow_can_be_read_and_not_changed)
{
    throng_world *world = on_zone(50, 50);
    trial_rock *spawned = trial_rock_spawn(world, at(185, 50));
    trial_rock_set_purse(spawned, 7);
    throng_id near = spawned->id;
    throng_id far = trial_rock_spawn(world, at(150, 50))->id;
    run_ticks(SETTLE_TICKS);

    world = on_zone(350, 50);
    assert_int_equal(trial_rock_purse(trial_rock_see(world, near)), 7);
    assert_false(throng_exists(world, far));
    assert_unchangeable(world, near);
    TRIAL_EACH_ROCK (world, rock)
        fail();
    throng_id found = 0;
    throng_query_radius(world, at(203, 50), 20, TRIAL_ROCK, &found, 1);
    assert_int_equal(found, near);
    assert_int_equal(throng_query_ray(world, at(203, 50), at(0, 50).position, 0).entity, near);

    throng_move(on_owner(near), near, (throng_vec3){-30, 0, 0});
    run_ticks(SETTLE_TICKS);
    assert_false(throng_exists(on_zone(350, 50), near));
}

TEST(iteration_is_in_order_and_survives_destruction)
{
    throng_world *world = on_zone(50, 50);
    for (int count = 0; count < 10; count++)
        trial_rock_spawn(world, at(50, 50));
    world = on_zone(50, 50);
    throng_id last = 0;
    int visited = 0;
    TRIAL_EACH_ROCK (world, rock) {
        assert_true(rock->id > last);
        last = rock->id;
        visited++;
        throng_destroy(world, rock->id + 1);
        throng_destroy(world, rock->id);
    }
    assert_int_equal(visited, 5);
}

TEST(movement_stops_at_the_map_that_clients_have_too)
{
    stand_player *ada = join_at("ada", 10, 290);
    throng_world *world = on_owner(avatar_of(ada));
    assert_false(throng_move(world, avatar_of(ada), (throng_vec3){NAN, 0, 0}));
    assert_true(throng_move(world, avatar_of(ada), (throng_vec3){20, 2, 0}));
    throng_vec3 end = throng_where(world, avatar_of(ada)).position;
    assert_float_equal(end.x, 19.5, 0.01);
    assert_string_equal(throng_geometry_box(throng_world_geometry(world), 0)->material, "wall");
    throng_vec3 predicted = throng_geometry_move(
        throng_client_geometry(ada->client), at(10, 290).position, (throng_vec3){20, 2, 0}, 0.5F);
    assert_memory_equal(&predicted, &end, sizeof end);
}

TEST(a_walk_goes_round_the_wall_and_over_the_border)
{
    throng_id rock = trial_rock_spawn(on_zone(50, 50), at(10, 295))->id;
    throng_vec3 goal = {215, 295};
    throng_way way =
        throng_path(throng_world_map(on_owner(rock)), at(10, 295).position, goal, 1, NULL, 0);
    assert_int_equal(way.count, 4);
    throng_vec3 memory = {0};
    uint32_t status = THRONG_PATH_FOUND;
    int steps = 0;
    for (; steps < 100 && status == THRONG_PATH_FOUND; steps++) {
        throng_world *world = on_owner(rock);
        status = throng_walk(world, rock, goal, 10 / throng_tick_seconds(world), &memory);
        run_ticks(SETTLE_TICKS);
    }
    assert_int_equal(status, THRONG_PATH_ARRIVED);
    assert_int_equal(steps, ceilf(way.length / 10));
    assert_true(throng_where(on_zone(350, 50), rock).position.x == goal.x);
    assert_int_equal(throng_walk(on_zone(50, 50), rock, goal, 1, &memory), THRONG_PATH_NONE);
}

TEST(children_move_hand_off_and_die_with_their_parent)
{
    stand_player *ada = join_at("ada", 210, 50);
    throng_world *world = on_zone(50, 50);
    throng_id cart = trial_rock_spawn(world, at(190, 50))->id;
    throng_id load = trial_rock_spawn(world, at(187, 51))->id;
    throng_id label = trial_badge_spawn(world)->id;
    assert_true(throng_set_parent(world, load, cart));
    assert_true(throng_set_parent(world, label, load));
    for (int step = 0; step < 13; step++)
        assert_true(throng_move(on_owner(cart), cart, (throng_vec3){1, 0, 0}));
    run_ticks(SETTLE_TICKS);

    world = on_zone(350, 50);
    assert_non_null(trial_badge_edit(world, label));
    assert_true(trial_rock_position(trial_rock_edit(world, load)).x == 200);
    assert_int_equal(throng_child(world, cart, 0), load);
    assert_int_equal(throng_child(world, cart, 1), 0);
    assert_int_equal(throng_parent(world, label), load);
    assert_false(throng_teleport(world, load, at(0, 0)));
    assert_int_equal(throng_client_parent(ada->client, label), load);
    assert_true(throng_value_number(seen(ada, load), "position.x") == 200);

    throng_destroy(world, cart);
    assert_false(throng_exists(world, label));
    run_ticks(SETTLE_TICKS);
    assert_int_equal(throng_client_entity_count(ada->client), 1);
    assert_false(throng_exists(on_zone(50, 50), load));
}

TEST(a_child_is_seen_with_its_parent_until_set_free)
{
    stand_player *ada = join_at("ada", 50, 50);
    throng_world *world = on_zone(350, 50);
    throng_id rock = trial_rock_spawn(world, at(350, 50))->id;
    throng_id label = trial_badge_spawn(world)->id;
    throng_set_parent(world, label, rock);
    run_ticks(SETTLE_TICKS);
    assert_null(seen(ada, label).field);
    teleport(rock, at(60, 50));
    assert_non_null(seen(ada, label).field);
    throng_set_seen_by(on_owner(rock), rock, rock);
    run_ticks(SETTLE_TICKS);
    assert_null(seen(ada, label).field);

    assert_true(throng_set_parent(on_owner(label), label, 0));
    throng_destroy(on_owner(rock), rock);
    run_ticks(SETTLE_TICKS);
    assert_non_null(seen(ada, label).field);
    assert_int_equal(shard_of(on_owner(label)), HOME_SHARD);
}

TEST(a_family_has_no_loops_and_four_levels)
{
    stand_player *ada = join_at("ada", 50, 50);
    throng_world *world = on_zone(50, 50);
    throng_id line[6];
    for (int level = 0; level < 6; level++) {
        line[level] = trial_rock_spawn(world, at(50, 50))->id;
        assert_true(!level ||
                    throng_set_parent(world, line[level], line[level - 1]) == (level <= 4));
    }
    assert_false(throng_set_parent(world, line[0], line[5]));
    assert_false(throng_set_parent(world, line[3], line[4]));
    assert_false(throng_set_parent(world, line[5], line[5]));
    assert_false(throng_set_parent(world, line[5], trial_badge_spawn(world)->id));
    assert_false(throng_set_parent(world, avatar_of(ada), line[5]));
    run_ticks(SETTLE_TICKS);
    assert_non_null(seen(ada, line[4]).field);
}

TEST(a_name_is_found_from_any_shard_and_goes_to_its_latest_taker)
{
    throng_world *world = on_zone(50, 50);
    throng_id first = trial_rock_spawn(world, at(50, 50))->id;
    throng_id second = trial_rock_spawn(world, at(50, 50))->id;
    assert_true(throng_set_name(world, first, "old"));
    assert_true(throng_set_name(world, first, "king"));
    run_ticks(SETTLE_TICKS);
    world = on_zone(350, 50);
    assert_int_equal(throng_find_name(world, "king"), first);
    assert_int_equal(throng_find_name(world, "old"), 0);
    assert_int_equal(throng_find_account(world, "king"), 0);

    throng_set_name(on_owner(second), second, "king");
    throng_destroy(on_owner(first), first);
    run_ticks(SETTLE_TICKS);
    assert_int_equal(throng_find_name(on_zone(350, 50), "king"), second);
    throng_destroy(on_owner(second), second);
    run_ticks(SETTLE_TICKS);
    assert_int_equal(throng_find_name(on_zone(350, 50), "king"), 0);
}

TEST(time_assets_and_a_bounded_log_are_at_hand)
{
    uint64_t before = throng_tick(on_zone(50, 50));
    throng_world *world = on_zone(50, 50);
    assert_int_equal(throng_tick(world), before + 1);
    assert_true(throng_tick_seconds(world) == 0.04F);
    assert_float_equal(throng_time(world), (before + 1) * 0.04, 1e-6);
    assert_true(*(const double *)throng_assets(world) == 9.5);
    for (int line = 1; line <= 150; line++)
        throng_log(world, "line\n%d", line);
    assert_string_equal(trial.line, "line 100");
    run_ticks(26);
    throng_log(on_zone(50, 50), "later");
    assert_int_equal(trial.line_count, 101);
    assert_int_equal(trial.world_starts, 1);
}

/* Rocks wander over the border at random. Returns a hash of their ids and where they end. */
static uint64_t wander(uint64_t seed)
{
    trial_start(seed);
    uint64_t hash = 0;
    for (int turn = 0; turn < 60; turn++) {
        throng_world *world = on_zone(turn % 2 ? 50 : 350, 50);
        uint32_t row = throng_random_below(world, 5);
        float x = throng_random(world, 195, 205);
        assert_true(row < 5 && x >= 195 && x < 205);
        trial_rock_spawn(world, at(x, 50 + row));
        TRIAL_EACH_ROCK (world, rock) {
            throng_move(world, rock->id, throng_vec3_polar(throng_random(world, 0, 7), 3));
            hash = random_mix(hash + rock->id + (uint64_t)(trial_rock_position(rock).x * 1e5));
        }
    }
    return hash;
}

TEST(the_same_seed_gives_the_same_world)
{
    uint64_t first = wander(7);
    assert_int_equal(wander(7), first);
    assert_int_not_equal(wander(8), first);
}

int run_entity_tests(void)
{
    const struct CMUnitTest tests[] = {
        TRIAL(a_destroyed_reference_is_an_error_that_can_be_handled),
        TRIAL(a_shadow_can_be_read_and_not_changed),
        TRIAL(iteration_is_in_order_and_survives_destruction),
        TRIAL(movement_stops_at_the_map_that_clients_have_too),
        TRIAL(a_walk_goes_round_the_wall_and_over_the_border),
        TRIAL(children_move_hand_off_and_die_with_their_parent),
        TRIAL(a_child_is_seen_with_its_parent_until_set_free),
        TRIAL(a_family_has_no_loops_and_four_levels),
        TRIAL(a_name_is_found_from_any_shard_and_goes_to_its_latest_taker),
        TRIAL(time_assets_and_a_bounded_log_are_at_hand),
        TRIAL(the_same_seed_gives_the_same_world),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
