/* The orders of `forecast serve`, carried out by a modelled fleet whose status comes back to it. */
#include "test.h"

#include "base/random.h"
#include "forecast/host/autoscaler.h"

#include <glib.h>
#include <math.h>

enum { SYNC_S = 30, MINUTE = 2, HOUR = 60 * MINUTE, DAY = 24 * HOUR, MOST_SERVERS = 10000 };

static const fleet_policy usual = {
    .startup_s = 300, .probability = 0.99, .spare = 2, .most = MOST_SERVERS};

/* As Agones does, it allocates only ready servers, and removes the youngest first. */
typedef struct modelled_fleet {
    int reserved_syncs; /* How long a server is Reserved once it has started. */
    int held;           /* Reserved by a matchmaker, as far as there are any. */
    double clock_error_s;

    autoscaler controller;
    int sync;
    int born[MOST_SERVERS];
    int replicas, allocated, ready;
    int most_ordered;
    double unserved, demanded, paid; /* In server-syncs. */
} modelled_fleet;

static modelled_fleet *create(void)
{
    modelled_fleet *model = g_new0(modelled_fleet, 1);
    throng_forecaster_options options = {.size = sizeof options,
                                         .horizon_seconds = usual.startup_s + SYNC_S};
    model->controller.forecaster = throng_forecaster_create(&options, NULL);
    return model;
}

static void destroy(modelled_fleet *model)
{
    autoscaler_release(&model->controller);
    g_free(model);
}

static int ask(modelled_fleet *model, fleet_status status)
{
    double elapsed_s = (double)model->sync * SYNC_S;
    fleet_time now = {.unix_s = 1.7e9 + elapsed_s + model->clock_error_s, .monotonic_s = elapsed_s};
    int ordered = autoscaler_review(&model->controller, &usual, status, now);
    model->most_ordered = MAX(model->most_ordered, ordered);
    model->sync++;
    return ordered;
}

/* A fleet that is always as large as its players need, and has two more. */
static int report(modelled_fleet *model, int allocated, int syncs)
{
    int ordered = 0;
    for (int sync = 0; sync < syncs; sync++)
        ordered = ask(model, (fleet_status){.allocated = allocated});
    return ordered;
}

static void play(modelled_fleet *model, int demand, int syncs)
{
    for (int sync = 0; sync < syncs; sync++) {
        int started = 0;
        int usable = 0;
        for (int server = 0; server < model->replicas; server++) {
            int running = model->sync - model->born[server] - (int)usual.startup_s / SYNC_S;
            started += running >= 0;
            usable += running >= model->reserved_syncs;
        }
        model->allocated = MIN(demand, usable);
        model->ready = MAX(usable - model->allocated - model->held, 0);
        model->unserved += demand - model->allocated;
        model->demanded += demand;
        model->paid += model->replicas;
        fleet_status status = {.allocated = model->allocated,
                               .reserved = started - model->allocated - model->ready,
                               .is_full = model->ready == 0};
        int ordered = ask(model, status);
        ordered = MAX(ordered, model->allocated);
        for (int server = model->replicas; server < ordered; server++)
            model->born[server] = model->sync - 1;
        model->replicas = ordered;
    }
}

TEST(servers_that_start_reserved_are_not_demand)
{
    static const int reserved_syncs[] = {1, 10, 2 * HOUR};
    for (size_t index = 0; index < COUNT_OF(reserved_syncs); index++) {
        modelled_fleet *model = create();
        model->reserved_syncs = reserved_syncs[index];
        play(model, 0, 3 * HOUR);
        assert_int_equal(model->most_ordered, 2);
        destroy(model);
    }
    modelled_fleet *model = create();
    model->reserved_syncs = 4;
    play(model, 40, 4 * HOUR);
    assert_in_range(model->most_ordered, 42, 120);
    assert_in_range(model->replicas, 42, 50);
    destroy(model);
}

TEST(a_matchmakers_reservations_are_demand)
{
    modelled_fleet *model = create();
    model->held = 10;
    play(model, 40, 4 * HOUR);
    assert_in_range(model->ready, 2, 12);
    destroy(model);
}

TEST(a_step_orders_little_more_than_itself)
{
    static const int steady_syncs[] = {1, 10 * MINUTE, 6 * HOUR};
    for (size_t index = 0; index < COUNT_OF(steady_syncs); index++) {
        modelled_fleet *model = create();
        report(model, 0, steady_syncs[index]);
        report(model, 2, HOUR);
        assert_in_range(model->most_ordered, 4, 6);
        destroy(model);

        model = create();
        report(model, 20, steady_syncs[index]);
        assert_in_range(report(model, 60, 1), 62, 82);
        report(model, 60, HOUR);
        assert_in_range(model->most_ordered, 62, 82);
        destroy(model);
    }
}

TEST(a_stray_sample_is_forgotten_at_the_next_review)
{
    static const int strays[] = {500, 0};
    for (int phase = 0; phase < 4; phase++) {
        modelled_fleet *model = create();
        int before = report(model, 20, HOUR + phase % 2);
        assert_int_equal(report(model, strays[phase / 2], 1), MAX(strays[phase / 2] + 2, before));
        for (int sync = 0; sync < HOUR; sync++)
            assert_int_equal(report(model, 20, 1), before);
        destroy(model);
    }
}

TEST(a_full_fleet_soon_catches_up_with_a_crowd_that_it_cannot_see)
{
    modelled_fleet *model = create();
    play(model, 20, 4 * HOUR);
    play(model, 200, 25 * MINUTE);
    assert_int_equal(model->allocated, 200);
    play(model, 200, 2 * HOUR);
    assert_in_range(model->most_ordered, 202, 450);
    assert_in_range(model->replicas, 202, 250);
    destroy(model);
}

/* A tide with noise, and from 18:00 an event that brings 150 more within ten minutes. */
static int crowd_at(int sync, rng *random)
{
    double tide = 150 + 100 * sin(2 * M_PI * sync / DAY);
    double into_event = sync % DAY - 18 * HOUR;
    double event = CLAMP(fmin(into_event, 2 * HOUR - into_event) / (10 * MINUTE), 0, 1);
    return (int)(tide + 150 * event + 2 * random_normal(random));
}

static void play_days(modelled_fleet *model, int days, rng *random)
{
    model->unserved = 0;
    model->demanded = 0;
    model->paid = 0;
    for (int sync = 0; sync < days * DAY; sync++)
        play(model, crowd_at(model->sync, random), 1);
}

TEST(a_daily_rush_is_met_whatever_the_wall_clock_does)
{
    static const double errors_s[] = {0, -3600, 365 * 86400};
    double paid[COUNT_OF(errors_s)];
    for (size_t index = 0; index < COUNT_OF(errors_s); index++) {
        modelled_fleet *model = create();
        rng random = random_stream(1, 0);
        play_days(model, 3, &random);
        model->clock_error_s = errors_s[index];
        play_days(model, 1, &random);
        assert_true(model->unserved < 0.006 * model->demanded);
        assert_true(model->paid < 1.15 * model->demanded);
        paid[index] = model->paid;
        assert_true(paid[index] == paid[0]);
        destroy(model);
    }
}

TEST(a_model_saved_under_a_fast_clock_goes_on_learning)
{
    modelled_fleet *earlier = create();
    earlier->clock_error_s = 365 * 86400;
    report(earlier, 500, HOUR);
    size_t size;
    void *saved = throng_forecaster_save(earlier->controller.forecaster, &size);
    modelled_fleet *model = g_new0(modelled_fleet, 1);
    model->controller.forecaster = throng_forecaster_load(saved, size, NULL);
    report(model, 10, HOUR);
    assert_in_range(throng_forecaster_predict(model->controller.forecaster, 60), 9, 11);
    free(saved);
    destroy(earlier);
    destroy(model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(servers_that_start_reserved_are_not_demand),
        cmocka_unit_test(a_matchmakers_reservations_are_demand),
        cmocka_unit_test(a_step_orders_little_more_than_itself),
        cmocka_unit_test(a_stray_sample_is_forgotten_at_the_next_review),
        cmocka_unit_test(a_full_fleet_soon_catches_up_with_a_crowd_that_it_cannot_see),
        cmocka_unit_test(a_daily_rush_is_met_whatever_the_wall_clock_does),
        cmocka_unit_test(a_model_saved_under_a_fast_clock_goes_on_learning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
