/* One seed of the cluster simulator: the market game under crashes, pauses, partitions, delays,
   wrong clocks and live changes, audited at every step, and then left in peace until play resumes.
 */
#pragma once

#include "sim/stand.h"

typedef struct trial_counts {
    uint64_t handoffs, crashes, pauses, partitions, clock_steps, changes, inputs;
} trial_counts;

/* Adds to the counts. Returns false with the first violation. */
bool trial_run(const loaded_game *market, uint64_t seed, sabotage fault, trial_counts *counts,
               throng_error *violation);
