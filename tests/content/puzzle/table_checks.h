/* Holding a table against plain search, and against another table. */
#pragma once

#include "content/puzzle/support.h"

/* Looks up `count` random boards. */
void check_entries(const throng_puzzle_kind *kind, const throng_puzzle_table *table,
                   throng_puzzle_setup setup, uint32_t count);
void check_lunar_counts(const throng_puzzle_table *table, throng_puzzle_setup setup);
void assert_same_tables(const throng_puzzle_table *first, const throng_puzzle_table *second,
                        uint32_t pieces);

/* The best kernels on three threads, against the portable ones on one. */
void check_kernels_agree(const throng_puzzle_kind *kind, throng_puzzle_setup setup);
