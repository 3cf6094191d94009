#include "content/puzzle/table_checks.h"

TEST(lunar_tables_agree_with_plain_search)
{
    const throng_puzzle_setup setups[] = {
        {.side = 3, .pieces = 4},
        {.side = 3, .pieces = 9},
        {.side = 4, .pieces = 6},
        {.side = 5, .pieces = 5},
        {.side = 5, .pieces = 4, .target = THRONG_PUZZLE_CELL(0, 2) + 1},
        {.side = 5, .pieces = 4, .target = THRONG_PUZZLE_CELL(3, 1) + 1},
        {.side = 5, .pieces = 3, .target = THRONG_PUZZLE_CELL(4, 4) + 1},
        {.side = 6, .pieces = 4, .target = THRONG_PUZZLE_CELL(1, 2) + 1},
        {.side = 7, .pieces = 4},
        {.side = 8, .pieces = 4},
        {.side = 8, .pieces = 3, .target = THRONG_PUZZLE_CELL(7, 6) + 1},
    };
    for (const throng_puzzle_setup *setup = setups; setup < setups + G_N_ELEMENTS(setups);
         setup++) {
        g_autoptr(throng_puzzle_table) table =
            table_for(LUNAR, (throng_puzzle_table_options){.setup = *setup, .threads = 3});
        check_lunar_counts(table, *setup);
        check_entries(LUNAR, table, *setup, 100);
    }
}

TEST(fling_tables_agree_with_plain_search)
{
    g_autoptr(throng_puzzle_table) table =
        table_for(FLING, (throng_puzzle_table_options){.setup.pieces = 5, .threads = 3});
    assert_int_equal(throng_puzzle_table_census(table, 3)->solvable, plain_fling_census(3));
    const uint64_t solvable[] = {[2] = 267, 2720, 35518, 481048};
    for (uint32_t balls = 2; balls <= 5; balls++) {
        assert_int_equal(throng_puzzle_table_census(table, balls)->solvable, solvable[balls]);
        check_entries(FLING, table, (throng_puzzle_setup){.pieces = balls}, 500);
    }
}

TEST(kernels_and_threads_give_one_table)
{
    check_kernels_agree(LUNAR, (throng_puzzle_setup){.side = 5, .pieces = 5});
    check_kernels_agree(FLING, (throng_puzzle_setup){.pieces = 4});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lunar_tables_agree_with_plain_search),
        cmocka_unit_test(fling_tables_agree_with_plain_search),
        cmocka_unit_test(kernels_and_threads_give_one_table),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
