/* The dense way through 5 by 5, by its counts alone, which is quick enough for sanitizers. */
#include "content/puzzle/table_checks.h"

TEST(all_of_five_by_five_has_the_known_counts)
{
    throng_puzzle_table_options options = {
        .every_piece_count = true, .counts_only = true, .threads = 2};
    g_autoptr(throng_puzzle_table) table = table_for(LUNAR, options);
    uint64_t solvable = 0;
    uint64_t hardest = 0;
    for (uint32_t pins = 2; pins <= 25; pins++) {
        solvable += throng_puzzle_table_census(table, pins)->solvable;
        hardest += throng_puzzle_table_census(table, pins)->by_length[27];
    }
    assert_int_equal(solvable, 364265456);
    assert_int_equal(hardest, 32);
    check_lunar_counts(table, (throng_puzzle_setup){.side = 5, .pieces = 5});
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(all_of_five_by_five_has_the_known_counts)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
