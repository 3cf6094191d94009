#include "base/memory.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool no_memory(void)
{
    errno = ENOMEM;
    return false;
}

void *memory_try_new(size_t count, size_t size)
{
    void *items = calloc(count ? count : 1, size ? size : 1);
    if (!items)
        no_memory();
    return items;
}

bool memory_try_resize(void *pointer, size_t old_count, size_t new_count, size_t size)
{
    if (size && new_count > SIZE_MAX / size)
        return no_memory();
    char *items;
    memcpy((void *)&items, pointer, sizeof items);
    size_t bytes = new_count * size;
    char *resized = realloc(items, bytes ? bytes : 1);
    if (!resized)
        return no_memory();
    if (new_count > old_count)
        memset(resized + old_count * size, 0, (new_count - old_count) * size);
    memcpy(pointer, (void *)&resized, sizeof resized);
    return true;
}

bool memory_try_grow(void *pointer, uint32_t *capacity, size_t wanted, size_t size)
{
    uint64_t new_capacity = (uint64_t)*capacity + *capacity / 2 + 4;
    if (new_capacity < wanted)
        new_capacity = wanted;
    if (new_capacity > UINT32_MAX || !memory_try_resize(pointer, *capacity, new_capacity, size))
        return no_memory();
    *capacity = (uint32_t)new_capacity;
    return true;
}

void memory_exhausted(void)
{
    fputs("throng: out of memory\n", stderr);
    abort();
}

void *memory_new(size_t count, size_t size)
{
    void *items = memory_try_new(count, size);
    if (!items)
        memory_exhausted();
    return items;
}

void *memory_resize(void *items, size_t old_count, size_t new_count, size_t size)
{
    if (!memory_try_resize((void *)&items, old_count, new_count, size))
        memory_exhausted();
    return items;
}

void *memory_grow(void *items, uint32_t *capacity, size_t wanted, size_t size)
{
    if (!memory_try_grow((void *)&items, capacity, wanted, size))
        memory_exhausted();
    return items;
}
