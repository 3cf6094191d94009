#include "test.h"

#include "forecast/network.h"

#include <throng/forecast.h>

#include <math.h>

enum { HOUR = 3600, DAY_STEPS = 24 };

static throng_forecaster *hourly(throng_predictor predictor, int horizon)
{
    throng_forecaster_options options = {sizeof options, predictor, HOUR, horizon * HOUR};
    options.horizon_only = horizon <= 3;
    throng_forecaster *forecaster = throng_forecaster_create(&options, NULL);
    assert_non_null(forecaster);
    return forecaster;
}

static double tide(int step)
{
    return 1000 + 400 * sin(2 * M_PI * step / DAY_STEPS);
}

static double crowd(int step)
{
    rng random = random_stream(1, step);
    return tide(step) + 10 * random_normal(&random);
}

static void feed(throng_forecaster *forecaster, int first, int end)
{
    for (int step = first; step < end; step++)
        assert_true(throng_forecaster_observe(forecaster, (double)step * HOUR, crowd(step)));
}

TEST(flat_empty_and_tiny_series_behave)
{
    for (throng_predictor predictor = 0; throng_predictor_name(predictor); predictor++) {
        for (int level = 0; level <= 500; level += 500) {
            throng_forecaster *forecaster = hourly(predictor, 2);
            assert_true(throng_forecaster_quantile(forecaster, HOUR, 0.95) == 0);
            assert_true(throng_forecaster_train(forecaster).converged);
            for (int step = 0; step < 140; step++) {
                throng_forecaster_observe(forecaster, (double)step * HOUR, level);
                assert_float_equal(throng_forecaster_predict(forecaster, 2 * HOUR), level, 1e-3);
                if (step == 0 && level > 0)
                    assert_in_range(throng_forecaster_quantile(forecaster, HOUR, 0.95), 520, 700);
            }
            assert_float_equal(throng_forecaster_quantile(forecaster, HOUR, 0.99), level, 1e-3);
            assert_int_equal(throng_forecaster_servers(forecaster, 100, HOUR, 0.99), level / 100);
            throng_forecaster_destroy(forecaster);
        }
    }
}

TEST(the_rhythm_is_learned_for_every_distance)
{
    const throng_predictor seers[] = {THRONG_PREDICT_AUTO, THRONG_PREDICT_SEASONAL,
                                      THRONG_PREDICT_HOLT_WINTERS, THRONG_PREDICT_QUICK};
    for (size_t index = 0; index < sizeof seers / sizeof *seers; index++) {
        throng_forecaster *forecaster = hourly(seers[index], 9);
        feed(forecaster, 0, 240);
        double path[30];
        throng_forecaster_path(forecaster, 0.5, path, 30);
        for (int ahead = 1; ahead <= 30; ahead++) {
            assert_float_equal(path[ahead - 1], tide(239 + ahead), 60);
            assert_true(path[ahead - 1] ==
                        throng_forecaster_quantile(forecaster, ahead * HOUR, 0.5));
        }
        assert_float_equal(throng_forecaster_peak(forecaster, 12 * HOUR, 0.5), 1400, 60);
        throng_forecaster_destroy(forecaster);
    }
}

TEST(a_surprise_orders_little_more_than_itself)
{
    const throng_predictor predictors[] = {THRONG_PREDICT_AUTO, THRONG_PREDICT_QUICK};
    for (size_t index = 0; index < sizeof predictors / sizeof *predictors; index++) {
        throng_forecaster_options options = {sizeof options, predictors[index], 60, 600};
        throng_forecaster *forecaster = throng_forecaster_create(&options, NULL);
        rng random = random_stream(2, 0);
        uint32_t most = 0;
        for (int step = 0; step < 360; step++) {
            double players = (step < 300 ? 1000 : 3000) + 10 * random_normal(&random);
            throng_forecaster_observe(forecaster, 60.0 * step, players);
            uint32_t servers = throng_forecaster_servers(forecaster, 100, 600, 0.99);
            most = servers > most ? servers : most;
        }
        assert_in_range(most, 30, 35);
        throng_forecaster_destroy(forecaster);
    }
}

TEST(a_daily_rush_is_ordered_for_in_full)
{
    const throng_predictor predictors[] = {THRONG_PREDICT_AUTO, THRONG_PREDICT_QUICK};
    for (size_t index = 0; index < sizeof predictors / sizeof *predictors; index++) {
        throng_forecaster *forecaster = hourly(predictors[index], 1);
        for (int step = 0; step < 6 * DAY_STEPS + 20; step++)
            throng_forecaster_observe(forecaster, (double)step * HOUR,
                                      step % DAY_STEPS == 20 ? 3000 : 1000);
        assert_in_range(throng_forecaster_servers(forecaster, 100, HOUR, 0.9), 29, 40);
        throng_forecaster_destroy(forecaster);
    }
}

TEST(bounds_cover_what_they_promise)
{
    throng_forecaster *forecaster = hourly(THRONG_PREDICT_QUICK, 3);
    feed(forecaster, 0, 500);
    int under_high = 0;
    int under_low = 0;
    for (int step = 500; step < 4500; step++) {
        feed(forecaster, step, step + 1);
        under_high += crowd(step + 3) <= throng_forecaster_quantile(forecaster, 3 * HOUR, 0.95);
        under_low += crowd(step + 3) <= throng_forecaster_quantile(forecaster, 3 * HOUR, 0.2);
    }
    assert_in_range(under_high, 3720, 3880);
    assert_in_range(under_low, 700, 900);
    throng_forecaster_destroy(forecaster);
}

TEST(a_sample_replaces_its_step_and_bad_ones_change_nothing)
{
    throng_forecaster *plain = hourly(THRONG_PREDICT_AUTO, 1);
    throng_forecaster *pestered = hourly(THRONG_PREDICT_AUTO, 1);
    feed(plain, 0, 60);
    for (int step = 0; step < 60; step++) {
        assert_true(throng_forecaster_observe(pestered, (double)step * HOUR, 5));
        assert_true(throng_forecaster_observe(pestered, step * HOUR + 900, crowd(step)));
        assert_false(throng_forecaster_observe(pestered, (step - 1.0) * HOUR, 7));
        assert_false(throng_forecaster_observe(pestered, (step + 1.0) * HOUR, -1));
        assert_false(throng_forecaster_observe(pestered, (step + 1.0) * HOUR, NAN));
        assert_false(throng_forecaster_observe(pestered, INFINITY, 7));
    }
    assert_true(throng_forecaster_quantile(plain, HOUR, 0.9) ==
                throng_forecaster_quantile(pestered, HOUR, 0.9));
    throng_forecaster_destroy(plain);
    throng_forecaster_destroy(pestered);
}

TEST(gaps_of_any_length_are_survived)
{
    for (throng_predictor predictor = 0; throng_predictor_name(predictor); predictor++) {
        throng_forecaster *forecaster = hourly(predictor, 2);
        int step = 0;
        for (int gap = 1; gap < 100000; gap *= 7) {
            feed(forecaster, step, step + 20);
            assert_in_range(throng_forecaster_predict(forecaster, HOUR), 300, 1700);
            step += 20 + gap;
        }
        throng_forecaster_destroy(forecaster);
    }
}

static throng_forecaster *reload(throng_forecaster *forecaster)
{
    size_t size;
    void *bytes = throng_forecaster_save(forecaster, &size);
    throng_forecaster_destroy(forecaster);
    forecaster = throng_forecaster_load(bytes, size, NULL);
    assert_non_null(forecaster);
    free(bytes);
    return forecaster;
}

TEST(saving_and_loading_change_nothing_even_between_eras)
{
    throng_forecaster *steady = hourly(THRONG_PREDICT_AUTO, 2);
    throng_forecaster *stopped = reload(hourly(THRONG_PREDICT_AUTO, 2));
    feed(steady, 0, 230);
    feed(stopped, 0, 230);
    for (uint32_t era = 1; era <= 2; era++) {
        stopped = reload(stopped);
        throng_training training = throng_forecaster_train(stopped);
        assert_int_equal(training.era, era);
        assert_true(training.test_error == throng_forecaster_train(steady).test_error);
    }
    stopped = reload(stopped);
    feed(steady, 230, 240);
    feed(stopped, 230, 240);
    assert_true(throng_forecaster_quantile(steady, HOUR, 0.9) ==
                throng_forecaster_quantile(stopped, HOUR, 0.9));
    throng_forecaster_destroy(steady);
    throng_forecaster_destroy(stopped);
}

TEST(damaged_and_newer_models_are_refused)
{
    throng_forecaster *forecaster = hourly(THRONG_PREDICT_QUICK, 2);
    feed(forecaster, 0, 50);
    size_t size;
    uint8_t *bytes = throng_forecaster_save(forecaster, &size);
    throng_error error;
    for (size_t kept = 0; kept < size; kept += 1 + kept / 8)
        assert_null(throng_forecaster_load(bytes, kept, &error));
    bytes[size / 2] ^= 1;
    assert_null(throng_forecaster_load(bytes, size, &error));
    assert_contains(error.message, "damaged");
    bytes[8] = 99;
    assert_null(throng_forecaster_load(bytes, size, &error));
    assert_contains(error.message, "upgrade Throng");
    free(bytes);
    throng_forecaster_destroy(forecaster);
}

TEST(wrong_options_are_named)
{
    throng_error error;
    throng_forecaster_options options = {sizeof options, .step_seconds = 1, .horizon_seconds = 1e6};
    assert_null(throng_forecaster_create(&options, &error));
    assert_contains(error.message, "horizon_seconds is 1e+06");
    options = (throng_forecaster_options){sizeof options, .step_seconds = NAN};
    assert_null(throng_forecaster_create(&options, &error));
    assert_contains(error.message, "step_seconds");
}

TEST(gradients_agree_with_finite_differences_at_every_simd_level)
{
    static network net;
    static network_batch batch;
    static network_weights gradient, portable, unused;
    rng random = random_stream(3, 0);
    network_start(&net, &random);
    for (int unit = 0; unit < NETWORK_UNITS; unit++)
        net.current.rows[NETWORK_INPUTS][unit] = random_between(&random, -0.5, 0.5);
    for (int item = 0; item < NETWORK_BATCH; item++) {
        for (int input = 0; input < NETWORK_INPUTS; input++)
            batch.inputs[item][input] = random_normal(&random);
        batch.targets[item] = random_normal(&random);
        batch.importance[item] = random_between(&random, 0.5, 2);
    }
    network_gradient(&net.current, &batch, &gradient, simd_best());
    network_gradient(&net.current, &batch, &portable, SIMD_PORTABLE);
    assert_memory_equal(&gradient, &portable, sizeof gradient);

    /* A nudge can cross a unit's kink, so a few may differ. */
    int agreed = 0;
    for (int row = 0; row <= NETWORK_INPUTS; row++) {
        int unit = (int)random_below(&random, NETWORK_UNITS);
        float *weight = &net.current.rows[row][unit];
        *weight += 0.0005F;
        double above = network_gradient(&net.current, &batch, &unused, simd_best());
        *weight -= 0.001F;
        double below = network_gradient(&net.current, &batch, &unused, simd_best());
        *weight += 0.0005F;
        bool agrees = fabs((above - below) / 0.001 - gradient.rows[row][unit]) < 0.01;
        assert_true(agrees || row < NETWORK_INPUTS);
        agreed += agrees;
    }
    assert_true(agreed >= NETWORK_INPUTS - 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(flat_empty_and_tiny_series_behave),
        cmocka_unit_test(the_rhythm_is_learned_for_every_distance),
        cmocka_unit_test(a_surprise_orders_little_more_than_itself),
        cmocka_unit_test(a_daily_rush_is_ordered_for_in_full),
        cmocka_unit_test(bounds_cover_what_they_promise),
        cmocka_unit_test(a_sample_replaces_its_step_and_bad_ones_change_nothing),
        cmocka_unit_test(gaps_of_any_length_are_survived),
        cmocka_unit_test(saving_and_loading_change_nothing_even_between_eras),
        cmocka_unit_test(damaged_and_newer_models_are_refused),
        cmocka_unit_test(wrong_options_are_named),
        cmocka_unit_test(gradients_agree_with_finite_differences_at_every_simd_level),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
