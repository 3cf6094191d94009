#include "model/wire/patch.h"

void patch_write_whole(buffer *out, const uint32_t *words, uint32_t count)
{
    patch_writer patch = {.out = out};
    for (uint32_t index = 0; index < count; index++) {
        if (words[index])
            patch_add(&patch, index, words[index]);
    }
    patch_finish(&patch);
}

bool patch_read(cursor *in, uint32_t *words, uint32_t count, uint64_t *written)
{
    cursor rest = *in; /* Its own, so that it stays in registers. */
    uint64_t next_index = 0;
    uint32_t entry;
    do {
        entry = take_count(&rest, UINT32_MAX);
        if (entry == 0 && next_index == 0)
            break;
        uint64_t index = next_index + (entry >> 2) - 1;
        uint32_t value = entry & 2 ? take_u32(&rest) : take_count(&rest, UINT32_MAX);
        if (entry < 4 || index >= count)
            return cursor_fail(in);
        if (words)
            words[index] = value;
        if (written)
            written[index / 64] |= UINT64_C(1) << index % 64;
        next_index = index + 1;
    } while (entry & 1);
    *in = rest;
    return !in->failed;
}

bool patch_read_whole(cursor *in, uint32_t *words, uint32_t count)
{
    if (count)
        memset(words, 0, count * sizeof *words);
    return patch_read(in, words, count, NULL);
}
