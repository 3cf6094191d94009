/* Blue Banana's reading of an avatar's movement. A traveller is fast and holds its course, so its
   path can be predicted. An explorer is slow or keeps turning. */
#pragma once

#include "overlay/site.h"

typedef enum motion_state { MOTION_HALTED, MOTION_EXPLORING, MOTION_TRAVELLING } motion_state;

typedef struct motion {
    motion_state state;
    site last;
    uint64_t last_ms;
    /* Recent averages, in sites a second. Turning shortens the velocity but not the speed. */
    double velocity_x, velocity_y, speed;
} motion;

/* Forgets the past, as after a teleport. */
void motion_reset(motion *self, site place, uint64_t now_ms);
/* Call a few times a second, moving or not. Speeds are judged against the `view`. */
void motion_observe(motion *self, site place, double view, uint64_t now_ms);
/* Where an avatar now at `place` will be, no more than `limit` away. Only travellers get far. */
site motion_predict(const motion *self, site place, double seconds, double limit);
