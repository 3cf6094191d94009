/* Hardly any large random Fling! board has a unique solution, so those are grown backwards instead.
 */
#pragma once

#include "base/random.h"
#include "content/puzzle/solver.h"

/* Replaces a solvable board with one of the same length and ending whose solution is unique.
   Returns false if it finds none soon. The kind must have `same_length` and `reverse_moves`. */
bool regrow_unique(throng_puzzle_solver *solver, rng *random, throng_puzzle_board *board);
