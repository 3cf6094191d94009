#include "model/wire/motion.h"

enum { TURNING = 0x80, GENERAL = 0xc0 };
enum { HAS_XY = 1, HAS_Z = 2, HAS_VELOCITY = 4, HAS_FACING = 8, HAS_PATCH = 16 };

static bool within(int32_t value, int32_t low, int32_t high)
{
    return value >= low && value <= high;
}

void motion_write(buffer *out, const motion *predicted, const motion *actual, uint32_t facing_steps,
                  bool patch_follows)
{
    int32_t off[3];
    for (int axis = 0; axis < 3; axis++)
        off[axis] = (int32_t)((uint32_t)actual->position[axis] - predicted->position[axis]);
    /* The short way round. */
    int32_t half = (int32_t)facing_steps / 2;
    int32_t turn =
        ((actual->facing - predicted->facing + half) & ((int32_t)facing_steps - 1)) - half;
    bool steered = memcmp(actual->velocity, predicted->velocity, sizeof actual->velocity) != 0;
    unsigned parts = (off[0] || off[1] ? HAS_XY : 0) | (off[2] ? HAS_Z : 0) |
                     (steered ? HAS_VELOCITY : 0) | (turn ? HAS_FACING : 0) |
                     (patch_follows ? HAS_PATCH : 0);

    if (parts <= HAS_XY && within(off[0], -MOTION_NUDGE_REACH, MOTION_NUDGE_REACH) &&
        within(off[1], -MOTION_NUDGE_REACH, MOTION_NUDGE_REACH)) {
        put_u8(out,
               off[0] + MOTION_NUDGE_REACH + (off[1] + MOTION_NUDGE_REACH) * MOTION_NUDGE_SPAN);
        return;
    }
    if (parts == (HAS_XY | HAS_FACING) && within(off[0], -64, 63) && within(off[1], -64, 63) &&
        within(turn, -128, 127)) {
        uint32_t both = (uint32_t)(off[0] + 64) << 7 | (uint32_t)(off[1] + 64);
        put_bytes(out, (uint8_t[]){TURNING | both >> 8, (uint8_t)both, (uint8_t)(turn + 128)}, 3);
        return;
    }
    put_u8(out, GENERAL | parts);
    for (int axis = 0; axis < 3; axis++) {
        if (parts & (axis < 2 ? HAS_XY : HAS_Z))
            put_varint(out, zigzag(off[axis]));
    }
    for (int axis = 0; steered && axis < 3; axis++)
        put_varint(out, zigzag(actual->velocity[axis]));
    if (turn)
        put_varint(out, zigzag(turn));
}

static int32_t take_signed(cursor *in)
{
    return unzigzag(take_count(in, UINT32_MAX));
}

bool motion_read_long(cursor *in, uint8_t first, motion *predicted)
{
    int32_t *position = predicted->position;
    if (first < GENERAL) {
        int32_t both = (first & 0x3f) << 8 | take_u8(in);
        position[0] = motion_shifted(position[0], (both >> 7) - 64);
        position[1] = motion_shifted(position[1], (both & 0x7f) - 64);
        predicted->facing += take_u8(in) - 128;
        return false;
    }
    for (int axis = 0; axis < 3; axis++) {
        if (first & (axis < 2 ? HAS_XY : HAS_Z))
            position[axis] = motion_shifted(position[axis], take_signed(in));
    }
    for (int axis = 0; first & HAS_VELOCITY && axis < 3; axis++)
        predicted->velocity[axis] = (int16_t)take_signed(in);
    if (first & HAS_FACING)
        predicted->facing += (uint16_t)take_signed(in);
    return first & HAS_PATCH;
}
