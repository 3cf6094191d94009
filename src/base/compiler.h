/* The few extensions of GCC and Clang that the client library uses, spelt for MSVC. */
#pragma once

#if defined(_MSC_VER) && !defined(__clang__)

#include <intrin.h>
#include <stdlib.h>

#define __attribute__(hints)
#define __ORDER_LITTLE_ENDIAN__ 1234
#define __BYTE_ORDER__ __ORDER_LITTLE_ENDIAN__

static inline int lowest_set_bit(unsigned long long bits)
{
    unsigned long index;
    _BitScanForward64(&index, bits);
    return (int)index;
}

static inline int highest_set_bit(unsigned long long bits)
{
    unsigned long index;
    _BitScanReverse64(&index, bits);
    return (int)index;
}

#define __builtin_ctz(bits) lowest_set_bit(bits)
#define __builtin_ctzll(bits) lowest_set_bit(bits)
#define __builtin_clz(bits) (31 - highest_set_bit(bits))
#define __builtin_clzll(bits) (63 - highest_set_bit(bits))
#define __builtin_bswap32(word) _byteswap_ulong(word)

#endif
