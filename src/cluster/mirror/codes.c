#include "cluster/mirror/codes.h"

#include "model/wire/packet.h"
#include "model/wire/patch.h"

#include <assert.h>

void codes_begin_beat(code_cache *cache)
{
    cache->cleared_ages = 0;
    cache->popular_ages = 0;
    for (int age = 0; age < MOTION_HISTORY; age++) {
        if (cache->blocks_gathered[age] > cache->stage->count / 32)
            cache->popular_ages |= 1U << age;
        cache->blocks_gathered[age] = 0;
    }
    cache->long_codes.count = 0;
}

void codes_release(code_cache *cache)
{
    for (int age = 0; age < MOTION_HISTORY; age++)
        free(cache->tables[age]);
    free(cache->long_codes.items);
}

uint64_t *codes_table(code_cache *cache, uint32_t age)
{
    if (cache->cleared_ages >> age & 1)
        return cache->tables[age];
    assert(age < MOTION_HISTORY);
    cache->cleared_ages |= 1U << age;
    if (cache->capacities[age] < cache->stage->count)
        cache->tables[age] = memory_grow(cache->tables[age], &cache->capacities[age],
                                         cache->stage->count, sizeof(uint64_t));
    const scene *stage = cache->stage;
    uint64_t *table = memset(cache->tables[age], 0, stage->count * sizeof(uint64_t));
    /* If nearly all will be wanted, making them in order is cheaper than one by one on demand. */
    for (uint32_t slot = 1; cache->popular_ages >> age & 1 && slot < stage->count; slot++) {
        if (scene_slot_in_turn(stage, slot)->entity)
            codes_make(cache, age, slot);
    }
    return table;
}

static void write_motion(const scene *stage, uint32_t slot, uint32_t age, bool patch_follows,
                         buffer *out)
{
    motion predicted = {0};
    if (age)
        motion_predict(&stage->motions[(stage->beat - age) % MOTION_HISTORY][slot], age,
                       &predicted);
    motion_write(out, &predicted, age, &stage->motions[stage->beat % MOTION_HISTORY][slot],
                 stage->stamps[slot].facing_steps, patch_follows);
}

/* The words that a viewer may see and that changed after the baseline; with none, that are set. */
static void write_patch(const scene_slot *slot, const uint32_t *baseline, access_level access,
                        buffer *out)
{
    const schema_word *words = slot->entity->type->words + HEAD_FIRST_SHARED;
    uint32_t count = scene_word_count(slot);
    patch_writer patch = {.out = out};
    for (uint32_t index = 0; index < count; index++) {
        bool wanted = baseline ? is_after(slot->wire[count + index], *baseline) : slot->wire[index];
        if (wanted && words[index].access <= access)
            patch_add(&patch, index, slot->wire[index]);
    }
    patch_finish(&patch);
}

static void encode_enter(const scene *stage, uint32_t slot, access_level access, buffer *out)
{
    put_varint(out, stage->slots[slot].entity->id);
    put_varint(out, stage->slots[slot].entity->type->index);
    write_motion(stage, slot, 0, true, out);
    write_patch(&stage->slots[slot], NULL, access, out);
}

/* Even an empty patch would tell a viewer that something hidden from them had changed. */
bool codes_has_private_news(const scene *stage, uint32_t slot_index, uint32_t baseline,
                            access_level access)
{
    const scene_slot *slot = &stage->slots[slot_index];
    if (access == ACCESS_ALL || !is_after(slot->private_beat, baseline))
        return false;
    const schema_word *words = slot->entity->type->words + HEAD_FIRST_SHARED;
    uint32_t count = scene_word_count(slot);
    for (uint32_t index = 0; index < count; index++) {
        if (is_after(slot->wire[count + index], baseline) && words[index].access <= access)
            return true;
    }
    return false;
}

/* By when it changed, not by whether it differs: the client may hold a value from between. */
bool codes_has_patch(const scene *stage, uint32_t slot, uint32_t baseline, access_level access)
{
    return is_after(stage->stamps[slot].public_beat, baseline) ||
           codes_has_private_news(stage, slot, baseline, access);
}

void codes_write_patch(const scene *stage, uint32_t slot, uint32_t baseline, access_level access,
                       buffer *out)
{
    write_patch(&stage->slots[slot], &baseline, access, out);
}

static void encode_delta(const scene *stage, uint32_t slot, uint32_t baseline, uint32_t age,
                         access_level access, buffer *out)
{
    bool patched = codes_has_patch(stage, slot, baseline, access);
    if (patched || is_after(stage->stamps[slot].moved_beat, baseline))
        write_motion(stage, slot, age, patched, out);
    if (patched)
        codes_write_patch(stage, slot, baseline, access, out);
}

uint64_t codes_make(code_cache *cache, uint32_t age, uint32_t slot)
{
    buffer *out = &cache->long_codes;
    uint32_t start = out->count;
    if (age)
        encode_delta(cache->stage, slot, cache->stage->beat - age, age, ACCESS_ALL, out);
    else
        encode_enter(cache->stage, slot, ACCESS_ALL, out);
    uint64_t size = out->count - start;
    uint64_t code = CODE_LONG | size << 32 | start;
    if (size < sizeof code) {
        buffer_room(out, sizeof code);
        memcpy(&code, out->items + start, sizeof code);
        code = CODE_SHORT | size << 56 | (code & ((UINT64_C(1) << size * 8) - 1));
        out->count = start;
    }
    cache->tables[age][slot] = code;
    return code;
}

static void write_cached(code_cache *cache, uint32_t age, uint32_t slot, buffer *out)
{
    uint64_t code = codes_table(cache, age)[slot];
    if (!code)
        code = codes_make(cache, age, slot);
    if (code & CODE_SHORT) {
        memcpy(buffer_room(out, sizeof code), &code, sizeof code);
        out->count += code >> 56 & 7;
    } else {
        put_bytes(out, cache->long_codes.items + (uint32_t)code, (code ^ CODE_LONG) >> 32);
    }
}

void codes_write_enter(code_cache *cache, uint32_t slot, access_level access, buffer *out)
{
    if (access == ACCESS_ALL)
        write_cached(cache, 0, slot, out);
    else
        encode_enter(cache->stage, slot, access, out);
}

void codes_write_delta(code_cache *cache, uint32_t slot, uint32_t baseline, uint32_t age,
                       access_level access, buffer *out)
{
    if (age &&
        (access == ACCESS_ALL || !is_after(cache->stage->slots[slot].private_beat, baseline)))
        write_cached(cache, age, slot, out);
    else
        encode_delta(cache->stage, slot, baseline, age, access, out);
}
