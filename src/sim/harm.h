/* What the simulator does to a world: crashes, pauses, partitions, losses of the log, wrong clocks
   and live changes. */
#pragma once

#include "sim/stand.h"

enum { MOST_DRIFT_PPM = 10000 };

typedef struct harm_counts {
    uint64_t crashes, pauses, partitions, clock_steps, changes, log_losses, faults;
} harm_counts;

typedef struct harm_plan {
    test_stand *stand;
    rng *random;
    harm_counts *counts;
    /* It may kill a process and lose the log at once, and the world may then go back to a save.
       Otherwise it lets each mend before the other. */
    bool is_cruel;

    uint64_t crashed_us, lost_us; /* The last time, or 0 once that has mended. */
    uint64_t ambush_us;           /* When the log is to be lost as the paused wake, or 0. */
} harm_plan;

/* Chooses how many zones, nodes, mirrors and log servers a stand is to have. */
void harm_draw_cluster(rng *random, stand_options *options);
/* Perhaps adds a standby director, and gives each process a slow link and bad clocks. */
void harm_begin(harm_plan *harm);
/* Gives a player a bad link. */
void harm_player(harm_plan *harm, stand_player *player);
/* Whether a node or a director may die now. */
bool harm_may_crash(const harm_plan *harm);
/* Call before each step. Most do nothing. */
void harm_do(harm_plan *harm);
/* Ends every pause and partition, and adds a node and a mirror for any that were drained. */
void harm_end(harm_plan *harm);
