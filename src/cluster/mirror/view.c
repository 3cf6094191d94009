#include "cluster/mirror/view.h"

#include <assert.h>
#include <stdlib.h>

static void resize(player_view *view, uint32_t count)
{
    uint32_t kept = count < view->block_count ? count : view->block_count;
    view->blocks = memory_resize(view->blocks, kept, count, sizeof(view_block));
    view->details = memory_resize(view->details, kept, count, sizeof(view_details));
    view->block_count = count;
}

void view_trim(player_view *view)
{
    uint32_t count = view->block_count;
    while (count > 1 && !(view->blocks[count - 1].in_use | view->blocks[count - 1].parked))
        count--;
    if (count < view->block_count)
        resize(view, count);
}

uint32_t view_count(const player_view *view)
{
    uint32_t count = 0;
    for (uint32_t index = 0; index < view->block_count; index++) {
        const view_block *block = &view->blocks[index];
        count += (uint32_t)__builtin_popcountll(block->in_use & ~block->leaving);
    }
    return count;
}

void view_release(player_view *view)
{
    free(view->blocks);
    free(view->details);
    sent_release(&view->sent);
    crowd_view_release(&view->crowd);
}

void view_reenter(player_view *view, uint32_t handle, access_level access, uint32_t beat)
{
    view_block *block = &view->blocks[handle / BLOCK_HANDLES];
    view_details *details = &view->details[handle / BLOCK_HANDLES];
    uint32_t bit = handle % BLOCK_HANDLES;
    block->pending |= only_bit(bit);
    block->at_base &= ~only_bit(bit);
    block->privileged &= ~only_bit(bit);
    if (access != ACCESS_ALL)
        block->privileged |= only_bit(bit);
    details->beats[bit] = beat;
    details->access[bit] = access;
}

uint32_t view_enter(player_view *view, uint32_t slot, access_level access, uint32_t beat)
{
    assert(slot && access != ACCESS_SERVER);
    uint32_t index = 0;
    while (index < view->block_count &&
           (view->blocks[index].in_use | view->blocks[index].parked) == UINT64_MAX)
        index++;
    if (index == view->block_count)
        resize(view, index + 1);
    view_block *block = &view->blocks[index];
    uint32_t bit = lowest_bit(~(block->in_use | block->parked));
    if (!block->in_use)
        block->base = beat;
    block->in_use |= only_bit(bit);
    block->slots[bit] = slot;
    view_reenter(view, index * BLOCK_HANDLES + bit, access, beat);
    return index * BLOCK_HANDLES + bit;
}

void view_leave(player_view *view, uint32_t handle, uint32_t beat)
{
    view_block *block = &view->blocks[handle / BLOCK_HANDLES];
    assert(block->in_use & ~block->leaving & only_bit(handle % BLOCK_HANDLES));
    block->leaving |= only_bit(handle % BLOCK_HANDLES);
    block->slots[handle % BLOCK_HANDLES] = 0;
    view_reenter(view, handle, ACCESS_ALL, beat);
}

void view_supersede(player_view *view, uint32_t handle, uint32_t beat)
{
    view_block *block = &view->blocks[handle / BLOCK_HANDLES];
    uint32_t slot = block->slots[handle % BLOCK_HANDLES];
    view_leave(view, handle, beat);
    block->slots[handle % BLOCK_HANDLES] = slot;
    block->superseded |= only_bit(handle % BLOCK_HANDLES);
}

bool view_has_superseded(const player_view *view, uint32_t slot)
{
    for (uint32_t index = 0; index < view->block_count; index++) {
        for (uint64_t rest = view->blocks[index].superseded; rest; rest &= rest - 1) {
            if (view->blocks[index].slots[lowest_bit(rest)] == slot)
                return true;
        }
    }
    return false;
}

void view_release_superseded(player_view *view, uint32_t beat)
{
    for (uint32_t index = 0; index < view->block_count; index++) {
        for (uint64_t rest = view->blocks[index].superseded; rest; rest &= rest - 1) {
            view->details[index].beats[lowest_bit(rest)] = beat;
            view->blocks[index].slots[lowest_bit(rest)] = 0;
        }
        view->blocks[index].superseded = 0;
    }
}

/* Settles the enters and leaves among these handles, and returns those that now have a baseline. */
static uint64_t settle_pending(view_block *block, const view_details *details, uint64_t handles,
                               uint32_t beat)
{
    for (uint64_t rest = handles & block->pending; rest; rest &= rest - 1) {
        /* The datagram may be about what the handle held before. */
        if (is_after(details->beats[lowest_bit(rest)], beat))
            handles &= ~only_bit(lowest_bit(rest));
    }
    block->pending &= ~handles;
    block->in_use &= ~(handles & block->leaving);
    block->leaving &= ~handles;
    return handles & block->in_use;
}

void view_acknowledge(player_view *view, uint32_t block_index, uint64_t handles, uint32_t beat)
{
    view_block *block = &view->blocks[block_index];
    view_details *details = &view->details[block_index];
    handles = settle_pending(block, details, handles, beat);
    if (!handles)
        return;
    if (is_after(beat, block->base)) {
        for (uint64_t rest = block->at_base & ~handles; rest; rest &= rest - 1)
            details->beats[lowest_bit(rest)] = block->base;
        block->base = beat;
        block->at_base = handles;
    } else if (beat == block->base) {
        block->at_base |= handles;
    } else {
        for (uint64_t rest = handles & ~block->at_base; rest; rest &= rest - 1) {
            if (is_after(beat, details->beats[lowest_bit(rest)]))
                details->beats[lowest_bit(rest)] = beat;
        }
    }
}

const sent_datagram *view_acknowledge_datagram(player_view *view, uint16_t sequence)
{
    sent_datagram *record = view->sent.datagrams ? sent_datagram_at(&view->sent, sequence) : NULL;
    if (!record || !record->awaited || record->sequence != sequence)
        return NULL;
    record->awaited = false;
    if (is_after(record->beat, view->acknowledged_beat))
        view->acknowledged_beat = record->beat;
    for (uint32_t index = 0; index < record->note_count; index++) {
        const sent_note *note = sent_note_at(&view->sent, record->first_note + index);
        if (note->in_crowd)
            crowd_view_acknowledge(&view->crowd, note);
        else if (note->block < view->block_count)
            view_acknowledge(view, note->block, note->handles, note->beat);
    }
    return record;
}

/* The player's own handles need nothing, since every snapshot covers all that they lack. */
void view_give_up(player_view *view, sent_datagram *lost)
{
    lost->awaited = false;
    for (uint32_t index = 0; index < lost->note_count; index++) {
        const sent_note *note = sent_note_at(&view->sent, lost->first_note + index);
        if (note->in_crowd)
            crowd_view_owe(&view->crowd, note->block, note->handles);
    }
}
