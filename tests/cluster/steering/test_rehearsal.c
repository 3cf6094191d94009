/* Steering against modelled servers, for some hours. */
#include "cluster/steering/sim/rehearsal.h"
#include "test.h"

enum { HOUR = 3600 / REHEARSAL_STEP_S, STARTUP = REHEARSAL_STARTUP_S / REHEARSAL_STEP_S };

static GString *actions;

static void keep_line(const char *line)
{
    g_string_append_printf(actions, "%s\n", line);
}

/* The crowd is 40,000, and `swell` more at the middle. */
static rehearsal_results rehearse(rehearsal_options options, double swell)
{
    g_autofree double *players = g_new(double, options.steps);
    for (uint32_t step = 0; step < options.steps; step++)
        players[step] = 40000 + swell * pow(sin(M_PI * step / options.steps), 2);
    options.players = options.players ? options.players : players;
    options.log = keep_line;
    g_string_truncate(actions, 0);
    rehearsal_results results;
    assert_true(rehearsal_run(&options, &results, NULL));
    return results;
}

TEST(it_grows_ahead_of_the_crowd_and_shrinks_behind_it)
{
    rehearsal_results results = rehearse((rehearsal_options){.steps = 6 * HOUR}, 40000);
    assert_true(results.contracts_held > 0.998);
    assert_true(results.server_hours < 1.25 * results.ideal_server_hours);
    assert_true(results.steps[3 * HOUR].servers > 1.6 * results.steps[6 * HOUR - 1].servers);
    assert_true(results.steps[3 * HOUR].shards > results.steps[0].shards);
    assert_true(fabs(results.learnt_mirror_us / model_costs.mirror.player_us - 1) < 0.1);
    assert_contains(actions->str, "split zone");
    assert_contains(actions->str, "merge zone");
    assert_null(strstr(actions->str, "-dear"));
    /* The log and the keeper each need a server. */
    assert_true(results.server_hours > results.steered_hours + 2 * 6 - 0.1);
    g_free(results.steps);
}

TEST(a_steady_crowd_starts_almost_nothing)
{
    rehearsal_results results = rehearse((rehearsal_options){.steps = 2 * HOUR}, 0);
    assert_in_range(results.starts, 0, 3);
    assert_true(results.contracts_held > 0.999);
    g_free(results.steps);
}

TEST(a_static_fleet_is_what_the_peak_needs)
{
    rehearsal_results results =
        rehearse((rehearsal_options){.steps = HOUR, .style = STYLE_STATIC}, 40000);
    assert_true(results.steps[HOUR - 1].servers >= results.steps[HOUR / 2].ideal_servers);
    assert_true(results.steps[0].servers < 1.4 * results.steps[HOUR / 2].ideal_servers);
    g_free(results.steps);
}

TEST(it_leaves_a_hoster_that_has_slowed)
{
    rehearsal_results results = rehearse((rehearsal_options){.steps = HOUR, .slow_from = 10}, 0);
    assert_true(results.steps[10].on_slow_hoster > 5 && results.steps[10].broken > 0);
    assert_true(results.steps[HOUR / 2].on_slow_hoster == 0 && results.steps[HOUR / 2].broken == 0);
    assert_contains(actions->str, "prefer other hosters");
    g_free(results.steps);
}

TEST(a_slow_hoster_with_time_to_spare_needs_no_more_nodes)
{
    rehearsal_options options = {
        .steps = HOUR / 2,
        .slow_from = 10,
        .settings = "players_per_shard: 4000, players_per_mirror: 1000, "
                    "hosters: {one: {region: first, capacity: 200, startup_seconds: 60}}"};
    rehearsal_results results = rehearse(options, 0);
    assert_contains(actions->str, "prefer other hosters");
    assert_true(results.steps[HOUR / 2 - 1].nodes < results.steps[9].nodes + 2);
    g_free(results.steps);
}

TEST(nodes_go_far_from_the_log_only_while_nothing_nearer_starts)
{
    rehearsal_results results =
        rehearse((rehearsal_options){.steps = HOUR, .first_fails = {0, 10}}, 0);
    assert_contains(actions->str, "order nothing from first-cheap");
    assert_true(results.steps[9].far_nodes == results.steps[9].nodes);
    assert_contains(actions->str, "start a node on first-cheap: a node is far from the log");
    assert_true(results.steps[HOUR - 1].far_nodes == 0);
    g_free(results.steps);
}

TEST(the_players_of_a_lost_region_get_room_in_another_within_a_start_up)
{
    rehearsal_results results = rehearse(
        (rehearsal_options){
            .steps = HOUR / 2, .region_lost = {10, HOUR}, .settings = "players_per_mirror: 1000"},
        0);
    assert_true(results.steps[20].broken > 2000);
    assert_true(results.steps[10 + STARTUP + 10].broken < 1000);
    g_free(results.steps);
}

static double broken_in(rehearsal_results results, uint32_t steps)
{
    double broken = 0;
    for (uint32_t step = 0; step < steps; step++)
        broken += results.steps[step].broken;
    g_free(results.steps);
    return broken;
}

TEST(an_announced_crowd_finds_its_servers_and_zones_ready)
{
    enum { STEPS = HOUR, ARRIVAL = HOUR / 2 };
    double players[STEPS];
    double gathered[STEPS];
    for (int step = 0; step < STEPS; step++) {
        gathered[step] = 20000 * CLAMP((step - ARRIVAL) / 12.0, 0, 1);
        players[step] = 20000 + gathered[step];
    }
    rehearsal_options options = {
        .players = players,
        .gathered = gathered,
        .steps = STEPS,
        .start_s = 1e9,
        .settings = "hosters: {one: {region: first, capacity: 99, startup_seconds: 600}}"};
    double unannounced = broken_in(rehearse(options, 0), STEPS);
    options.event = &(reservation){.name = "siege",
                                   .players = 20000,
                                   .from_s = 1e9 + ARRIVAL * REHEARSAL_STEP_S,
                                   .until_s = 2e9,
                                   .is_event = true,
                                   .x = GATHERING_X,
                                   .y = GATHERING_Y,
                                   .radius = GATHERING_RADIUS};
    rehearsal_results results = rehearse(options, 0);
    assert_true(results.steps[ARRIVAL].shards > results.steps[0].shards);
    /* Those who have come are not counted twice. */
    assert_true(results.steps[STEPS - 1].servers < 1.4 * results.steps[STEPS - 1].ideal_servers);
    assert_true(broken_in(results, STEPS) < 0.2 * unannounced);
}

/* A rush of a half, within five minutes, at half past midnight each day. */
static double with_rush(double time_s)
{
    double since_s = fmod(time_s, 86400) - 1800;
    return 30000 + 15000 * CLAMP(fmin(since_s, 7200 - since_s) / 300, 0, 1);
}

TEST(a_seeded_forecaster_is_ready_for_the_daily_rush)
{
    enum { DAYS = 8, SAMPLES = DAYS * 288 + 1 };
    double before[SAMPLES];
    double players[HOUR];
    for (int index = 0; index < SAMPLES; index++)
        before[index] = with_rush(index * 300.0);
    for (int step = 0; step < HOUR; step++)
        players[step] = with_rush(step * REHEARSAL_STEP_S);
    rehearsal_options options = {.players = players, .steps = HOUR, .start_s = 1000 * 86400.0};
    double unseeded = broken_in(rehearse(options, 0), HOUR);
    /* It ended three weeks ago. */
    options.past = (crowd_history){.start_s = options.start_s - (21 + DAYS) * 86400.0,
                                   .step_s = 300,
                                   .players = before,
                                   .count = SAMPLES};
    assert_true(broken_in(rehearse(options, 0), HOUR) < 0.1 * unseeded);
}

int main(void)
{
    actions = g_string_new(NULL);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_grows_ahead_of_the_crowd_and_shrinks_behind_it),
        cmocka_unit_test(a_steady_crowd_starts_almost_nothing),
        cmocka_unit_test(a_static_fleet_is_what_the_peak_needs),
        cmocka_unit_test(it_leaves_a_hoster_that_has_slowed),
        cmocka_unit_test(a_slow_hoster_with_time_to_spare_needs_no_more_nodes),
        cmocka_unit_test(nodes_go_far_from_the_log_only_while_nothing_nearer_starts),
        cmocka_unit_test(the_players_of_a_lost_region_get_room_in_another_within_a_start_up),
        cmocka_unit_test(an_announced_crowd_finds_its_servers_and_zones_ready),
        cmocka_unit_test(a_seeded_forecaster_is_ready_for_the_daily_rush),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
