#include "test.h"

#include "forecast/host/fleets.h"
#include "forecast/host/model_file.h"

#include <glib/gstdio.h>
#include <unistd.h>

enum { HOUR = 3600 };

static json_int_t ask(fleets *known, const char *name, int hour, int allocated)
{
    json_t *review = json_pack("{s{ss ss ss s{si si}} sn}", "request", "uid", "u", "name", name,
                               "namespace", "games", "status", "replicas", allocated,
                               "allocatedReplicas", allocated, "response");
    json_t *answer = fleets_review(
        known, review,
        (fleet_time){.unix_s = (double)hour * HOUR, .monotonic_s = (double)hour * HOUR}, NULL);
    assert_non_null(answer);
    json_int_t replicas =
        json_integer_value(json_object_get(json_object_get(answer, "response"), "replicas"));
    json_decref(review);
    json_decref(answer);
    return replicas;
}

static int evening_rush(int hour)
{
    return hour % 24 >= 18 && hour % 24 < 22 ? 100 : 10;
}

static int remove_folder(const char *folder)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    int count = 0;
    for (const char *name; (name = g_dir_read_name(listing)); count++) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_remove(path);
    }
    g_rmdir(folder);
    return count;
}

TEST(each_fleets_rhythm_outlasts_a_restart)
{
    g_autofree char *folder = g_dir_make_tmp("throng-test-XXXXXX", NULL);
    fleets_options options = {
        .folder = folder,
        .step_s = HOUR,
        .policy = {.startup_s = HOUR, .probability = 0.6, .spare = 2, .most = 1000}};
    fleets *known = fleets_open(&options, NULL);
    const int sixth_day = 5 * 24;
    for (int hour = 0; hour < sixth_day + 12; hour++) {
        ask(known, "arena", hour, evening_rush(hour));
        ask(known, "lobby", hour, 10);
    }
    assert_true(fleets_close(known));

    known = fleets_open(&options, NULL);
    for (int hour = sixth_day + 12; hour < sixth_day + 17; hour++)
        assert_in_range(ask(known, "arena", hour, 10), 12, 20);
    assert_in_range(ask(known, "arena", sixth_day + 17, 10), 90, 115);
    assert_int_equal(ask(known, "lobby", sixth_day + 17, 10), 12);
    assert_true(fleets_close(known));
    assert_int_equal(remove_folder(folder), 2);
}

TEST(a_damaged_model_is_set_aside_and_the_fleet_is_still_scaled)
{
    g_autofree char *folder = g_dir_make_tmp("throng-test-XXXXXX", NULL);
    g_autofree char *path = g_build_filename(folder, "games_arena.model", NULL);
    assert_true(g_file_set_contents(path, "THRGFCST", -1, NULL));
    fleets *known = fleets_open(&(fleets_options){.folder = folder,
                                                  .step_s = 60,
                                                  .policy = {.probability = 0.9, .most = 50}},
                                NULL);
    assert_int_equal(ask(known, "arena", 0, 70), 50);
    assert_true(fleets_close(known));
    assert_int_equal(remove_folder(folder), 2);
}

TEST(fleets_that_are_gone_leave_room_for_new_ones)
{
    g_autofree char *folder = g_dir_make_tmp("throng-test-XXXXXX", NULL);
    /* Small models, since there are so many. */
    g_autofree char *first = g_build_filename(folder, "games_first.model", NULL);
    throng_forecaster *model = throng_forecaster_create(
        &(throng_forecaster_options){sizeof(throng_forecaster_options), THRONG_PREDICT_LAST}, NULL);
    assert_true(model_file_write(first, model, NULL));
    throng_forecaster_destroy(model);
    fleets *known = fleets_open(&(fleets_options){.folder = folder,
                                                  .step_s = 60,
                                                  .policy = {.probability = 0.9, .most = 50}},
                                NULL);
    for (int version = 0; version <= FLEETS_MAX; version++) {
        g_autofree char *name = g_strdup_printf("v%d", version);
        g_autofree char *path = g_strdup_printf("%s/games_%s.model", folder, name);
        assert_int_equal(link(first, path), 0);
        assert_int_equal(ask(known, name, version, 70), 50);
    }
    assert_true(fleets_close(known));
    assert_int_equal(remove_folder(folder), FLEETS_MAX + 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_fleets_rhythm_outlasts_a_restart),
        cmocka_unit_test(a_damaged_model_is_set_aside_and_the_fleet_is_still_scaled),
        cmocka_unit_test(fleets_that_are_gone_leave_room_for_new_ones),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
