/* A save as a world begins from it: a hand-off for each family, and the messages that were on their
   way. It is in pieces, so that its size has no limit. */
#pragma once

#include "base/bytes.h"

#include <stdlib.h>

/* All zeroes is an empty one. */
typedef ARRAY(buffer) saved_world;

/* Where to append the next whole message. */
static inline buffer *saved_world_end(saved_world *saved)
{
    enum { PIECE_BYTES = 4 << 20 };
    if (!saved->count || saved->items[saved->count - 1].count >= PIECE_BYTES)
        *ARRAY_PUSH(*saved) = (buffer){0};
    return &saved->items[saved->count - 1];
}

static inline void saved_world_release(saved_world *saved)
{
    for (uint32_t index = 0; index < saved->count; index++)
        free(saved->items[index].items);
    free(saved->items);
    *saved = (saved_world){0};
}
