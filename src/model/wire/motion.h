/* Where an entity is and which way it faces, coded against what a baseline predicts.

     0xxxxxxx                       x and y are each within 5 steps of the prediction
     10xxxxxx xyyyyyyy ffffffff     within 64 steps, and the facing within 128
     110PFVZX ...                   anything else: the flagged parts follow, and P is a patch */
#pragma once

#include "base/bytes.h"

/* A baseline is at most MOTION_HISTORY - 1 beats old. */
enum { MOTION_HISTORY = 16, MOTION_VELOCITY_STEPS = 4 };

/* Has no padding. */
typedef struct motion {
    int32_t position[3]; /* In wire steps. */
    int16_t velocity[3]; /* In quarter steps a beat. Only a hint, for the prediction. */
    uint16_t facing;     /* Only as many low bits count as the angle has. */
} motion;

enum { MOTION_NUDGE_REACH = 5, MOTION_NUDGE_SPAN = 2 * MOTION_NUDGE_REACH + 1 };

static inline int32_t motion_shifted(int32_t position, int32_t by)
{
    return (int32_t)((uint32_t)position + (uint32_t)by);
}

/* Fills in `predicted` where it lies, since copying a struct just written stalls the processor. */
static inline void motion_predict(const motion *base, uint32_t age, motion *predicted)
{
    *predicted = *base;
    for (int axis = 0; axis < 3; axis++) {
        int32_t travelled = (base->velocity[axis] * (int32_t)age + 2) >> 2;
        predicted->position[axis] = motion_shifted(base->position[axis], travelled);
    }
}

/* With no baseline, the prediction is all zeroes. `facing_steps` is a power of two. */
void motion_write(buffer *out, const motion *predicted, const motion *actual, uint32_t facing_steps,
                  bool patch_follows);

bool motion_read_long(cursor *in, uint8_t first, motion *predicted);

/* Corrects a prediction. Returns whether a patch follows. */
static inline bool motion_read(cursor *in, motion *predicted)
{
    uint8_t first = take_u8(in);
    if (first >= 0x80)
        return motion_read_long(in, first, predicted);
    int32_t *position = predicted->position;
    position[0] = motion_shifted(position[0], first % MOTION_NUDGE_SPAN - MOTION_NUDGE_REACH);
    position[1] = motion_shifted(position[1], first / MOTION_NUDGE_SPAN - MOTION_NUDGE_REACH);
    return false;
}
