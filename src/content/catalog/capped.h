/* Solving and grading a board within its caps.

   The engine knows nothing of caps, which make alike pieces differ. So it is given a kind of puzzle
   whose boards stand for positions, caps and all, and every metric then heeds them. */
#pragma once

#include "content/catalog/position.h"

#include <glib.h>

typedef struct capped_search capped_search;

/* `extras` are as for throng_puzzle_solve. */
capped_search *capped_solve(const throng_puzzle_kind *kind, const position *start, uint32_t extras);
void capped_free(capped_search *search);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(capped_search, capped_free)

/* As the engine's, with a board of the real kind. It lives as long as the search. */
const throng_puzzle_report *capped_report(const capped_search *search);

/* The length of a shortest solution within the caps, which goes into `solution`. May be
   THRONG_PUZZLE_UNSOLVABLE or THRONG_PUZZLE_UNKNOWN. It asks `solver` first, which is quicker. */
int32_t capped_find_solution(const throng_puzzle_kind *kind, throng_puzzle_solver *solver,
                             const position *place, move_line *solution);
