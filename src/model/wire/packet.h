/* The payloads between mirror and client. docs/protocol.md is the specification.

     snapshot := u8 flags, u16 sequence, u16 beat, u32 tick, u16 last input, own?, segment?,
                 section*
     section  := u8 kind | age, varint block, mask, an entry for each bit of the mask
               | u8 SECTION_CROWD_SCATTER, u8 count, (varint handle, entry)*
     reply    := u8 flags, u16 newest sequence, u32 those before it, u32 stream offset,
                 (u16 first input, input+)? */
#pragma once

#include "base/bytes.h"

#define PROTOCOL_ID UINT64_C(0x0001676e6f726874) /* "throng", then 1. */

enum {
    PROTOCOL_VERSION = 2,
    PACKET_MAX_BYTES = 1200,
    SNAPSHOT_HEAD_BYTES = 11,
    SNAPSHOT_HAS_SEGMENT = 1,
    SNAPSHOT_HAS_OWN = 2,
    SNAPSHOT_VISIT_SHIFT = 2, /* The other flags count the avatar's changes of area. */
    VISITS = 64,
    MAX_AREA_NAME = 127,
    REPLY_HAS_ACKS = 1,
    WELCOME_REWINDS = 1,
    WELCOME_PREDICTS = 2,
    WELCOME_HAS_PAST = 4, /* The schema has a generation, or renamed fields. */
    ACK_WINDOW = 32,
    MOST_SNAPSHOT_BYTES = ACK_WINDOW * PACKET_MAX_BYTES,
    BLOCK_HANDLES = 64,
    MAX_BLOCKS = 1 << 14,
    MAX_PENDING_INPUTS = 256,
    MAX_PREDICTED_WORDS = 24,
    SEEN_STEPS_A_TICK = 16, /* The unit in which an input says what its player saw. */
};

/* The high four bits of a section's first byte. The low four are a delta's age. */
enum { SECTION_DELTA = 0x00, SECTION_ENTER = 0x10, SECTION_LEAVE = 0x20 };

/* A crowd has handles of its own. Padding is one byte, and says nothing. */
enum {
    SECTION_CROWD_UPDATE = 0x30,
    SECTION_CROWD_ENTER,
    SECTION_CROWD_LEAVE,
    SECTION_CROWD_SCATTER,
    SECTION_PADDING = 0x40,
};

/* What the reliable stream carries, each as a blob that begins with its kind. */
enum {
    NOTICE_WELCOME,
    NOTICE_MAIL,
    NOTICE_NEARBY,
    NOTICE_SECTION,
    NOTICE_REDIRECT,
    NOTICE_CLOSE,
    NOTICE_AREA,
    NOTICE_RELEASE,
};

enum { SECTION_HEAD_MAX_BYTES = 1 + 3 + 1 + 8 };

/* Writes a section's head so that it ends at `end`, and returns where it starts. A mask is a byte
   that says which of its eight bytes are not zero, and then those. */
static inline uint8_t *section_write_head(uint8_t *end, uint8_t tag, uint32_t block, uint64_t mask)
{
    uint8_t present = 0xff;
    /* In a busy view no byte is zero. */
    if (!((mask - 0x0101010101010101) & ~mask & 0x8080808080808080)) {
        end = memcpy(end - sizeof mask, &mask, sizeof mask);
    } else {
        for (int byte = 7; byte >= 0; byte--) {
            uint8_t bits = (uint8_t)(mask >> byte * 8);
            end[-1] = bits;
            end -= bits != 0;
            present ^= (bits == 0) << byte;
        }
    }
    *--end = present;
    int last = (31 - __builtin_clz(block | 1)) / 7;
    for (int group = last; group >= 0; group--)
        *--end = (uint8_t)((block >> group * 7 & 0x7f) | (group < last) << 7);
    *--end = tag;
    return end;
}

static inline void section_put_head(buffer *out, uint8_t tag, uint32_t block, uint64_t mask)
{
    uint8_t head[SECTION_HEAD_MAX_BYTES];
    const uint8_t *start = section_write_head(head + sizeof head, tag, block, mask);
    put_bytes(out, start, (size_t)(head + sizeof head - start));
}

static inline uint64_t section_read_mask(cursor *in)
{
    uint64_t mask = 0;
    for (unsigned present = take_u8(in); present; present &= present - 1)
        mask |= (uint64_t)take_u8(in) << __builtin_ctz(present) * 8;
    return mask;
}

/* The number nearest to `near` that has these low 16 bits. */
static inline uint32_t unwrap16(uint16_t low, uint32_t near)
{
    return near + (uint32_t)(int16_t)(low - (uint16_t)near);
}

/* For counters that wrap. */
static inline bool is_after(uint32_t later, uint32_t earlier)
{
    return (int32_t)(later - earlier) > 0;
}
