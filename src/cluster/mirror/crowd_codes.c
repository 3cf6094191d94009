#include "cluster/mirror/crowd_codes.h"

#include "cluster/mirror/codes.h"
#include "model/wire/crowd_code.h"

/* With fewer steps to a metre, a rough code would be too rough. */
enum { LEAST_ROUGH_SCALE = 32 };

void crowd_codes_begin_beat(crowd_cache *cache)
{
    cache->encodings.count = 0;
    cache->bytes.count = 0;
}

void crowd_codes_release(crowd_cache *cache)
{
    free(cache->encodings.items);
    free(cache->bytes.items);
}

void crowd_codes_write(const scene *stage, const roster_block *block, uint32_t bit,
                       seat_request request, buffer *out)
{
    const seat_history *seat = &block->histories[bit];
    const scene_stamps *stamps = &stage->stamps[seat->slot];
    const motion *now = &stage->motions[stage->beat % MOTION_HISTORY][seat->slot];
    uint32_t baseline = request.baseline;
    bool patched = codes_has_patch(stage, seat->slot, baseline, request.access);
    /* Coming to rest is news too, and puts right what was rough. */
    bool has_moved = is_after(stamps->moved_beat + REST_BEATS, baseline);
    bool is_moving = stage->beat - stamps->moved_beat < REST_BEATS;
    if (!patched && !has_moved)
        return;
    unsigned flags = (patched ? CROWD_HAS_PATCH : 0) |
                     (has_moved && is_after(seat->climbed_beat, baseline) ? CROWD_HAS_Z : 0);
    if (is_moving && request.may_be_rough && !(flags & CROWD_HAS_Z) &&
        !is_after(seat->lap_beats[1], baseline) &&
        stage->slots[seat->slot].scale >= LEAST_ROUGH_SCALE) {
        crowd_code_write_rough(out, now, stamps->facing_steps, patched);
    } else if (is_moving && stamps->facing_steps <= CROWD_EXACT_FACING_STEPS &&
               !is_after(seat->lap_beats[LAPS - 1], baseline)) {
        crowd_code_write_exact(out, now, flags);
    } else {
        flags |= has_moved ? CROWD_HAS_XY : 0;
        flags |= has_moved && stamps->facing_steps > 1 ? CROWD_HAS_FACING : 0;
        crowd_code_write_whole(out, now, flags | (is_moving ? 0 : CROWD_AT_REST));
    }
    if (patched && request.access == ACCESS_ALL && !is_after(seat->patch_beat, baseline))
        put_bytes(out, block->seats[bit].patch, block->seats[bit].patch_size);
    else if (patched)
        codes_write_patch(stage, seat->slot, baseline, request.access, out);
}

static void encode_block(crowd_cache *cache, const scene *stage, const roster_block *block,
                         block_encoding *encoding)
{
    const seat_request request = {
        .baseline = encoding->baseline, .access = ACCESS_ALL, .may_be_rough = true};
    buffer *out = &cache->bytes;
    for (uint32_t bit = 0; bit < BLOCK_HANDLES; bit++) {
        uint32_t start = out->count;
        encoding->starts[bit] = (uint16_t)(start - encoding->offset);
        if (block->taken >> bit & 1)
            crowd_codes_write(stage, block, bit, request, out);
        if (out->count - start > LONGEST_SHARED_ENTRY) {
            encoding->too_long |= UINT64_C(1) << bit;
            out->count = start;
        }
        encoding->present |= (uint64_t)(out->count > start) << bit;
    }
    encoding->starts[BLOCK_HANDLES] = (uint16_t)(out->count - encoding->offset);
}

/* An earlier baseline only repeats some news, and lets more players share. */
static uint32_t shared_baseline(uint32_t baseline, uint32_t beat)
{
    uint32_t age = beat - baseline;
    uint32_t grain = 1;
    while (grain * 12 < age && grain < UINT32_MAX / 64)
        grain *= 2;
    return beat - (age + grain - 1) / grain * grain;
}

const block_encoding *crowd_codes_of_block(crowd_cache *cache, const scene *stage,
                                           roster_block *block, uint32_t baseline)
{
    baseline = shared_baseline(baseline, stage->beat);
    if (block->encoded_beat != stage->beat) {
        block->encoded_beat = stage->beat;
        block->first_encoding = 0;
    }
    for (uint32_t at = block->first_encoding; at; at = cache->encodings.items[at - 1].next) {
        if (cache->encodings.items[at - 1].baseline == baseline)
            return &cache->encodings.items[at - 1];
    }
    block_encoding *made = ARRAY_PUSH(cache->encodings);
    *made = (block_encoding){
        .baseline = baseline, .next = block->first_encoding, .offset = cache->bytes.count};
    block->first_encoding = cache->encodings.count;
    encode_block(cache, stage, block, made);
    return made;
}
