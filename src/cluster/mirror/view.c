#include "cluster/mirror/view.h"

#include <assert.h>
#include <stdlib.h>

static size_t record_size(uint32_t block_count)
{
    return sizeof(sent_datagram) + block_count * sizeof(uint64_t);
}

sent_datagram *view_record(const player_view *view, uint16_t sequence)
{
    return (sent_datagram *)(view->sent +
                             sequence % VIEW_DATAGRAMS * record_size(view->block_count));
}

static void add_block(player_view *view)
{
    uint32_t old = view->block_count++;
    view->blocks = memory_resize(view->blocks, old, old + 1, sizeof(view_block));
    view->details = memory_resize(view->details, old, old + 1, sizeof(view_details));
    uint8_t *sent = memory_new(VIEW_DATAGRAMS, record_size(old + 1));
    for (int index = 0; view->sent && index < VIEW_DATAGRAMS; index++)
        memcpy(sent + index * record_size(old + 1), view->sent + index * record_size(old),
               record_size(old));
    free(view->sent);
    view->sent = sent;
}

void view_release(player_view *view)
{
    free(view->blocks);
    free(view->details);
    free(view->sent);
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
    details->last_sent[bit] = beat - 1;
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
        add_block(view);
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

sent_datagram *view_begin_datagram(player_view *view, uint32_t beat)
{
    if (!view->sent)
        add_block(view);
    sent_datagram *record = view_record(view, view->next_sequence);
    *record = (sent_datagram){.beat = beat, .sequence = view->next_sequence, .awaited = true};
    view->next_sequence++;
    for (uint32_t block = 0; block < view->block_count; block++)
        record->covers[block] = 0;
    return record;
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
    sent_datagram *record = view->sent ? view_record(view, sequence) : NULL;
    if (!record || !record->awaited || record->sequence != sequence)
        return NULL;
    record->awaited = false;
    for (uint32_t block = 0; block < view->block_count; block++) {
        if (record->covers[block])
            view_acknowledge(view, block, record->covers[block], record->beat);
    }
    return record;
}
