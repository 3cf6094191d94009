/* Asking for memory a while before it is needed, so that several waits for it overlap. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { CACHE_LINE_BYTES = 64 };

/* Any address will do, even NULL. */
static inline void prefetch(const void *start, size_t size)
{
    uintptr_t end = (uintptr_t)start + size;
    for (uintptr_t line = (uintptr_t)start & -(uintptr_t)CACHE_LINE_BYTES; line < end;
         line += CACHE_LINE_BYTES)
        __builtin_prefetch((const void *)line); // NOLINT(performance-no-int-to-ptr)
}
