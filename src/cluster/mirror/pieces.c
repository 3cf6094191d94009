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

static void add_block(mirror_player *player, uint32_t block, uint64_t handles)
{
    throng_mirror *mirror = player->mirror;
    const view_block *in = &player->view.blocks[block];
    uint64_t leaving = handles & in->leaving;
    if (leaving)
        end_piece(mirror, begin_piece(mirror), SECTION_LEAVE, block, leaving, leaving);

    uint64_t known = handles & ~in->pending;
    uint64_t singles = (handles & in->pending & ~leaving) | with_private_news(player, block, known);
    for (known &= ~singles; known;) {
        uint64_t group = known & in->at_base;
        uint32_t baseline = view_baseline(&player->view, block, lowest_bit(group ? group : known));
        if (!group)
            group = with_baseline(&player->view.details[block], known, baseline);
        uint32_t age = age_of(mirror, baseline);
        singles |= age ? add_gathered(player, block, group, age) : group;
        known &= ~group;
    }
    for (; singles; singles &= singles - 1)
        add_single(player, block, lowest_bit(singles));
}

void pieces_make(mirror_player *player, const uint64_t *allowed)
{
    throng_mirror *mirror = player->mirror;
    const player_view *view = &player->view;
    mirror->pieces.count = 0;
    mirror->piece_bytes.count = 0;
    mirror->piece_total = 0;
    for (uint32_t block = 0; block < view->block_count; block++) {
        uint64_t handles = view->blocks[block].in_use & ~view->blocks[block].parked;
        add_block(player, block, allowed ? handles & allowed[block] : handles);
    }
}
