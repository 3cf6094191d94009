#include "model/wire/stream.h"

#include <assert.h>
#include <stdlib.h>

void stream_wait(stream_sender *stream, uint32_t round_trip_beats)
{
    if (stream->sent && ++stream->quiet_beats > round_trip_beats + 1) {
        stream->sent = 0;
        stream->quiet_beats = 0;
    }
}

uint32_t stream_ready_bytes(const stream_sender *stream)
{
    uint32_t count = stream->pending.count;
    return (count < STREAM_WINDOW_BYTES ? count : STREAM_WINDOW_BYTES) - stream->sent;
}

void stream_write_segment(stream_sender *stream, uint32_t size, buffer *out)
{
    assert(size <= stream_ready_bytes(stream));
    put_u32(out, stream->offset + stream->sent);
    put_blob(out, stream->pending.items + stream->sent, size);
    stream->sent += size;
}

void stream_acknowledge(stream_sender *stream, uint32_t offset)
{
    uint32_t size = offset - stream->offset;
    if (size == 0 || size > stream->pending.count)
        return;
    buffer_consume(&stream->pending, size);
    stream->offset = offset;
    stream->sent = stream->sent > size ? stream->sent - size : 0;
    stream->quiet_beats = 0;
    /* The welcome is far larger than what usually follows it. */
    if (stream->pending.count == 0 && stream->pending.capacity > 1024) {
        free(stream->pending.items);
        stream->pending = (buffer){0};
    }
}

void stream_read_segment(stream_receiver *stream, cursor *in, bool accept)
{
    uint32_t already = stream->offset - take_u32(in);
    cursor segment = take_blob(in);
    if (!accept || already >= segment.left)
        return;
    put_bytes(&stream->received, segment.at + already, segment.left - already);
    stream->offset += segment.left - already;
}
