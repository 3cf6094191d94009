/* What the puzzle tests share. Each function fails the test if its step fails. */
#pragma once

#include "test.h"

#include "content/puzzle/plain.h"

#include <throng/puzzle.h>

#include <glib.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(throng_puzzle_solver, throng_puzzle_solver_destroy)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(throng_puzzle_table, throng_puzzle_table_destroy)

#define LUNAR throng_puzzle_find_kind("lunar", NULL)
#define FLING throng_puzzle_find_kind("fling", NULL)

#define assert_metric(report, name, expected)                                                      \
    assert_float_equal(throng_puzzle_report_metric(report, name), expected, 1e-6)

throng_puzzle_board board_from(const throng_puzzle_kind *kind, const char *text);
throng_puzzle_board random_board(const throng_puzzle_kind *kind, throng_puzzle_setup setup,
                                 uint64_t seed);
plain_board plain_from(const throng_puzzle_kind *kind, const throng_puzzle_board *board);

throng_puzzle_solver *solver_for(const throng_puzzle_kind *kind, const throng_puzzle_table *table);
throng_puzzle_table *table_for(const throng_puzzle_kind *kind, throng_puzzle_table_options options);

/* Replays the moves under the oracle's rules. */
void assert_solves(const throng_puzzle_kind *kind, const throng_puzzle_board *board,
                   const throng_puzzle_move *moves, uint32_t count);
