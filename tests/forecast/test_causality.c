/* Changing any sample after a time changes nothing that was forecast at that time. */
#include "test.h"

#include "forecast/signals.h"
#include "forecast/study/provision.h"

#include <math.h>

enum { STEPS = 420, HOUR = 3600 };

/* A tide with short and long gaps, which is something else altogether after `turn`. */
static series make_series(double values[STEPS], size_t turn)
{
    rng random = random_stream(5, 0);
    for (size_t step = 0; step < STEPS; step++) {
        values[step] = 500 + 200 * sin(step * M_PI / 12) + 20 * random_unit(&random);
        values[step] *= step > turn ? 3 : 1;
        if (step % 53 == 7 || (step > 100 && step < 112))
            values[step] = NAN;
    }
    return (series){.step_s = HOUR, .steps = STEPS, .values = values};
}

/* Training describes past steps when later ones are already known. */
TEST(a_step_is_described_the_same_later_on)
{
    double values[STEPS];
    make_series(values, STEPS);
    static example at_the_time[STEPS];
    for (int64_t ahead = 1; ahead < 200; ahead = 5 * ahead - 1) {
        history past = history_new(STEPS, 24, true);
        for (int step = 0; step < STEPS; step++) {
            if (isnan(values[step]))
                continue;
            history_put(&past, step, values[step]);
            signals_describe(&past, step, ahead, &at_the_time[step]);
        }
        for (int step = 0; step < STEPS; step++) {
            example later;
            if (isnan(values[step]))
                continue;
            signals_describe(&past, step, ahead, &later);
            assert_memory_equal(&later, &at_the_time[step], sizeof later);
        }
        history_free(&past);
    }
}

TEST(a_backtest_does_not_see_the_future)
{
    const size_t turn = 310;
    const uint32_t ahead = 3;
    double values[2][STEPS];
    backtest runs[2];
    for (int run = 0; run < 2; run++) {
        series counts = make_series(values[run], run ? turn : STEPS);
        assert_true(backtest_run(&counts, ahead, 0.3, 1, &runs[run], NULL));
        assert_true(runs[run].eras.count > 1);
    }
    for (uint32_t index = 0; index < runs[0].rows.count; index++) {
        const backtest_row *plain = &runs[0].rows.items[index];
        const backtest_row *turned = &runs[1].rows.items[index];
        bool same = plain->high == turned->high;
        for (int column = 0; column < BACKTEST_COLUMNS; column++)
            same &= plain->forecasts[column] == turned->forecasts[column];
        assert_int_equal(same, plain->time_s / HOUR - ahead <= turn);
    }
    backtest_release(&runs[0]);
    backtest_release(&runs[1]);
}

/* 100 players for 10 hours, and then 300. A server holds 100, and takes two hours to start. */
TEST(a_replay_waits_for_servers_to_start)
{
    double values[20];
    for (int step = 0; step < 20; step++)
        values[step] = step < 10 ? 100 : 300;
    series counts = {.step_s = HOUR, .steps = 20, .values = values};
    provision_study study;
    assert_true(
        provision_compare(&counts, &(provision_options){100, 2 * HOUR, 0.11, 1}, &study, NULL));
    assert_float_equal(study.needed_hours, 40, 1e-6);
    const provision_outcome *reactive = &study.outcomes[PROVISION_BUFFER];
    assert_float_equal(reactive->margin, 0, 0);
    assert_float_equal(reactive->unserved_minutes, 2 * 200 * 60, 1e-3);
    assert_float_equal(reactive->server_hours, 40, 1e-6);
    assert_float_equal(reactive->idle_hours, 0, 1e-6);
    const provision_outcome *fixed = &study.outcomes[PROVISION_STATIC];
    assert_float_equal(fixed->margin, 3, 0);
    assert_float_equal(fixed->idle_hours, 20, 1e-6);
    /* Nothing foretold the jump. */
    assert_float_equal(study.outcomes[PROVISION_FORECAST].unserved_minutes, 2 * 200 * 60, 1e-3);
    provision_release(&study);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_step_is_described_the_same_later_on),
        cmocka_unit_test(a_backtest_does_not_see_the_future),
        cmocka_unit_test(a_replay_waits_for_servers_to_start),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
