/* Allocation for code that cannot use GLib: the client library and the hot paths.
   Sizes here are bounded by stated limits, so running out of memory ends the process. The client
   library runs in another's process, so it takes its room first, with the forms that say "try". */
#pragma once

#include "base/compiler.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Zeroed, and never NULL. Release with free(). */
__attribute__((returns_nonnull)) void *memory_new(size_t count, size_t size);

/* Like realloc, but zeroes the added items. */
__attribute__((returns_nonnull)) void *memory_resize(void *items, size_t old_count,
                                                     size_t new_count, size_t size);

/* A growable array; all zeroes is an empty one. Release with free(array.items). */
#define ARRAY(type)                                                                                \
    struct {                                                                                       \
        type *items;                                                                               \
        uint32_t count, capacity;                                                                  \
    }

/* Makes room for `wanted` items in all. Added room is zeroed. */
#define ARRAY_RESERVE(array, wanted)                                                               \
    ((array).items && (wanted) <= (array).capacity                                                 \
         ? (void)0                                                                                 \
         : (void)((array).items = memory_grow((array).items, &(array).capacity, (wanted),          \
                                              sizeof *(array).items)))

/* The place of one more item, to assign to: `*ARRAY_PUSH(numbers) = 7`. */
#define ARRAY_PUSH(array) (ARRAY_RESERVE(array, (array).count + 1), &(array).items[(array).count++])

__attribute__((returns_nonnull)) void *memory_grow(void *items, uint32_t *capacity, size_t wanted,
                                                   size_t size);

/* Says so, and ends the process. */
__attribute__((noreturn)) void memory_exhausted(void);

/* These set errno to ENOMEM on failure, and leave what they were given as it was. */
void *memory_try_new(size_t count, size_t size);
/* `pointer` is the address of the pointer to the items. */
bool memory_try_resize(void *pointer, size_t old_count, size_t new_count, size_t size);
bool memory_try_grow(void *pointer, uint32_t *capacity, size_t wanted, size_t size);

/* After this succeeds, nothing that fills the array up to `wanted` items allocates. */
#define ARRAY_TRY_RESERVE(array, wanted)                                                           \
    (((array).items && (wanted) <= (array).capacity) ||                                            \
     memory_try_grow((void *)&(array).items, &(array).capacity, (wanted), sizeof *(array).items))

/* NULL on failure. */
#define ARRAY_TRY_PUSH(array)                                                                      \
    (ARRAY_TRY_RESERVE(array, (array).count + 1) ? &(array).items[(array).count++] : NULL)
