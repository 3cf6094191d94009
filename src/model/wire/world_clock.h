/* World time: the microseconds since tick 0, as one process reckons them. Ticks, sessions and the
   life of a connect token all go by it, and no wall clock has any part in it.

   It runs on the process's own monotonic clock, whose origin does not matter. The director's
   heartbeats keep the processes together, and while there are none each runs on by itself. Whatever
   another process says was true when it was sent, so a later time is taken at once. An earlier one
   may only be late news, so the clock just slows a little. It never stands still or goes back. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* All zeroes is a clock that has yet to hear the time. */
typedef struct world_clock {
    bool is_set;
    uint64_t now_us;
    uint64_t monotonic_us; /* When it was `now_us`. */
    uint64_t excess_us;    /* What it has yet to lose by running slow. */
} world_clock;

/* Call before the others, whenever time may have passed. */
void world_clock_advance(world_clock *clock, uint64_t monotonic_us);
/* Some process has been at this time. */
void world_clock_catch_up(world_clock *clock, uint64_t world_us);
/* The same, from the process whose pace is to be kept. */
void world_clock_follow(world_clock *clock, uint64_t world_us);

/* What it would read if it were advanced to this time. */
uint64_t world_clock_at(const world_clock *clock, uint64_t monotonic_us);
