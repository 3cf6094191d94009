/* One seed of a studio's own game under all that harm.h does, with players who come, go and are
   kicked. It holds the game to its invariant, and to keeping its state in entities. */
#pragma once

#include "sim/trial.h"

#include <stdatomic.h>

typedef struct playtest_plan {
    loaded_game *game;
    const throng_bot *bot; /* NULL for random inputs. */
    uint32_t players;
    double seconds;                              /* Of harm. Then it has time to mend. */
    bool prints_log;                             /* What throng_log is given. */
    char *(*name_variable)(const void *address); /* Gives NULL, or a name for g_free. */
    atomic_uint *steps;                          /* Counts up for as long as nothing hangs. */
} playtest_plan;

/* Adds to the counts. Returns false with the first violation. With `twice` it plays the seed again,
   and the two worlds must be the same throughout. */
bool playtest_run(const playtest_plan *plan, uint64_t seed, bool twice, trial_counts *counts,
                  throng_error *violation);
