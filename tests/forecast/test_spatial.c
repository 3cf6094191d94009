#include "test.h"

#include "forecast/spatial.h"

#include <math.h>

enum { SIDE = 3, CELLS = SIDE * SIDE, WALKERS = 40 };

static throng_spatial *square(double overlap)
{
    throng_spatial_options options = {sizeof options,    1, SIDE, SIDE, .max_x = 30, .max_y = 30,
                                      .overlap = overlap};
    throng_spatial *spatial = throng_spatial_create(&options, NULL);
    assert_non_null(spatial);
    return spatial;
}

/* Each walks its own ellipse. */
static void observe_walkers(throng_spatial *spatial, int step)
{
    throng_sighting walkers[WALKERS];
    for (int index = 0; index < WALKERS; index++) {
        rng random = random_stream(2, index);
        double angle = 7 * random_unit(&random) + step * random_between(&random, -0.25, 0.25);
        walkers[index].id = index + 1;
        walkers[index].x = 15 + random_between(&random, 6, 15) * cos(angle);
        walkers[index].y = 15 + random_between(&random, 6, 15) * sin(angle);
    }
    throng_spatial_observe(spatial, walkers, WALKERS);
}

static double count_now(const throng_spatial *spatial, int cell)
{
    return spatial_at(spatial, spatial->steps - 1)[cell].counts.of[TALLY_HERE];
}

/* The forecast's error as a share of the last value's. */
static double relative_error(throng_spatial *spatial, int first, int end)
{
    double ours = 0;
    double last = 0;
    for (int step = first; step < end; step++) {
        double predicted[CELLS];
        double before[CELLS];
        throng_spatial_predict(spatial, 0.5, predicted);
        for (int cell = 0; cell < CELLS; cell++)
            before[cell] = count_now(spatial, cell);
        observe_walkers(spatial, step);
        for (int cell = 0; cell < CELLS; cell++) {
            ours += fabs(predicted[cell] - count_now(spatial, cell));
            last += fabs(before[cell] - count_now(spatial, cell));
        }
    }
    return ours / last;
}

TEST(subareas_overlap_and_the_outermost_reach_on)
{
    throng_spatial *spatial = square(0.1);
    double counts[CELLS];
    throng_spatial_predict(spatial, 0.9, counts);
    assert_true(counts[0] == 0);
    const throng_sighting entities[] = {{1, 5, 5},      {2, 10.5, 5}, {3, 19.5, 20.5},
                                        {4, 1e300, -8}, {0, 30, 30},  {5, NAN, 1}};
    throng_spatial_observe(spatial, entities, COUNT_OF(entities));
    throng_spatial_predict(spatial, 0.5, counts);
    const double expected[CELLS] = {2, 1, 1, 0, 1, 1, 0, 1, 2};
    for (int cell = 0; cell < CELLS; cell++)
        assert_float_equal(counts[cell], expected[cell], 0);
    for (int step = 0; step < 20; step++)
        throng_spatial_observe(spatial, NULL, 0);
    throng_spatial_predict(spatial, 0.5, counts);
    assert_float_equal(counts[0], 0, 0.1);
    throng_spatial_destroy(spatial);
}

TEST(it_sees_who_is_coming_and_a_saved_model_still_does)
{
    throng_spatial *spatial = square(0.1);
    for (int step = 0; step < 50; step++)
        observe_walkers(spatial, step);
    assert_true(relative_error(spatial, 50, 70) < 0.6);

    size_t size;
    void *bytes = throng_spatial_save(spatial, &size);
    throng_spatial_destroy(spatial);
    throng_error error;
    assert_null(throng_forecaster_load(bytes, size, &error));
    assert_contains(error.message, "not a forecast model");
    spatial = throng_spatial_load(bytes, size, NULL);
    assert_non_null(spatial);
    observe_walkers(spatial, 500);
    observe_walkers(spatial, 501);
    assert_true(relative_error(spatial, 502, 507) < 0.7);
    throng_spatial_destroy(spatial);
    free(bytes);
}

/* Crowds of random size enter at the left, and move one subarea a step. Only the neighbour's count
   can foretell them. */
TEST(neighbours_foretell_a_subarea_from_counts_alone)
{
    throng_spatial *spatial = square(0);
    rng random = random_stream(4, 0);
    double counts[CELLS] = {0};
    double error = 0;
    double last_error = 0;
    for (int step = 0; step < 120; step++) {
        double predicted[CELLS];
        throng_spatial_predict(spatial, 0.5, predicted);
        if (step >= 100) {
            error += fabs(predicted[4] - counts[3]);
            last_error += fabs(counts[4] - counts[3]);
        }
        for (int cell = CELLS - 1; cell >= 0; cell--)
            counts[cell] = cell % SIDE ? counts[cell - 1] : (double)random_below(&random, 40);
        throng_spatial_observe_counts(spatial, counts);
    }
    assert_true(error < 0.35 * last_error);
    throng_spatial_destroy(spatial);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(subareas_overlap_and_the_outermost_reach_on),
        cmocka_unit_test(it_sees_who_is_coming_and_a_saved_model_still_does),
        cmocka_unit_test(neighbours_foretell_a_subarea_from_counts_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
