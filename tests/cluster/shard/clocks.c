/* World time, on machines whose clocks drift and have nothing in common. */
#include "trial.h"

enum { TICKS_A_SECOND = 25, ONE_PERCENT_PPM = 10000 };

static stand_process *process_of(process_role role)
{
    for (uint32_t index = 0;; index++) {
        if (trial.stand->processes.items[index]->role == role)
            return trial.stand->processes.items[index];
    }
}

/* The first zone's node runs fast, and the second's slow. */
static void start_drifting(void)
{
    stand_node_of(trial.stand, 2)->drift_ppm = ONE_PERCENT_PPM;
    stand_node_of(trial.stand, 3)->drift_ppm = -ONE_PERCENT_PPM;
}

static void start_timer(float x, double seconds)
{
    throng_world *world = on_zone(x, 50);
    throng_id rock = trial_rock_spawn(world, at(x, 50))->id;
    assert_true(throng_timer_start(world, rock, "alarm", seconds, 0, trial_note(1)));
}

/* In true time. */
static uint32_t ticks_until_event(void)
{
    uint32_t ticks = 0;
    for (uint32_t before = trial.event_count; trial.event_count == before; ticks++) {
        assert_true(ticks < 1000 * TICKS_A_SECOND);
        run_ticks(1);
    }
    return ticks;
}

TEST(timers_keep_the_directors_pace_on_a_fast_node_and_a_slow_one)
{
    start_drifting();
    for (int x = 50; x <= 350; x += 300) {
        start_timer((float)x, 100);
        assert_in_range(ticks_until_event(), 100 * TICKS_A_SECOND - 1, 100 * TICKS_A_SECOND + 2);
    }
}

TEST(with_no_director_nodes_keep_together_and_the_next_one_catches_up)
{
    stand_player *ada = join_at("ada", 350, 50);
    start_drifting();
    start_timer(350, 100);
    stand_crash(process_of(PROCESS_DIRECTOR));
    /* By the fastest clock, since none can tell which is right. */
    assert_in_range(ticks_until_event(), 99 * TICKS_A_SECOND - 1, 99 * TICKS_A_SECOND + 3);

    /* The mirror issues this token, and the new director the next. */
    for (int turn = 0; turn < 2; turn++) {
        uint32_t connections = ada->connections;
        stand_leave(ada);
        ada->wants_to_play = true;
        run_ticks(2 * SETTLE_TICKS);
        assert_int_equal(throng_client_state(ada->client), THRONG_CLIENT_PLAYING);
        assert_int_equal(ada->connections, connections + 1);
        stand_add(trial.stand, PROCESS_DIRECTOR);
        run_ticks(2 * TICKS_A_SECOND);
    }
    uint64_t directors_tick = stand_world_us(process_of(PROCESS_DIRECTOR)) / 40000;
    assert_in_range(throng_client_tick(ada->client), directors_tick - 2, directors_tick + 7);
    start_timer(50, 10);
    assert_in_range(ticks_until_event(), 10 * TICKS_A_SECOND - 1, 10 * TICKS_A_SECOND + 8);
}

TEST(a_shard_that_is_ahead_of_every_process_goes_on_at_once)
{
    stand_player *ada = join_at("ada", 50, 50);
    stand_crash(process_of(PROCESS_DIRECTOR));
    run_ticks(60 * TICKS_A_SECOND);
    uint64_t tick = throng_client_tick(ada->client);
    while (trial.stand->processes.count)
        stand_crash(trial.stand->processes.items[0]);
    stand_add(trial.stand, PROCESS_DIRECTOR);
    stand_add(trial.stand, PROCESS_NODE);
    run_ticks(3 * TICKS_A_SECOND);
    assert_in_range(throng_tick(on_zone(50, 50)), tick + 1, tick + 3 * TICKS_A_SECOND);
}

TEST(a_token_that_seems_older_than_it_is_locks_nobody_out)
{
    stand_process *director = process_of(PROCESS_DIRECTOR);
    director->last_session = session_after(0, stand_world_us(director) + 1000000, 0);
    director->session_nonce = director_get_layout(director->director)->nonce;
    stand_player *ada = join_as("ada");
    stand_leave(ada);
    director->last_session = 0;
    ada->ticket.session = 0;
    ada->wants_to_play = true;
    run_ticks(2 * TICKS_A_SECOND);
    assert_int_equal(throng_client_state(ada->client), THRONG_CLIENT_PLAYING);
    assert_true(ada->connections > 2 && trial.joins == 1);
}

TEST(after_a_restart_nobody_is_sent_to_a_mirror_that_has_ended)
{
    /* In the zone that the older of two mirrors would serve. */
    stand_player *ada = join_at("ada", 50, 50);
    ada->wants_to_play = false;
    while (trial.stand->processes.count)
        stand_crash(trial.stand->processes.items[0]);
    throng_director *director = stand_add(trial.stand, PROCESS_DIRECTOR)->director;
    stand_add(trial.stand, PROCESS_NODE);
    while (!director_is_healthy(director))
        run_ticks(1);
    assert_null(director_pick_mirror(director));

    stand_add(trial.stand, PROCESS_MIRROR);
    run_ticks(2);
    assert_int_equal(director_get_layout(director)->mirrors.count, 2);
    ada->wants_to_play = true;
    run_ticks(SETTLE_TICKS);
    assert_int_equal(throng_client_state(ada->client), THRONG_CLIENT_PLAYING);
    assert_int_equal(ada->connections, 2);
}

static void move_calendar(double seconds)
{
    trial.stand->options.date_offset_us += (int64_t)(seconds * 1e6);
    run_ticks(SETTLE_TICKS);
}

TEST(a_daily_timer_fires_at_its_hour_and_once_for_days_that_were_missed)
{
    enum { HOUR = 3600, DAY = 24 * HOUR, MIDNIGHT = 1800000000 - 8 * HOUR };
    throng_world *world = on_zone(50, 50);
    double began = throng_unix_time(world);
    assert_true(fabs(began - (double)trial.stand->now_us * 1e-6) < 0.2);
    throng_id rock = trial_rock_spawn(world, at(50, 50))->id;
    assert_true(throng_timer_daily(world, rock, "reset", 4.5, trial_note(1)));
    double left = throng_timer_left(world, rock, "reset");
    assert_true(fabs(began + left - (MIDNIGHT + DAY + 4.5 * HOUR)) < 0.05);

    /* It goes with its entity. */
    teleport(rock, at(350, 50));
    move_calendar(left - 10);
    assert_in_range(ticks_until_event(), 9 * TICKS_A_SECOND, 10 * TICKS_A_SECOND);
    move_calendar(3 * DAY + HOUR);
    assert_int_equal(trial.event_count, 2);
    assert_float_equal(throng_timer_left(on_zone(350, 50), rock, "reset"), 23 * HOUR, 2);

    /* A clock that is set back does not bring the same day again. */
    move_calendar(-2 * HOUR);
    move_calendar(2 * HOUR);
    assert_int_equal(trial.event_count, 2);
}

TEST(a_clock_that_was_years_ahead_silences_no_repeating_timer)
{
    enum { DAY = 86400, WEEK = 7 * DAY, YEARS = 500 * WEEK };
    throng_world *world = on_zone(50, 50);
    throng_id rock = trial_rock_spawn(world, at(50, 50))->id;
    double now = throng_unix_time(world);
    throng_timer_at(world, rock, "market", now + DAY, WEEK, trial_note(1));
    throng_timer_at(world, rock, "jubilee", now + 2.0 * YEARS, DAY, trial_note(2));
    move_calendar(YEARS);
    assert_int_equal(trial.event_count, 1);
    move_calendar(-YEARS);
    assert_float_equal(throng_timer_left(on_zone(50, 50), rock, "market"), DAY, 5);
    move_calendar(DAY);
    assert_int_equal(trial.event_count, 2);
    assert_int_equal(trial.events[1].number, 1);
}

TEST(a_timer_for_a_date_fires_once_and_plain_timers_ignore_the_calendar)
{
    throng_world *world = on_zone(50, 50);
    throng_id rock = trial_rock_spawn(world, at(50, 50))->id;
    double now = throng_unix_time(world);
    throng_timer_at(world, rock, "past", now - 60, 0, trial_note(1));
    throng_timer_at(world, rock, "fair", now + 5000, 0, trial_note(2));
    throng_timer_at(world, rock, "plain", now + 5000, 0, trial_note(3));
    throng_timer_start(world, rock, "plain", 60, 0, trial_note(3));
    move_calendar(4000);
    assert_int_equal(trial.event_count, 1);
    move_calendar(4000);
    move_calendar(4000);
    assert_int_equal(trial.event_count, 2);
    assert_int_equal(trial.events[1].number, 2);
    assert_float_equal(throng_timer_left(on_zone(50, 50), rock, "plain"), 59, 1);
}

int run_clock_tests(void)
{
    const struct CMUnitTest tests[] = {
        TRIAL(timers_keep_the_directors_pace_on_a_fast_node_and_a_slow_one),
        TRIAL(with_no_director_nodes_keep_together_and_the_next_one_catches_up),
        TRIAL(a_shard_that_is_ahead_of_every_process_goes_on_at_once),
        TRIAL(a_token_that_seems_older_than_it_is_locks_nobody_out),
        TRIAL(a_daily_timer_fires_at_its_hour_and_once_for_days_that_were_missed),
        TRIAL(a_clock_that_was_years_ahead_silences_no_repeating_timer),
        TRIAL(a_timer_for_a_date_fires_once_and_plain_timers_ignore_the_calendar),
        TRIAL(after_a_restart_nobody_is_sent_to_a_mirror_that_has_ended),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
