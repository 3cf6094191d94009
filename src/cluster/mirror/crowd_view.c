#include "cluster/mirror/crowd_view.h"

#include <assert.h>
#include <stdlib.h>

void crowd_view_release(crowd_view *view)
{
    free(view->blocks.items);
    free(view->by_source.items);
    free(view->owing.items);
    *view = (crowd_view){0};
}

uint32_t crowd_view_add(crowd_view *view, uint32_t source, uint32_t beat)
{
    uint32_t index = 0;
    while (index < view->blocks.count && view->blocks.items[index].source != NO_BLOCK)
        index++;
    if (index == MAX_BLOCKS)
        return NO_BLOCK;
    crowd_block *added =
        index == view->blocks.count ? ARRAY_PUSH(view->blocks) : &view->blocks.items[index];
    *added = (crowd_block){.source = source,
                           .base = beat,
                           .next_base = beat,
                           .passed_beat = beat,
                           .reviewed_beat = beat - 1};
    ARRAY_RESERVE(view->by_source, source + 1);
    view->by_source.items[source] = (uint16_t)(index + 1);
    return index;
}

void crowd_view_remove(crowd_view *view, uint32_t index)
{
    crowd_block *removed = &view->blocks.items[index];
    assert(!removed->in_use && !removed->parked);
    view->by_source.items[removed->source] = 0;
    removed->source = NO_BLOCK;
    removed->owed = 0;
}

void crowd_view_owe(crowd_view *view, uint32_t index, uint64_t handles)
{
    if (index >= view->blocks.count)
        return;
    crowd_block *block = &view->blocks.items[index];
    handles &= block->in_use;
    if (handles && !block->owed)
        *ARRAY_PUSH(view->owing) = (uint16_t)index;
    block->owed |= handles;
}

static uint64_t settled(const crowd_block *block)
{
    return block->in_use & ~block->pending & ~block->parked;
}

/* Handles that were not counted when `base` last rose may be behind it. */
static void settle(crowd_block *block, uint64_t handles, uint32_t beat)
{
    if (handles & ~block->leaving && (!settled(block) || is_after(block->base, beat)))
        block->base = beat;
    block->pending &= ~handles;
    block->in_use &= ~(handles & block->leaving);
    block->leaving &= ~handles;
}

void crowd_view_acknowledge(crowd_view *view, const sent_note *note)
{
    if (note->block >= view->blocks.count)
        return;
    crowd_block *block = &view->blocks.items[note->block];
    settle(block, note->handles & block->pending, note->beat);
    /* A block may go in parts, so its baseline rises once all of one sending have arrived. */
    if (is_after(note->beat, block->next_base)) {
        block->next_base = note->beat;
        block->at_next = 0;
    }
    if (note->beat != block->next_base)
        return;
    block->at_next |= note->handles;
    if (!(settled(block) & ~block->at_next))
        block->base = block->next_base;
}

void crowd_view_unpark(crowd_view *view, uint32_t index, uint64_t handles, uint32_t beat)
{
    crowd_block *block = &view->blocks.items[index];
    settle(block, handles, beat);
    /* One that had to go again shows that the beat is too old to be of use. */
    if (!block->streamed || block->streamed & handles) {
        block->streamed = 0;
        block->streamed_beat = beat;
    }
    block->streamed |= handles;
}
