/* The news of seated entities, as bytes. A block's is encoded once a beat for all the players whose
   baselines are about as old, and a snapshot copies it. */
#pragma once

#include "cluster/mirror/rosters.h"

/* An entry longer than this is left out of a block's encoding. */
enum { LONGEST_SHARED_ENTRY = 48 };

typedef struct block_encoding {
    uint32_t baseline;
    uint32_t next;   /* The block's next encoding: an index plus one, or 0. */
    uint32_t offset; /* In the cache's `bytes`. */
    uint64_t present, too_long;
    uint16_t starts[BLOCK_HANDLES + 1]; /* Of each seat's entry, which may be empty. */
} block_encoding;

typedef struct crowd_cache {
    ARRAY(block_encoding) encodings;
    buffer bytes;
} crowd_cache;

void crowd_codes_begin_beat(crowd_cache *cache);
void crowd_codes_release(crowd_cache *cache);

/* The public news of a block since a baseline, or since a little before it. What moves is rough.
   It lasts until the next call. */
const block_encoding *crowd_codes_of_block(crowd_cache *cache, const scene *stage,
                                           roster_block *block, uint32_t baseline);

typedef struct seat_request {
    uint32_t baseline;
    access_level access;
    bool may_be_rough;
} seat_request;

/* Appends one entity's entry, or nothing if the viewer has it all. */
void crowd_codes_write(const scene *stage, const roster_block *block, uint32_t bit,
                       seat_request request, buffer *out);
