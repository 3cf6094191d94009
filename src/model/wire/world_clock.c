#include "model/wire/world_clock.h"

enum {
    SLOWING = 32, /* It loses at most one part in this many: far more than any clock drifts. */
    /* Enough until the next heartbeat, so that a director's last one does not slow it for long. */
    MOST_EXCESS_US = 10000,
};

void world_clock_advance(world_clock *clock, uint64_t monotonic_us)
{
    uint64_t elapsed_us =
        monotonic_us > clock->monotonic_us ? monotonic_us - clock->monotonic_us : 0;
    clock->monotonic_us = monotonic_us;
    if (!clock->is_set)
        return;
    uint64_t lost_us = elapsed_us / SLOWING;
    if (lost_us > clock->excess_us)
        lost_us = clock->excess_us;
    clock->excess_us -= lost_us;
    clock->now_us += elapsed_us - lost_us;
}

void world_clock_catch_up(world_clock *clock, uint64_t world_us)
{
    clock->is_set = true;
    if (world_us > clock->now_us)
        clock->now_us = world_us;
}

void world_clock_follow(world_clock *clock, uint64_t world_us)
{
    world_clock_catch_up(clock, world_us);
    uint64_t ahead_us = clock->now_us - world_us;
    clock->excess_us = ahead_us < MOST_EXCESS_US ? ahead_us : MOST_EXCESS_US;
}

uint64_t world_clock_at(const world_clock *clock, uint64_t monotonic_us)
{
    world_clock advanced = *clock;
    world_clock_advance(&advanced, monotonic_us);
    return advanced.now_us;
}
