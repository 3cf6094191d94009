/* Some words of an array, and their values. Frames, snapshots, inputs and events all use it.

     patch := 0 | entry+
     entry := varint((words skipped + 1) << 2 | raw << 1 | more follow), then u32 or varint */
#pragma once

#include "base/bytes.h"

typedef struct patch_writer {
    buffer *out; /* Set this, and leave the rest zero. */
    uint32_t next_index;
    uint32_t last_entry;
} patch_writer;

/* In rising order of index. */
static inline void patch_add(patch_writer *patch, uint32_t index, uint32_t value)
{
    if (patch->next_index)
        patch->out->items[patch->last_entry] |= 1;
    patch->last_entry = patch->out->count;
    bool raw = value >= 1 << 21;
    put_varint(patch->out, (index - patch->next_index + 1) << 2 | raw << 1);
    if (raw)
        put_u32(patch->out, value);
    else
        put_varint(patch->out, value);
    patch->next_index = index + 1;
}

static inline void patch_finish(patch_writer *patch)
{
    if (!patch->next_index)
        put_u8(patch->out, 0);
}

static inline void patch_skip(cursor *in)
{
    for (uint64_t entry = take_varint(in); entry; entry = entry & 1 ? take_varint(in) : 0) {
        if (entry & 2)
            take_u32(in);
        else
            take_varint(in);
    }
}

/* The patch that turns all zeroes into these words. */
void patch_write_whole(buffer *out, const uint32_t *words, uint32_t count);

/* Applies a patch to `count` words, and sets their bits in `written`. Either may be NULL. */
bool patch_read(cursor *in, uint32_t *words, uint32_t count, uint64_t *written);
bool patch_read_whole(cursor *in, uint32_t *words, uint32_t count);
