#include "model/wire/crowd_code.h"

enum { ROUGH_STEPS = 8, ROUGH_FACINGS = 16, EXACT = 1, WHOLE = 3 };

static uint32_t rough_facing_steps(uint32_t facing_steps)
{
    return facing_steps > ROUGH_FACINGS ? facing_steps / ROUGH_FACINGS : 1;
}

void crowd_code_write_rough(buffer *out, const motion *at, uint32_t facing_steps,
                            bool patch_follows)
{
    uint32_t x = (uint32_t)at->position[0] / ROUGH_STEPS & 0x1ff;
    uint32_t y = (uint32_t)at->position[1] / ROUGH_STEPS & 0x1ff;
    uint32_t facing = (at->facing & (facing_steps - 1)) / rough_facing_steps(facing_steps);
    uint32_t code = (uint32_t)patch_follows << 1 | x << 2 | y << 11 | facing << 20;
    put_bytes(out, &code, CROWD_ROUGH_BYTES);
}

void crowd_code_write_exact(buffer *out, const motion *at, unsigned flags)
{
    uint64_t code = crowd_code_exact(at) | (flags & (CROWD_HAS_PATCH | CROWD_HAS_Z));
    put_bytes(out, &code, CROWD_EXACT_BYTES);
    if (flags & CROWD_HAS_Z)
        put_varint(out, zigzag(at->position[2]));
}

void crowd_code_write_whole(buffer *out, const motion *at, unsigned flags)
{
    put_u8(out, (uint8_t)(WHOLE | flags));
    for (int axis = 0; axis < 3; axis++) {
        if (flags & (axis < 2 ? CROWD_HAS_XY : CROWD_HAS_Z))
            put_varint(out, zigzag(at->position[axis]));
    }
    if (flags & CROWD_HAS_FACING)
        put_varint(out, at->facing);
}

/* The number nearest to `known` that ends in the lowest `bits` bits of `low`. */
static int32_t nearest_ending_in(int32_t known, uint32_t low, unsigned bits)
{
    uint32_t half = 1U << (bits - 1);
    uint32_t ahead = (low - (uint32_t)known + half) & (2 * half - 1);
    return (int32_t)((uint32_t)known + ahead - half);
}

/* A value that agrees with the code may be more exact than its middle, so it stays. */
static void read_rough(uint32_t code, motion *known, uint32_t facing_steps)
{
    for (int axis = 0; axis < 2; axis++) {
        uint32_t rough = code >> (2 + 9 * axis) & 0x1ff;
        if (((uint32_t)known->position[axis] / ROUGH_STEPS & 0x1ff) != rough)
            known->position[axis] =
                nearest_ending_in(known->position[axis], rough * ROUGH_STEPS + ROUGH_STEPS / 2, 12);
    }
    uint32_t steps = rough_facing_steps(facing_steps);
    if ((known->facing & (facing_steps - 1)) / steps != code >> 20)
        known->facing = (uint16_t)((code >> 20) * steps + steps / 2);
}

unsigned crowd_code_read(cursor *in, motion *known, uint32_t facing_steps)
{
    uint64_t code = take_u8(in);
    if (!(code & 1)) {
        code |= (uint64_t)take_u16(in) << 8;
        read_rough((uint32_t)code, known, facing_steps);
        return CROWD_HAS_XY | (code & 2 ? CROWD_HAS_PATCH : 0);
    }
    unsigned flags = (unsigned)code;
    if ((code & 3) == EXACT) {
        code |= (uint64_t)take_u32(in) << 8;
        known->position[0] = nearest_ending_in(known->position[0], (uint32_t)(code >> 4), 13);
        known->position[1] = nearest_ending_in(known->position[1], (uint32_t)(code >> 17), 13);
        known->facing = (uint16_t)(code >> 30);
        flags &= CROWD_HAS_PATCH | CROWD_HAS_Z;
    }
    for (int axis = 0; axis < 3; axis++) {
        if (flags & (axis < 2 ? CROWD_HAS_XY : CROWD_HAS_Z))
            known->position[axis] = unzigzag(take_count(in, UINT32_MAX));
    }
    if (flags & CROWD_HAS_FACING)
        known->facing = (uint16_t)take_count(in, UINT16_MAX);
    flags |= (code & 3) == EXACT ? CROWD_HAS_XY : 0;
    return flags & (CROWD_HAS_PATCH | CROWD_AT_REST | CROWD_HAS_XY);
}
