/* The clock, interpolation and prediction, over a bad link. */
#include "duel.h"

static const float stride = 7 * 0.04F;

static uint64_t corrections(void)
{
    return throng_client_count(duel.ada->client, THRONG_COUNT_CORRECTIONS);
}

static void walk(intent wanted, int ticks)
{
    for (int tick = 0; tick < ticks; tick++) {
        play(duel.ada, wanted);
        run_ticks(1);
    }
    take_steps(duel.ada);
}

static throng_vec3 on_server(void)
{
    return throng_where(on_owner(avatar_of(duel.ada)), avatar_of(duel.ada)).position;
}

TEST(the_clock_follows_the_server)
{
    duel_start(NULL, 1, BAD_LINK);
    const throng_client *client = duel.ada->client;
    assert_in_range(throng_client_latency_seconds(client) * 1000, 150, 260);
    double estimate = throng_client_server_tick(client);
    assert_float_equal(estimate, (double)throng_tick(on_shard(HOME_SHARD)) - 0.5, 1);
}

TEST(another_player_glides_between_snapshots)
{
    duel_start(NULL, 1, BAD_LINK);
    duel.bob->up = (link_faults){0};
    float last = 0;
    uint32_t uneven = 0;
    for (int tick = 0; tick < 100; tick++) {
        play(duel.bob, (intent){.y = 1});
        run_ticks(1);
        float now = drawn(duel.ada, duel.bob).y;
        uneven += tick > 10 && fabsf(now - last - stride) > stride / 10;
        last = now;
    }
    /* Two snapshots lost in a row outlast the delay. */
    assert_in_range(uneven, 0, 3);
}

TEST(own_movement_shows_at_once)
{
    duel_start(NULL, 1, BAD_LINK);
    play(duel.ada, (intent){0});
    run_ticks(1);
    play(duel.ada, (intent){.x = 1});
    assert_float_equal(predicted(duel.ada).x, 230 + stride, 1e-4);
    run_ticks(1);
    take_steps(duel.ada);
    assert_float_equal(drawn(duel.ada, duel.ada).x, 230 + stride, 1e-4);
    assert_true(throng_value_number(seen(duel.ada, avatar_of(duel.ada)), "position.x") == 230);
}

/* Round and round the fountain, rubbing along it, through all four zones. */
static uint32_t circle_the_fountain(int ticks)
{
    throng_teleport(on_owner(avatar_of(duel.ada)), avatar_of(duel.ada), at(233, 240));
    walk((intent){0}, 15);
    uint32_t crossings = 0;
    for (int tick = 0, side = 0; tick < ticks; tick++) {
        throng_vec3 from = predicted(duel.ada);
        throng_vec3 way =
            throng_vec3_polar(throng_vec3_bearing(from, at(240, 240).position) + 1, 1);
        play(duel.ada, (intent){way.x, way.y});
        throng_vec3 promised = predicted(duel.ada);
        run_ticks(1);
        take_steps(duel.ada);
        assert_true(throng_vec3_distance(predicted(duel.ada), promised) == 0);
        int now = (promised.x > 240) + 2 * (promised.y > 240);
        crossings += now != side;
        side = now;
    }
    return crossings;
}

TEST(crossing_borders_needs_no_correction)
{
    for (uint64_t seed = 1; seed <= 3; seed++) {
        duel_start(NULL, seed, BAD_LINK);
        assert_true(circle_the_fountain(300) >= 5);
        throng_vec3 promised = predicted(duel.ada);
        walk((intent){0}, 15);
        assert_true(throng_vec3_distance(on_server(), promised) == 0);
        assert_int_equal(corrections(), 0);
    }
}

TEST(reconnecting_needs_no_correction_and_leaves_no_backlog)
{
    duel_start(NULL, 1, BAD_LINK);
    duel.ada->up.loss = 1;
    walk((intent){.y = 1}, 40);
    throng_vec3 promised = predicted(duel.ada);
    /* It stops a second ahead of the server. */
    assert_in_range((promised.y - 100) / stride, 15, 25);
    stand_leave(duel.ada);
    duel.ada->up = BAD_LINK;
    duel.ada->wants_to_play = true;
    walk((intent){0}, 150);
    assert_true(throng_vec3_distance(on_server(), promised) == 0);
    assert_int_equal(corrections(), 0);
    assert_in_range(throng_client_latency_seconds(duel.ada->client) * 1000, 150, 300);
}

TEST(a_shove_is_corrected_gently_and_a_teleport_snaps)
{
    duel_start(NULL, 1, BAD_LINK);
    throng_move(on_owner(avatar_of(duel.ada)), avatar_of(duel.ada), (throng_vec3){2, 0, 0});
    for (int tick = 0; tick < 30; tick++) {
        float before = drawn(duel.ada, duel.ada).x;
        walk((intent){0}, 1);
        assert_float_equal(drawn(duel.ada, duel.ada).x, before + 0.4, 0.401);
    }
    assert_float_equal(drawn(duel.ada, duel.ada).x, 232, 0.01);
    assert_int_equal(corrections(), 1);

    throng_teleport(on_owner(avatar_of(duel.ada)), avatar_of(duel.ada), at(243, 150));
    while (predicted(duel.ada).y < 150)
        walk((intent){0}, 1);
    assert_true(throng_vec3_distance(drawn(duel.ada, duel.ada), at(243, 150).position) == 0);
    assert_int_equal(corrections(), 1);
}

TEST(more_steps_give_no_more_speed)
{
    duel_start(NULL, 1, (link_faults){0});
    for (int tick = 0; tick < 50; tick++) {
        for (int extra = 0; extra < 4; extra++)
            send_steer(duel.ada, (intent){.x = 1});
        run_ticks(1);
    }
    assert_in_range((on_server().x - 230) / stride, 50, 50 + 25 + 3);
}

TEST(rejoining_gives_no_more_speed)
{
    for (int ticks_connected = 5; ticks_connected <= 9; ticks_connected++) {
        duel_start(QUICK_WELCOME, 1, (link_faults){0});
        for (int tick = 1; tick <= 200; tick++) {
            for (int extra = 0; extra < 4; extra++)
                send_steer(duel.ada, (intent){.y = 1});
            run_ticks(1);
            if (tick % ticks_connected == 0) {
                stand_leave(duel.ada);
                duel.ada->wants_to_play = true;
            }
        }
        assert_in_range((on_server().y - 100) / stride, 90, 200 + 2 + 5);
    }
}

static void assert_refused(const char *settings, const char *complaint)
{
    throng_error error = {0};
    game_free(game_load(BUILD_DIR "/worlds/realm", settings, &error));
    assert_contains(error.message, complaint);
}

TEST(mistakes_in_the_settings_are_explained)
{
    assert_refused("predict=stear", "no input of the schema; did you mean 'steer'?");
    assert_refused("predict={fields: [health]}", "predict needs the input");
    assert_refused("predict={input: steer, fields: [helth]}", "did you mean 'health'?");
    assert_refused("predict={input: steer, fields: [bag]}", "bag cannot be predicted");
    assert_refused("avatar=monster\npredict={input: steer, fields: [goal]}", "no client sees goal");
    assert_refused("rewind_ms=5000", "use 0 to 2000");
}

int run_prediction_tests(void)
{
    const struct CMUnitTest tests[] = {
        DUEL(the_clock_follows_the_server),
        DUEL(another_player_glides_between_snapshots),
        DUEL(own_movement_shows_at_once),
        DUEL(crossing_borders_needs_no_correction),
        DUEL(reconnecting_needs_no_correction_and_leaves_no_backlog),
        DUEL(a_shove_is_corrected_gently_and_a_teleport_snaps),
        DUEL(more_steps_give_no_more_speed),
        DUEL(rejoining_gives_no_more_speed),
        cmocka_unit_test(mistakes_in_the_settings_are_explained),
    };
    return cmocka_run_group_tests_name("prediction", tests, NULL, NULL);
}
