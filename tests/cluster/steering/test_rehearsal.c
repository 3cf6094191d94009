/* Steering against modelled servers, for some hours. */
#include "cluster/steering/sim/rehearsal.h"
#include "test.h"

enum { HOUR = 3600 / REHEARSAL_STEP_S };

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
    options.players = players;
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
    assert_true(results.server_hours < 1.35 * results.ideal_server_hours);
    assert_true(results.steps[3 * HOUR].servers > 1.6 * results.steps[6 * HOUR - 1].servers);
    assert_true(results.steps[3 * HOUR].shards > results.steps[0].shards);
    assert_true(results.learnt_mirror_us > 13.5 && results.learnt_mirror_us < 17);
    assert_contains(actions->str, "split zone");
    assert_contains(actions->str, "merge zone");
    assert_null(strstr(actions->str, "-dear"));
    g_free(results.steps);
}

TEST(a_steady_crowd_starts_almost_nothing)
{
    rehearsal_results results = rehearse((rehearsal_options){.steps = 2 * HOUR}, 0);
    assert_in_range(results.starts, 0, 3);
    assert_true(results.contracts_held > 0.999);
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

TEST(a_failed_start_is_tried_elsewhere)
{
    rehearsal_results results =
        rehearse((rehearsal_options){.steps = 30, .first_hoster_fails = true}, 0);
    assert_contains(actions->str, "order nothing from first-cheap");
    assert_contains(actions->str, "start a mirror on first-dear");
    assert_true(results.contracts_held > 0.999);
    g_free(results.steps);
}

int main(void)
{
    actions = g_string_new(NULL);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_grows_ahead_of_the_crowd_and_shrinks_behind_it),
        cmocka_unit_test(a_steady_crowd_starts_almost_nothing),
        cmocka_unit_test(it_leaves_a_hoster_that_has_slowed),
        cmocka_unit_test(a_failed_start_is_tried_elsewhere),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
