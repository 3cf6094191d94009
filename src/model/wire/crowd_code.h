/* Where a member of a crowd is and which way it faces. A code gives the low bits of each part, and
   the client keeps the high bits nearest to what it had. So a code needs no exact baseline, and is
   the same for every player, however long each has waited.

     bits, from the lowest of the first byte
     0 P x9 y9 facing4               rough: x and y in eights of steps, the facing in sixteenths
     1 0 P Z x13 y13 facing10        exact; with Z, a signed varint z follows
     1 1 P Z X F R 0                 whole: signed varints x and y with X, z with Z, and a varint
                                     facing with F. R says that it is at rest.

   With P, a patch follows. */
#pragma once

#include "model/wire/motion.h"

enum { CROWD_ROUGH_BYTES = 3, CROWD_EXACT_BYTES = 5, CROWD_EXACT_FACING_STEPS = 1 << 10 };

/* The client's x and y must each be this near the truth, in steps. */
enum { CROWD_ROUGH_REACH = 2000, CROWD_EXACT_REACH = 4000 };

/* What a code holds. Flags of the exact and whole forms, as they lie in the first byte. */
enum {
    CROWD_HAS_PATCH = 4,
    CROWD_HAS_Z = 8,
    CROWD_HAS_XY = 16,
    CROWD_HAS_FACING = 32,
    CROWD_AT_REST = 64,
};

/* With no flags. */
static inline uint64_t crowd_code_exact(const motion *at)
{
    return 1 | (uint64_t)(at->position[0] & 0x1fff) << 4 |
           (uint64_t)(at->position[1] & 0x1fff) << 17 | (uint64_t)(at->facing & 0x3ff) << 30;
}

/* `facing_steps` is a power of two. */
void crowd_code_write_rough(buffer *out, const motion *at, uint32_t facing_steps,
                            bool patch_follows);
void crowd_code_write_exact(buffer *out, const motion *at, unsigned flags);
void crowd_code_write_whole(buffer *out, const motion *at, unsigned flags);

/* Brings `known` up to date. Returns CROWD_HAS_PATCH and CROWD_AT_REST, as they apply, and
   CROWD_HAS_XY if it gave a position. */
unsigned crowd_code_read(cursor *in, motion *known, uint32_t facing_steps);
