/* The bits of a message, low bit first. Of a number n bits wide, the low n % 8 go as they are, and
   each byte above them goes through a fixed Huffman code. */
#pragma once

#include "quake/protocol/protocol.h"

/* Eight bytes are moved at a time, so a message has some to spare at its end. */
enum { Q3_MESSAGE_ROOM = Q3_MESSAGE_BYTES + 8 };

/* Start with q3_writer_reset. What does not fit a message is left out, and sets `overflowed`. */
typedef struct q3_writer {
    uint32_t bits;
    bool overflowed;
    uint8_t bytes[Q3_MESSAGE_ROOM];
} q3_writer;

void q3_writer_reset(q3_writer *out);
size_t q3_writer_size(const q3_writer *out);

/* At most 56 bits, uncoded, with none set above them. */
static inline void q3_put_raw(q3_writer *out, uint64_t value, uint32_t width)
{
    if (out->bits + width >= 8 * (Q3_MESSAGE_BYTES - 8)) {
        out->overflowed = true;
        return;
    }
    uint8_t *at = out->bytes + out->bits / 8;
    uint64_t word = *at | value << out->bits % 8;
    memcpy(at, &word, sizeof word);
    out->bits += width;
}

void q3_put(q3_writer *out, uint32_t value, uint32_t width);
/* `text` must be clean: see q3_clean_text. */
void q3_put_text(q3_writer *out, const char *text);
/* Bits that were written before. Eight bytes past their end must be readable. */
void q3_put_coded(q3_writer *out, const uint8_t *bytes, uint32_t bits);

/* Reading past the end, or a code that stands for nothing, gives zeroes and sets `failed`. */
typedef struct q3_reader {
    const uint8_t *bytes; /* Eight past their end must be readable. */
    uint32_t bits, end;
    bool failed;
} q3_reader;

static inline q3_reader q3_reader_over(const uint8_t *bytes, size_t size)
{
    return (q3_reader){bytes, 0, 8 * size};
}

/* Returns false. */
bool q3_reader_fail(q3_reader *in);
uint32_t q3_take(q3_reader *in, uint32_t width);
/* Gives clean text. Fails if it does not fit. */
void q3_take_text(q3_reader *in, char *text, size_t capacity);
