/* Reliable, ordered bytes from mirror to client, carried in segments of snapshots. The client
   takes a segment only if it leaves no gap, and the mirror goes back to the gap after a silence. */
#pragma once

#include "base/bytes.h"

enum { STREAM_WINDOW_BYTES = 32 << 10, STREAM_SEGMENT_HEAD_BYTES = 6 };

typedef struct stream_sender {
    buffer pending;  /* Append whole notices here. */
    uint32_t offset; /* Of the first pending byte. */
    uint32_t sent;   /* How many pending bytes are on their way. */
    uint32_t quiet_beats;
} stream_sender;

/* The offset that follows all that has been appended. */
static inline uint32_t stream_end(const stream_sender *stream)
{
    return stream->offset + stream->pending.count;
}

/* Call once a beat. */
void stream_wait(stream_sender *stream, uint32_t round_trip_beats);
uint32_t stream_ready_bytes(const stream_sender *stream);
/* Writes a segment of the next `size` ready bytes. */
void stream_write_segment(stream_sender *stream, uint32_t size, buffer *out);
/* An offset that is old, or beyond what exists, is ignored. */
void stream_acknowledge(stream_sender *stream, uint32_t offset);

typedef struct stream_receiver {
    buffer received; /* Consume whole notices from here. */
    uint32_t offset; /* To acknowledge. */
} stream_receiver;

/* With `accept` false it only reads past the segment, which will be sent again. */
void stream_read_segment(stream_receiver *stream, cursor *in, bool accept);
