/* What one player has of a crowd. Its entities have seats in rosters that all players share, so
   this holds a few bits for each, and one baseline for a block of 64. */
#pragma once

#include "cluster/mirror/sent.h"
#include "model/schema/schema.h"
#include "model/wire/packet.h"

#define NO_BLOCK UINT32_MAX

typedef struct crowd_block {
    uint64_t in_use;
    uint64_t pending;    /* Its enter or leave is not yet acknowledged. */
    uint64_t parked;     /* It is on its way in the reliable stream. */
    uint64_t privileged; /* The player sees more of it than all do. */
    uint32_t base;       /* The player has all the others as of this beat, or a later one. */
    uint32_t reviewed_beat;
    uint32_t source;      /* The roster block whose seats these are, or NO_BLOCK. */
    uint32_t passed_beat; /* When the sending of the whole block last began. */
    uint64_t leaving;
    uint64_t owned;
    uint64_t owed;    /* To be sent without waiting for the block's turn. */
    uint64_t at_next; /* Known to have arrived as of `next_base`. */
    uint32_t next_base;
    /* These have come through the stream, as of this beat or a later one. Without that they would
       go again until `base` rose, and a stream that cannot hold them all at once would never let
       it. */
    uint32_t streamed_beat;
    uint64_t streamed;
} crowd_block;

typedef struct crowd_view {
    ARRAY(crowd_block) blocks;
    ARRAY(uint16_t) by_source; /* For each roster block, its index in `blocks` plus one, or 0. */
    ARRAY(uint16_t) owing;     /* The blocks that have any handles `owed`, oldest first. */
} crowd_view;

void crowd_view_release(crowd_view *view);

/* Returns the new block's index, or NO_BLOCK if a client could hold no more. */
uint32_t crowd_view_add(crowd_view *view, uint32_t source, uint32_t beat);
/* None of its handles may be in use. */
void crowd_view_remove(crowd_view *view, uint32_t index);

void crowd_view_owe(crowd_view *view, uint32_t index, uint64_t handles);
void crowd_view_acknowledge(crowd_view *view, const sent_note *note);
/* These handles have come through the stream, as of this beat. Call while they are `parked`, and
   in the order of their beats. */
void crowd_view_unpark(crowd_view *view, uint32_t index, uint64_t handles, uint32_t beat);

/* NO_BLOCK if it has none. */
static inline uint32_t crowd_view_find(const crowd_view *view, uint32_t source)
{
    return (source < view->by_source.capacity ? view->by_source.items[source] : 0U) - 1U;
}

static inline uint32_t crowd_block_baseline(const crowd_block *block, uint32_t bit)
{
    bool is_ahead = block->streamed >> bit & 1 && is_after(block->streamed_beat, block->base);
    return is_ahead ? block->streamed_beat : block->base;
}

static inline access_level crowd_block_access(const crowd_block *block, uint32_t bit)
{
    if (!(block->privileged >> bit & 1))
        return ACCESS_ALL;
    return block->owned >> bit & 1 ? ACCESS_OWNER : ACCESS_GROUP;
}
