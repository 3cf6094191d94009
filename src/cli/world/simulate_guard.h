/* Game code runs in the simulator's own process. When it crashes, hangs or exits, or a role's
   assertion fails, this says where and in which seed, and ends the process with 1. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* With `watches_hangs`, the counter that this returns must keep rising. */
atomic_uint *simulate_guard_begin(bool watches_hangs);
/* `again` is the command that plays a seed again, and must last. */
void simulate_guard_seed(uint64_t seed, const char *again);
void simulate_guard_end(void);
