/* Cuts what a player lacks into sections, each of which could go in any datagram. */
#include "cluster/mirror/state.h"

static uint32_t age_of(const throng_mirror *mirror, uint32_t baseline)
{
    uint32_t age = mirror->scene.beat - baseline;
    return age < MOTION_HISTORY ? age : 0;
}

uint8_t pieces_write_entry(mirror_player *player, uint32_t handle, bool streamed, buffer *out)
{
    const player_view *view = &player->view;
    uint32_t block = handle / BLOCK_HANDLES;
    uint32_t bit = handle % BLOCK_HANDLES;
    uint32_t slot = view->blocks[block].slots[bit];
    code_cache *codes = &player->mirror->codes;
    if (view->blocks[block].pending >> bit & 1) {
        codes_write_enter(codes, slot, view_access(view, block, bit), out);
        return SECTION_ENTER;
    }
    uint32_t baseline = view_baseline(view, block, bit);
    uint32_t age = streamed ? 0 : age_of(player->mirror, baseline);
    codes_write_delta(codes, slot, baseline, age, view_access(view, block, bit), out);
    return SECTION_DELTA | age;
}

/* Leaves room for a head, and returns where the entries will start. */
static uint32_t begin_piece(throng_mirror *mirror)
{
    buffer_room(&mirror->piece_bytes, SECTION_HEAD_MAX_BYTES + BLOCK_HANDLES * sizeof(uint64_t));
    mirror->piece_bytes.count += SECTION_HEAD_MAX_BYTES;
    return mirror->piece_bytes.count;
}

static void end_piece(throng_mirror *mirror, uint32_t start, uint8_t tag, uint32_t block,
                      uint64_t present, uint64_t covers)
{
    uint8_t *bytes = mirror->piece_bytes.items;
    if (present)
        start = (uint32_t)(section_write_head(bytes + start, tag, block, present) - bytes);
    uint32_t size = mirror->piece_bytes.count - start;
    *ARRAY_PUSH(mirror->pieces) =
        (snapshot_piece){.covers = covers, .block = block, .start = start, .size = size};
    mirror->piece_total += size;
}

static void add_single(mirror_player *player, uint32_t block, uint32_t bit)
{
    throng_mirror *mirror = player->mirror;
    uint32_t start = begin_piece(mirror);
    uint8_t tag =
        pieces_write_entry(player, block * BLOCK_HANDLES + bit, false, &mirror->piece_bytes);
    uint32_t size = mirror->piece_bytes.count - start;
    if (size <= mirror->largest_piece) {
        end_piece(mirror, start, tag, block, size ? only_bit(bit) : 0, only_bit(bit));
        return;
    }
    mirror->piece_bytes.count = start;
    *ARRAY_PUSH(mirror->oversized) = block * BLOCK_HANDLES + bit;
}

/* Whether it is short and not empty. The flags are the top bits, so one comparison tells. */
static bool is_usual(uint64_t code)
{
    return __builtin_expect(code >= (CODE_SHORT | UINT64_C(1) << 56), 1);
}

static uint8_t *copy_code(uint8_t *out, uint64_t code)
{
    memcpy(out, &code, sizeof code);
    return out + (code >> 56 & 7);
}

/* The hot loop. Returns the handles whose codes are too long for it. */
static uint64_t add_gathered(mirror_player *player, uint32_t block, uint64_t handles, uint32_t age)
{
    throng_mirror *mirror = player->mirror;
    const uint64_t *codes = codes_table(&mirror->codes, age);
    const uint32_t *slots = player->view.blocks[block].slots;
    uint32_t start = begin_piece(mirror);
    uint8_t *out = mirror->piece_bytes.items + start;
    uint64_t unchanged = 0;
    uint64_t too_long = 0;
    mirror->codes.blocks_gathered[age]++;
    uint64_t rest = handles;
    /* In a crowd most blocks are full, and need no search for the next handle. */
    if (handles == UINT64_MAX) {
        size_t bit = 0;
#pragma GCC unroll 8
        for (; bit < BLOCK_HANDLES; bit++) {
            if (!is_usual(codes[slots[bit]]))
                break;
            out = copy_code(out, codes[slots[bit]]);
        }
        rest = bit < BLOCK_HANDLES ? UINT64_MAX << bit : 0;
    }
    for (; rest; rest &= rest - 1) {
        uint32_t slot = slots[lowest_bit(rest)];
        uint64_t code = codes[slot];
        if (!is_usual(code)) {
            code = code ? code : codes_make(&mirror->codes, age, slot);
            unchanged |= code == CODE_SHORT ? rest & -rest : 0;
            too_long |= code & CODE_SHORT ? 0 : rest & -rest;
            code = code & CODE_SHORT ? code : 0;
        }
        out = copy_code(out, code);
    }
    mirror->piece_bytes.count = (uint32_t)(out - mirror->piece_bytes.items);
    handles &= ~too_long;
    end_piece(mirror, start, SECTION_DELTA | age, block, handles & ~unchanged, handles);
    return too_long;
}

/* Those among `handles` that have news for this player which others do not get. */
static uint64_t with_private_news(const mirror_player *player, uint32_t block, uint64_t handles)
{
    const view_block *in = &player->view.blocks[block];
    uint64_t found = 0;
    for (uint64_t rest = handles & in->privileged; rest; rest &= rest - 1) {
        uint32_t bit = lowest_bit(rest);
        if (is_after(player->mirror->scene.slots[in->slots[bit]].private_beat,
                     view_baseline(&player->view, block, bit)))
            found |= only_bit(bit);
    }
    return found;
}

static uint64_t with_baseline(const view_details *details, uint64_t handles, uint32_t baseline)
{
    uint64_t found = 0;
    for (; handles; handles &= handles - 1)
        found |= details->beats[lowest_bit(handles)] == baseline ? handles & -handles : 0;
    return found;
}

static uint64_t sendable(const view_block *block)
{
    return block->in_use & ~block->parked & ~block->superseded;
}

static void add_leaves(mirror_player *player, uint32_t block, uint64_t handles)
{
    if (handles)
        end_piece(player->mirror, begin_piece(player->mirror), SECTION_LEAVE, block, handles,
                  handles);
}

/* All but its enters. */
static void add_block(mirror_player *player, uint32_t block)
{
    const view_block *in = &player->view.blocks[block];
    add_leaves(player, block, sendable(in) & in->leaving);
    uint64_t known = sendable(in) & ~in->pending;
    uint64_t singles = with_private_news(player, block, known);
    for (known &= ~singles; known;) {
        uint64_t group = known & in->at_base;
        uint32_t baseline = view_baseline(&player->view, block, lowest_bit(group ? group : known));
        if (!group)
            group = with_baseline(&player->view.details[block], known, baseline);
        uint32_t age = age_of(player->mirror, baseline);
        singles |= age ? add_gathered(player, block, group, age) : group;
        known &= ~group;
    }
    for (; singles; singles &= singles - 1)
        add_single(player, block, lowest_bit(singles));
}

static void start_over(throng_mirror *mirror)
{
    mirror->pieces.count = 0;
    mirror->piece_bytes.count = 0;
    mirror->piece_total = 0;
    mirror->oversized.count = 0;
}

/* Takes back the last piece if it went over. */
static bool is_within(throng_mirror *mirror, uint32_t bytes)
{
    if (mirror->piece_total <= bytes)
        return true;
    mirror->piece_total -= mirror->pieces.items[--mirror->pieces.count].size;
    return false;
}

static uint64_t entering(const view_block *block)
{
    return sendable(block) & block->pending & ~block->leaving;
}

static uint64_t staying(const view_block *block)
{
    return sendable(block) & ~block->leaving;
}

/* Adds the chosen one by one: the avatar, and then the rest from where this last ran out of room.
   Returns whether all fitted. */
static bool add_in_turn(mirror_player *player, uint64_t (*chosen)(const view_block *),
                        uint32_t bytes)
{
    const player_view *view = &player->view;
    uint32_t own_block = player->own_handle / BLOCK_HANDLES;
    uint64_t own = only_bit(player->own_handle % BLOCK_HANDLES);
    if (player->own_handle != NO_HANDLE && chosen(&view->blocks[own_block]) & own) {
        add_single(player, own_block, lowest_bit(own));
        if (!is_within(player->mirror, bytes))
            return false;
    }
    uint32_t block = MIN(player->turn / BLOCK_HANDLES, view->block_count - 1);
    uint64_t first = UINT64_MAX << player->turn % BLOCK_HANDLES;
    /* The block where it starts comes up twice, once for each of its parts. */
    for (uint32_t step = 0; step <= view->block_count; step++, block++) {
        block = block < view->block_count ? block : 0;
        uint64_t rest = chosen(&view->blocks[block]) & (block == own_block ? ~own : UINT64_MAX);
        if (step == 0 || step == view->block_count)
            rest &= step ? ~first : first;
        for (; rest; rest &= rest - 1) {
            add_single(player, block, lowest_bit(rest));
            if (!is_within(player->mirror, bytes)) {
                player->turn = block * BLOCK_HANDLES + lowest_bit(rest);
                return false;
            }
        }
    }
    return true;
}

pieces_fit pieces_make(mirror_player *player, uint32_t bytes)
{
    throng_mirror *mirror = player->mirror;
    const player_view *view = &player->view;
    start_over(mirror);
    uint64_t any_entering = 0;
    for (uint32_t block = 0; block < view->block_count; block++) {
        add_block(player, block);
        any_entering |= entering(&view->blocks[block]);
    }
    if (mirror->piece_total <= bytes && !any_entering)
        return FIT_WHOLE;
    if (mirror->piece_total <= bytes) {
        bool had_room =
            mirror->piece_total + mirror->largest_piece + SECTION_HEAD_MAX_BYTES <= bytes;
        if (add_in_turn(player, entering, bytes))
            return FIT_WHOLE;
        /* A large enter might never fit beside the rest, so now and then all take turns. */
        if (had_room || player->crowd.cramped_beats % 16 < 15)
            return FIT_BUT_ENTERS;
    }
    start_over(mirror);
    for (uint32_t block = 0; block < view->block_count && mirror->piece_total < bytes / 4; block++)
        add_leaves(player, block, sendable(&view->blocks[block]) & view->blocks[block].leaving);
    add_in_turn(player, staying, bytes);
    return FIT_OVERFLOWED;
}
