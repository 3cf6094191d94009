/* How simulated avatars move. Lengths are in metres. */
#pragma once

#include "overlay/motion.h"
#include "overlay/sim/trace.h"

enum { MOBILITY_TRAVEL_SPEED = 16 };

typedef enum mobility_kind { MOBILITY_NONE, MOBILITY_THREE_STATE, MOBILITY_TRACE } mobility_kind;

typedef struct mobility {
    mobility_kind kind;
    const crowd *crowd;
    const trace *trace;
    double world_size;
} mobility;

typedef struct avatar {
    point place;
    rng random;
    double clock_s; /* Until its next decision; or how far along its track it is. */
    motion_state state;
    point home, goal;
    const track *track;
} avatar;

/* Puts an avatar somewhere in the crowd. */
avatar mobility_spawn(const mobility *self, rng random);
void mobility_step(const mobility *self, avatar *walker, double seconds);
