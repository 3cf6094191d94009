/* An entity's code is the same for all players who have the same baseline and no special access.
   So each is made once a beat, when first needed, and a snapshot only gathers them. */
#pragma once

#include "cluster/mirror/scene.h"

/* A short code is held whole: up to 7 bytes, and above them CODE_SHORT and their count. A long one
   is CODE_LONG, its size and its offset in `long_codes`. 0 is not yet made. */
#define CODE_SHORT (UINT64_C(1) << 63)
#define CODE_LONG (UINT64_C(1) << 62)

typedef struct code_cache {
    const scene *stage;
    /* By age and slot. Age 0 holds what an enter carries. */
    uint64_t *tables[MOTION_HISTORY];
    uint32_t capacities[MOTION_HISTORY];
    uint32_t cleared_ages, popular_ages;
    uint32_t blocks_gathered[MOTION_HISTORY]; /* In this beat, counted by the gatherer. */
    buffer long_codes;
} code_cache;

void codes_begin_beat(code_cache *cache);
void codes_release(code_cache *cache);
uint64_t *codes_table(code_cache *cache, uint32_t age);
/* Makes the entry of that table, and returns it. */
uint64_t codes_make(code_cache *cache, uint32_t age, uint32_t slot);

/* Whether a viewer with this baseline lacks any words: at all, or of those that not all can see. */
bool codes_has_patch(const scene *stage, uint32_t slot, uint32_t baseline, access_level access);
bool codes_has_private_news(const scene *stage, uint32_t slot_index, uint32_t baseline,
                            access_level access);
void codes_write_patch(const scene *stage, uint32_t slot, uint32_t baseline, access_level access,
                       buffer *out);

/* Append an entity's entry for a section, through the cache where it applies. */
void codes_write_enter(code_cache *cache, uint32_t slot, access_level access, buffer *out);
/* Writes nothing if the viewer has it all. With `age` 0, the motion depends on no baseline. */
void codes_write_delta(code_cache *cache, uint32_t slot, uint32_t baseline, uint32_t age,
                       access_level access, buffer *out);
