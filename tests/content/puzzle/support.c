#include "content/puzzle/support.h"

throng_puzzle_board board_from(const throng_puzzle_kind *kind, const char *text)
{
    throng_puzzle_board board;
    throng_error error;
    if (!throng_puzzle_parse(kind, text, &board, &error))
        fail_msg("%s: %s", text, error.message);
    return board;
}

throng_puzzle_board random_board(const throng_puzzle_kind *kind, throng_puzzle_setup setup,
                                 uint64_t seed)
{
    throng_puzzle_board board = {0};
    assert_true(kind->prepare(&setup, NULL));
    kind->random(&setup, seed, &board);
    return board;
}

plain_board plain_from(const throng_puzzle_kind *kind, const throng_puzzle_board *board)
{
    throng_puzzle_text text;
    kind->print(board, &text);
    return plain_read(text.text, kind == FLING);
}

throng_puzzle_solver *solver_for(const throng_puzzle_kind *kind, const throng_puzzle_table *table)
{
    throng_puzzle_solver_options options = {
        .size = sizeof options, .time_limit_ms = UINT32_MAX, .table = table};
    throng_puzzle_solver *solver = throng_puzzle_solver_create(kind, &options, NULL);
    assert_non_null(solver);
    return solver;
}

throng_puzzle_table *table_for(const throng_puzzle_kind *kind, throng_puzzle_table_options options)
{
    options.size = sizeof options;
    throng_error error;
    throng_puzzle_table *table = throng_puzzle_table_build(kind, &options, &error);
    if (!table)
        fail_msg("%s", error.message);
    return table;
}

void assert_solves(const throng_puzzle_kind *kind, const throng_puzzle_board *board,
                   const throng_puzzle_move *moves, uint32_t count)
{
    plain_board plain = plain_from(kind, board);
    for (uint32_t index = 0; index < count; index++) {
        throng_puzzle_text move;
        throng_puzzle_print_move(moves[index], &move);
        assert_true(plain_play(&plain, move.text));
    }
    assert_true(plain_is_goal(&plain));
}
