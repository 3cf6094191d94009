/* Writing and reading bytes. Numbers are little-endian; a varint is LEB128. */
#pragma once

#include "base/memory.h"

#include <stdbool.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "Throng needs a little-endian processor");

/* Grows as it is written. All zeroes is an empty one. Release with free(buffer.items). */
typedef ARRAY(uint8_t) buffer;

/* Room for `size` more bytes, which count only once the caller adds them to `count`. */
static inline uint8_t *buffer_room(buffer *out, size_t size)
{
    ARRAY_RESERVE(*out, out->count + size);
    return out->items + out->count;
}

/* Takes the room for a blob of `size` bytes, or for as many plain ones. False if there is none. */
static inline bool buffer_try_room(buffer *out, size_t size)
{
    enum { MOST_VARINT_BYTES = 10 };
    return ARRAY_TRY_RESERVE(*out, out->count + size + MOST_VARINT_BYTES);
}

static inline void put_bytes(buffer *out, const void *bytes, size_t size)
{
    if (size)
        memcpy(buffer_room(out, size), bytes, size);
    out->count += size;
}

static inline void put_u8(buffer *out, uint8_t value)
{
    put_bytes(out, &value, sizeof value);
}

static inline void put_u16(buffer *out, uint16_t value)
{
    put_bytes(out, &value, sizeof value);
}

static inline void put_u32(buffer *out, uint32_t value)
{
    put_bytes(out, &value, sizeof value);
}

static inline void put_u64(buffer *out, uint64_t value)
{
    put_bytes(out, &value, sizeof value);
}

static inline void put_f32(buffer *out, float value)
{
    put_bytes(out, &value, sizeof value);
}

static inline void put_f64(buffer *out, double value)
{
    put_bytes(out, &value, sizeof value);
}

static inline void put_varint(buffer *out, uint64_t value)
{
    uint8_t *at = buffer_room(out, 10);
    uint32_t size = 0;
    for (; value >= 0x80; value >>= 7)
        at[size++] = (uint8_t)(value | 0x80);
    at[size++] = (uint8_t)value;
    out->count += size;
}

/* A length, then that many bytes. */
static inline void put_blob(buffer *out, const void *bytes, size_t size)
{
    put_varint(out, size);
    put_bytes(out, bytes, size);
}

static inline void put_text(buffer *out, const char *text)
{
    put_blob(out, text, strlen(text));
}

/* Forgets the first `size` bytes. */
static inline void buffer_consume(buffer *bytes, size_t size)
{
    bytes->count -= size;
    if (size)
        memmove(bytes->items, bytes->items + size, bytes->count);
}

/* Reading past the end gives zeroes and sets `failed`, so a parser need check only once. */
typedef struct cursor {
    const uint8_t *at;
    size_t left;
    bool failed;
} cursor;

static inline cursor cursor_over(const void *bytes, size_t size)
{
    return (cursor){.at = bytes, .left = size};
}

/* Returns false. */
static inline bool cursor_fail(cursor *in)
{
    in->left = 0;
    in->failed = true;
    return false;
}

/* The next `size` bytes, as a cursor of their own. */
static inline cursor take_span(cursor *in, size_t size)
{
    if (size > in->left) {
        cursor_fail(in);
        return *in;
    }
    cursor span = {in->at, size, in->failed};
    if (size)
        in->at += size;
    in->left -= size;
    return span;
}

static inline void take_bytes(cursor *in, void *bytes, size_t size)
{
    cursor span = take_span(in, size);
    if (span.left)
        memcpy(bytes, span.at, size);
    else
        memset(bytes, 0, size);
}

#define DEFINE_TAKE(name, type)                                                                    \
    static inline type name(cursor *in)                                                            \
    {                                                                                              \
        type value;                                                                                \
        take_bytes(in, &value, sizeof value);                                                      \
        return value;                                                                              \
    }
DEFINE_TAKE(take_u8, uint8_t)
DEFINE_TAKE(take_u16, uint16_t)
DEFINE_TAKE(take_u32, uint32_t)
DEFINE_TAKE(take_u64, uint64_t)
DEFINE_TAKE(take_f32, float)
DEFINE_TAKE(take_f64, double)
#undef DEFINE_TAKE

static inline uint64_t take_varint(cursor *in)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint8_t byte = take_u8(in);
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    return cursor_fail(in);
}

/* A varint that must not exceed `limit`. */
static inline uint32_t take_count(cursor *in, uint32_t limit)
{
    uint64_t value = take_varint(in);
    return value <= limit ? (uint32_t)value : cursor_fail(in);
}

static inline cursor take_blob(cursor *in)
{
    return take_span(in, take_varint(in));
}

/* Reads a blob into a string of `capacity` bytes, its terminator among them. */
static inline void take_text(cursor *in, char *text, size_t capacity)
{
    uint32_t length = take_count(in, capacity - 1);
    take_bytes(in, text, length);
    text[length] = 0;
}

/* Small numbers of either sign become small unsigned ones: 0, -1, 1, -2 are 0, 1, 2, 3. */
static inline uint32_t zigzag(int32_t value)
{
    return ((uint32_t)value << 1) ^ (uint32_t)(value >> 31);
}

static inline int32_t unzigzag(uint32_t value)
{
    return (int32_t)((value >> 1) ^ -(value & 1));
}
