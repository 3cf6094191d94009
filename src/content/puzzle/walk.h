/* POGGI's workflow, for set-ups too large for a table: set up, solve, test, record. */
#pragma once

#include "base/random.h"
#include "content/puzzle/solver.h"

enum { WALK_MAX_FINDS = 16 };

typedef struct walk_finds {
    uint32_t count;
    throng_puzzle_board boards[WALK_MAX_FINDS];
} walk_finds;

/* Takes one random walk, and keeps at most one board of each wanted length: boards along a walk
   resemble each other. What it finds depends on `random` alone, unless the solver's time runs out.
 */
void walk_run(throng_puzzle_solver *solver, const throng_puzzle_setup *setup, bool wants_unique,
              rng random, walk_finds *finds);
