/* Bugs in the market's code. It logs a line wherever it may fail, and now and then its node dies
   there as of a crash. It then does so each time that it comes there, until the game is mended. */
#pragma once

#include "sim/harm.h"

enum { MOST_BUGS = 5 }; /* Too few to suspend a shard, which would send the regulars away. */

typedef struct bug_plan {
    harm_plan *harm; /* Set this, and leave the rest zero. */
    game_call bugs[MOST_BUGS];
    uint32_t count;
} bug_plan;

/* With NULL, the game is mended. */
void bugs_follow(bug_plan *plan);
/* For the stand's `log`. */
void bugs_hear(uint32_t shard, uint64_t tick, const char *line);
