/* A pack of puzzles that climbs from the shortest length to the longest. */
#pragma once

#include <throng/puzzle.h>

#include <jansson.h>

/* Shares the count evenly among the set-up's lengths, and appends the puzzles to `pack` by rising
   difficulty. If a length has too few puzzles, the longer ones get the rest. */
throng_puzzle_outcome rising_generate(const throng_puzzle_kind *kind,
                                      throng_puzzle_generate_options options, json_t *pack,
                                      throng_error *error);
