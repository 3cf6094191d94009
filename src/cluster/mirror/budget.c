/* What to send when not everything fits. The player's own avatar goes first, then leaves, then the
   rest by how long each has waited over how far away it is. So nothing waits for ever. */
#include "cluster/mirror/state.h"

enum { RANKS = 256, TAGS = SECTION_LEAVE + 1, ALONE = TAGS };

static uint8_t rank_of(const mirror_player *player, uint32_t block, uint32_t bit)
{
    const throng_mirror *mirror = player->mirror;
    const scene_slot *slot = &mirror->scene.slots[player->view.blocks[block].slots[bit]];
    uint32_t beat = mirror->scene.beat;
    uint32_t waited =
        MIN(beat - player->view.details[block].last_sent[bit], beat - player->last_whole_beat);
    float distance = slot->layer == &mirror->layers.everywhere
                         ? 0
                         : throng_vec3_distance(slot->seen_at, player->eye.position) /
                               (slot->layer->radius * player->eye.scale);
    /* A float's bits rise with it, so they give eight ranks for each doubling. */
    float urgency = (float)waited / (distance + 0.125F);
    int steps = (int)(word_from_float(urgency) >> 20) - (int)(word_from_float(0.5F) >> 20);
    return (uint8_t)(RANKS - 1 - CLAMP(steps, 0, RANKS - 3));
}

static void list_item(mirror_player *player, uint32_t block, uint32_t bit)
{
    throng_mirror *mirror = player->mirror;
    const view_block *in = &player->view.blocks[block];
    uint32_t handle = block * BLOCK_HANDLES + bit;
    if (in->leaving >> bit & 1) {
        *ARRAY_PUSH(mirror->items) =
            (budget_item){.handle = handle, .size = 0, .tag = SECTION_LEAVE, .rank = 1};
        return;
    }
    mirror->scratch.count = 0;
    uint8_t tag = pieces_write_entry(player, handle, false, &mirror->scratch);
    uint32_t size = mirror->scratch.count;
    if (size == 0)
        mirror->allowed.items[block] |= only_bit(bit);
    if (size == 0 || size > mirror->largest_piece)
        return;
    bool alone = tag == SECTION_ENTER || tag == SECTION_DELTA || size >= sizeof(uint64_t) ||
                 in->privileged >> bit & 1;
    *ARRAY_PUSH(mirror->items) =
        (budget_item){.handle = handle,
                      .size = size,
                      .tag = alone ? ALONE : tag,
                      .rank = handle == player->own_handle ? 0 : rank_of(player, block, bit)};
}

static void sort_by_rank(throng_mirror *mirror)
{
    uint32_t starts[RANKS + 1] = {0};
    ARRAY_RESERVE(mirror->ranked, mirror->items.count);
    for (uint32_t index = 0; index < mirror->items.count; index++)
        starts[mirror->items.items[index].rank + 1]++;
    for (int rank = 1; rank < RANKS; rank++)
        starts[rank] += starts[rank - 1];
    for (uint32_t index = 0; index < mirror->items.count; index++)
        mirror->ranked.items[starts[mirror->items.items[index].rank]++] =
            mirror->items.items[index];
}

const uint64_t *budget_choose(mirror_player *player, uint32_t bytes)
{
    throng_mirror *mirror = player->mirror;
    player_view *view = &player->view;
    ARRAY_RESERVE(mirror->allowed, view->block_count);
    ARRAY_RESERVE(mirror->sections, view->block_count * TAGS);
    memset(mirror->sections.items, 0, view->block_count * TAGS * sizeof(uint64_t));
    mirror->items.count = 0;
    for (uint32_t block = 0; block < view->block_count; block++) {
        mirror->allowed.items[block] = 0;
        for (uint64_t rest = view->blocks[block].in_use & ~view->blocks[block].parked; rest;
             rest &= rest - 1)
            list_item(player, block, lowest_bit(rest));
    }
    sort_by_rank(mirror);

    for (uint32_t index = 0; index < mirror->items.count; index++) {
        budget_item item = mirror->ranked.items[index];
        uint32_t block = item.handle / BLOCK_HANDLES;
        uint32_t bit = item.handle % BLOCK_HANDLES;
        /* It may need a new section, and a new byte of that section's mask. */
        uint64_t own_section = 0;
        uint64_t *section =
            item.tag == ALONE ? &own_section : &mirror->sections.items[block * TAGS + item.tag];
        uint32_t cost =
            item.size + (*section ? 0 : 3 + (block > 127)) + !(*section >> (bit & ~7U) & 0xff);
        if (cost > bytes)
            continue;
        bytes -= cost;
        *section |= only_bit(bit);
        mirror->allowed.items[block] |= only_bit(bit);
        view->details[block].last_sent[bit] = mirror->scene.beat;
    }
    return mirror->allowed.items;
}
