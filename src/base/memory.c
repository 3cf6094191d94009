#include "base/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *or_die(void *memory)
{
    if (memory)
        return memory;
    fputs("throng: out of memory\n", stderr);
    abort();
}

void *memory_new(size_t count, size_t size)
{
    return or_die(calloc(count ? count : 1, size ? size : 1));
}

void *memory_resize(void *items, size_t old_count, size_t new_count, size_t size)
{
    char *resized = or_die(reallocarray(items, new_count ? new_count : 1, size ? size : 1));
    if (new_count > old_count)
        memset(resized + old_count * size, 0, (new_count - old_count) * size);
    return resized;
}

void *memory_grow(void *items, uint32_t *capacity, size_t wanted, size_t size)
{
    size_t old_capacity = *capacity;
    size_t new_capacity = old_capacity + old_capacity / 2 + 4;
    if (new_capacity < wanted)
        new_capacity = wanted;
    if (new_capacity > UINT32_MAX)
        return or_die(NULL);
    *capacity = (uint32_t)new_capacity;
    return memory_resize(items, old_capacity, new_capacity, size);
}
