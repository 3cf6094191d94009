#include "test.h"

#include "base/histogram.h"
#include "base/options.h"
#include "base/random.h"
#include "base/suggest.h"

TEST(quantiles_are_within_three_percent)
{
    static histogram values;
    for (uint64_t value = 1; value <= 100000; value++)
        histogram_add(&values, value);
    assert_in_range(histogram_quantile(&values, 0.5), 50000, 51600);
    assert_in_range(histogram_quantile(&values, 0.99), 99000, 100000);
    assert_int_equal(histogram_quantile(&values, 0.000395), 40);
    histogram_add(&values, UINT64_MAX);
    assert_int_equal(histogram_quantile(&values, 1), UINT64_MAX);
}

TEST(a_near_miss_is_suggested_and_a_far_one_gets_the_list)
{
    const char *known[] = {"position", "angle", NULL};
    assert_string_equal(suggest("postion", known).text, "did you mean 'position'?");
    assert_string_equal(suggest("ANGEL", known).text, "did you mean 'angle'?");
    assert_string_equal(suggest("colour", known).text, "use one of: position, angle");
}

TEST(older_options_get_defaults_and_newer_ones_must_be_unset)
{
    uint32_t own[3];
    assert_true(options_copy(own, sizeof own, (uint32_t[]){8, 5, 9}, NULL));
    assert_int_equal(own[1], 5);
    assert_int_equal(own[2], 0);
    assert_true(options_copy(own, sizeof own, (uint32_t[]){16, 5, 9, 0}, NULL));
    throng_error error;
    assert_false(options_copy(own, sizeof own, (uint32_t[]){16, 5, 9, 1}, &error));
    assert_contains(error.message, "newer than this release");
}

TEST(random_numbers_cover_their_range_evenly)
{
    rng random = random_stream(1, 0);
    unsigned counts[10] = {0};
    for (int draw = 0; draw < 100000; draw++)
        counts[random_below(&random, 10)]++;
    for (int value = 0; value < 10; value++)
        assert_in_range(counts[value], 9600, 10400);
    assert_int_not_equal(random_stream(1, 0).state, random_stream(0, 1).state);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quantiles_are_within_three_percent),
        cmocka_unit_test(a_near_miss_is_suggested_and_a_far_one_gets_the_list),
        cmocka_unit_test(older_options_get_defaults_and_newer_ones_must_be_unset),
        cmocka_unit_test(random_numbers_cover_their_range_evenly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
