#include "model/wire/motion.h"

#include <math.h>

enum { GENERAL = 0xc0 };
enum { HAS_XY = 1, HAS_Z = 2, HAS_VELOCITY = 4, HAS_FACING = 8, HAS_PATCH = 16 };

/* A code that is one number, highest byte first, whose digits are the turn, y and x. */
typedef struct turn_form {
    uint8_t first, bytes;
    int32_t reach, turn_reach;
} turn_form;

static const turn_form short_stride = {.first = 0x31, .bytes = 2, .reach = 6, .turn_reach = 95};
static const turn_form long_stride = {.first = 0xb0, .bytes = 3, .reach = 22, .turn_reach = 256};
static const turn_form plain_turn = {.first = 0xe0, .bytes = 3, .reach = 44, .turn_reach = 127};

static bool within(int32_t value, int32_t reach)
{
    return value >= -reach && value <= reach;
}

/* In steps, for a distance in quarter steps. This is Bhaskara's sine, which every client can work
   out to the same whole number. */
static int32_t times_sine(int64_t distance, uint32_t angle)
{
    const int64_t half_turn = MOTION_STRIDE_FACINGS / 2;
    int64_t arch = angle % half_turn * (half_turn - angle % half_turn);
    int64_t divisor = half_turn * half_turn * 5 / 4 - arch;
    int32_t steps = (int32_t)((distance * arch + divisor / 2) / divisor);
    return angle & half_turn ? -steps : steps;
}

/* How far from the prediction it ends, if it keeps its speed and turns evenly as it goes. */
static void find_stride(const motion *predicted, uint32_t age, int32_t turn, int32_t off[2])
{
    const int16_t *velocity = predicted->velocity;
    double speed = sqrt((double)velocity[0] * velocity[0] + (double)velocity[1] * velocity[1]);
    int64_t distance = (int64_t)speed * age;
    int32_t mean_turn = age ? turn * ((int32_t)age + 1) / (2 * (int32_t)age) : 0;
    uint32_t heading = (uint32_t)(predicted->facing + mean_turn);
    off[0] =
        times_sine(distance, heading + MOTION_STRIDE_FACINGS / 4) - motion_travel(velocity[0], age);
    off[1] = times_sine(distance, heading) - motion_travel(velocity[1], age);
}

/* Returns false if it does not fit this form. */
static inline bool write_form(buffer *out, turn_form form, int32_t x, int32_t y, int32_t turn)
{
    if (!within(x, form.reach) || !within(y, form.reach) || !within(turn, form.turn_reach))
        return false;
    int32_t span = 2 * form.reach + 1;
    int32_t number = ((turn + form.turn_reach) * span + y + form.reach) * span + x + form.reach;
    number += form.first << 8 * (form.bytes - 1);
    for (int byte = form.bytes - 1; byte >= 0; byte--)
        put_u8(out, (uint8_t)(number >> 8 * byte));
    return true;
}

static bool write_stride(buffer *out, const motion *predicted, uint32_t age, const int32_t off[2],
                         int32_t turn)
{
    int32_t stride[2];
    find_stride(predicted, age, turn, stride);
    int32_t x = motion_shifted(off[0], -stride[0]);
    int32_t y = motion_shifted(off[1], -stride[1]);
    return write_form(out, short_stride, x, y, turn) || write_form(out, long_stride, x, y, turn);
}

void motion_write(buffer *out, const motion *predicted, uint32_t age, const motion *actual,
                  uint32_t facing_steps, bool patch_follows)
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

    if (parts <= HAS_XY && within(off[0], MOTION_NUDGE_REACH) &&
        within(off[1], MOTION_NUDGE_REACH)) {
        put_u8(out,
               off[0] + MOTION_NUDGE_REACH + (off[1] + MOTION_NUDGE_REACH) * MOTION_NUDGE_SPAN);
        return;
    }
    bool is_flat = !(parts & ~(HAS_XY | HAS_FACING));
    if (is_flat && facing_steps == MOTION_STRIDE_FACINGS &&
        write_stride(out, predicted, age, off, turn))
        return;
    if (parts == (HAS_XY | HAS_FACING) && write_form(out, plain_turn, off[0], off[1], turn))
        return;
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

static inline void read_form(cursor *in, turn_form form, uint8_t first, motion *predicted,
                             uint32_t age)
{
    int32_t number = first - form.first;
    for (int byte = 1; byte < form.bytes; byte++)
        number = number << 8 | take_u8(in);
    int32_t span = 2 * form.reach + 1;
    int32_t turn = number / span / span - form.turn_reach;
    int32_t stride[2] = {0};
    if (first < GENERAL)
        find_stride(predicted, age, turn, stride);
    int32_t *position = predicted->position;
    position[0] = motion_shifted(position[0], stride[0] + number % span - form.reach);
    position[1] = motion_shifted(position[1], stride[1] + number / span % span - form.reach);
    predicted->facing += turn;
}

/* Returns whether a patch follows. */
static bool read_general(cursor *in, uint8_t first, motion *predicted)
{
    int32_t *position = predicted->position;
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

bool motion_read_long(cursor *in, uint8_t first, motion *predicted, uint32_t age)
{
    if (first < long_stride.first)
        read_form(in, short_stride, first, predicted, age);
    else if (first < GENERAL)
        read_form(in, long_stride, first, predicted, age);
    else if (first >= plain_turn.first)
        read_form(in, plain_turn, first, predicted, age);
    else
        return read_general(in, first, predicted);
    return false;
}
