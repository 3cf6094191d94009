/* Where an entity is and which way it faces, coded against what a baseline predicts.

     first byte   bytes
     0x00 to 0x30   1    x and y are each within 3 steps of the prediction
     0x31 to 0xaf   2    a stride: it has turned, and gone the way that it faced, to within 6 steps
     0xb0 to 0xbf   3    a stride, to within 22 steps and with a wider turn
     110PFVZX       any  the flagged parts follow, and P is a patch
     0xe0 to 0xff   3    it has turned, and is within 44 steps of the prediction */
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

/* Only a facing of so many steps to a turn can have strides. */
enum { MOTION_STRIDE_FACINGS = 1024 };
enum { MOTION_NUDGE_REACH = 3, MOTION_NUDGE_SPAN = 2 * MOTION_NUDGE_REACH + 1 };

static inline int32_t motion_shifted(int32_t position, int32_t by)
{
    return (int32_t)((uint32_t)position + (uint32_t)by);
}

static inline int32_t motion_travel(int16_t velocity, uint32_t age)
{
    return (velocity * (int32_t)age + 2) >> 2;
}

/* Fills in `predicted` where it lies, since copying a struct just written stalls the processor. */
static inline void motion_predict(const motion *base, uint32_t age, motion *predicted)
{
    *predicted = *base;
    for (int axis = 0; axis < 3; axis++)
        predicted->position[axis] =
            motion_shifted(base->position[axis], motion_travel(base->velocity[axis], age));
}

/* With no baseline, the prediction is all zeroes and its age 0. `facing_steps` is a power of two.
 */
void motion_write(buffer *out, const motion *predicted, uint32_t age, const motion *actual,
                  uint32_t facing_steps, bool patch_follows);

bool motion_read_long(cursor *in, uint8_t first, motion *predicted, uint32_t age);

/* Corrects a prediction. Returns whether a patch follows. */
static inline bool motion_read(cursor *in, motion *predicted, uint32_t age)
{
    uint8_t first = take_u8(in);
    if (first >= MOTION_NUDGE_SPAN * MOTION_NUDGE_SPAN)
        return motion_read_long(in, first, predicted, age);
    int32_t *position = predicted->position;
    position[0] = motion_shifted(position[0], first % MOTION_NUDGE_SPAN - MOTION_NUDGE_REACH);
    position[1] = motion_shifted(position[1], first / MOTION_NUDGE_SPAN - MOTION_NUDGE_REACH);
    return false;
}
