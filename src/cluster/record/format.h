/* A recording is the shards' frames as the log had them, in blocks of about a second.

     recording := "THRONGRC", u32 version, block head, block*
     block     := u32 size of the compressed bytes, u32 resume, u64 first tick, u64 last tick, those
     head      := text name, varint tick_us, blob schema, blob geometry, area*
     area      := u64 key, text name, blob geometry; empty for the open world's. None in version 1.
     item      := varint stream, blob frame; an empty frame says that the stream starts again

   Items are in order of tick. Read from block `resume` on, every stream has had a whole keyframe by
   this block. A file that was cut short lacks only its last block. */
#pragma once

#include "base/bytes.h"

#define RECORDING_MAGIC "THRONGRC"
enum { RECORDING_VERSION = 2, RECORDING_MAGIC_BYTES = 8 };

/* Has no padding. */
typedef struct block_head {
    uint32_t size, resume;
    uint64_t first_tick, last_tick;
} block_head;
