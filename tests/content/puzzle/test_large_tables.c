/* The tables that are too slow to build under sanitizers. */
#include "content/puzzle/table_checks.h"

/* Asked for every number of pins, the engine takes the dense way; for a few, the sparse one. */
static void check_dense_against_sparse(uint32_t target)
{
    throng_puzzle_setup setup = {.side = 5, .target = target};
    g_autoptr(throng_puzzle_table) dense =
        table_for(LUNAR, (throng_puzzle_table_options){.setup = setup, .every_piece_count = true});
    const uint32_t sparse_pins[] = {2, 5, 8, 18, 24, 25};
    for (uint32_t index = 0; index < G_N_ELEMENTS(sparse_pins); index++) {
        setup.pieces = sparse_pins[index];
        g_autoptr(throng_puzzle_table) sparse =
            table_for(LUNAR, (throng_puzzle_table_options){.setup = setup});
        assert_same_tables(dense, sparse, setup.pieces);
    }
    for (setup.pieces = 9; setup.pieces <= 17 && !target; setup.pieces++)
        check_entries(LUNAR, dense, setup, 10);
}

TEST(the_dense_and_sparse_ways_agree)
{
    check_dense_against_sparse(0);
    check_dense_against_sparse(THRONG_PUZZLE_CELL(1, 2) + 1);
}

TEST(the_dense_kernels_agree)
{
    check_kernels_agree(LUNAR, (throng_puzzle_setup){.side = 5, .pieces = 10});
}

TEST(seven_by_seven_has_the_known_counts)
{
    throng_puzzle_setup setup = {.side = 7, .pieces = 6};
    g_autoptr(throng_puzzle_table) table =
        table_for(LUNAR, (throng_puzzle_table_options){.setup = setup});
    const throng_puzzle_census *census = throng_puzzle_table_census(table, 6);
    assert_int_equal(census->solvable, 15217528);
    assert_true(census->by_length[28] > 0 && census->by_length[29] == 0);
    check_entries(LUNAR, table, setup, 5000);
}

TEST(fling_has_the_known_counts)
{
    g_autoptr(throng_puzzle_table) table =
        table_for(FLING, (throng_puzzle_table_options){.setup.pieces = 8});
    assert_int_equal(throng_puzzle_table_census(table, 6)->solvable, 6110224);
    assert_int_equal(throng_puzzle_table_census(table, 7)->solvable, 67035246);
    check_entries(FLING, table, (throng_puzzle_setup){.pieces = 8}, 3000);
    check_kernels_agree(FLING, (throng_puzzle_setup){.pieces = 6});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_dense_and_sparse_ways_agree),
        cmocka_unit_test(the_dense_kernels_agree),
        cmocka_unit_test(seven_by_seven_has_the_known_counts),
        cmocka_unit_test(fling_has_the_known_counts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
