#include "content/puzzle/table_checks.h"

#include "content/puzzle/table.h"

void check_entries(const throng_puzzle_kind *kind, const throng_puzzle_table *table,
                   throng_puzzle_setup setup, uint32_t count)
{
    for (uint64_t seed = 0; seed < count; seed++) {
        throng_puzzle_board board = random_board(kind, setup, seed);
        plain_board plain = plain_from(kind, &board);
        assert_int_equal(table->method->look_up(table, &board), plain_length(&plain, INT_MAX));
    }
}

void check_lunar_counts(const throng_puzzle_table *table, throng_puzzle_setup setup)
{
    throng_puzzle_board board = random_board(LUNAR, setup, 0);
    uint64_t by_length[PLAIN_MAX_LENGTH] = {0};
    uint64_t solvable = plain_lunar_census((int)setup.side, (int)setup.pieces,
                                           plain_from(LUNAR, &board).target, by_length);
    const throng_puzzle_census *census = throng_puzzle_table_census(table, setup.pieces);
    assert_int_equal(census->solvable, solvable);
    assert_memory_equal(census->by_length, by_length, sizeof by_length);
}

void assert_same_tables(const throng_puzzle_table *first, const throng_puzzle_table *second,
                        uint32_t pieces)
{
    const table_layer *layer = &first->layers[pieces];
    assert_memory_equal(&layer->census, &second->layers[pieces].census, sizeof layer->census);
    assert_true(memcmp(layer->data, second->layers[pieces].data, layer->bytes) == 0);
}

void check_kernels_agree(const throng_puzzle_kind *kind, throng_puzzle_setup setup)
{
    g_autoptr(throng_puzzle_table) fast =
        table_for(kind, (throng_puzzle_table_options){.setup = setup, .threads = 3});
    setenv("THRONG_SIMD", "portable", true);
    g_autoptr(throng_puzzle_table) portable =
        table_for(kind, (throng_puzzle_table_options){.setup = setup, .threads = 1});
    unsetenv("THRONG_SIMD");
    assert_same_tables(fast, portable, setup.pieces);
}
