/* One seed of the cluster simulator: the market game under all that harm.h does, with visitors who
   come and go, audited at every step, and then left in peace until play resumes. */
#pragma once

#include "sim/harm.h"
#include "sim/ledger.h"

typedef struct trial_counts {
    harm_counts harm;
    uint64_t handoffs, inputs, visits, saves, restores, deploys;
} trial_counts;

/* Adds the hand-offs and saves of a world that has been played. */
void trial_count_world(const test_stand *stand, const world_ledger *ledger, trial_counts *counts);

/* Adds to the counts. Returns false with the first violation. */
bool trial_run(const loaded_game *market, uint64_t seed, sabotage fault, cluster_rule broken,
               trial_counts *counts, throng_error *violation);
