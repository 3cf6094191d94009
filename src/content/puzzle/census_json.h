/* A table's counts of positions and of solution lengths. */
#pragma once

#include <throng/puzzle.h>

#include <jansson.h>

/* Without `as_json`, it is shaped for printing as tables. */
json_t *census_json(const throng_puzzle_table *table, bool every_piece_count, bool as_json);
