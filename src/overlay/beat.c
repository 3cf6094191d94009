#include "overlay/beat.h"

void beat_write(const beat *sent, buffer *out)
{
    put_u8(out, sent->flags);
    if (sent->flags & (BEAT_ASKS | BEAT_ANSWERS)) {
        put_u16(out, sent->stamp);
        put_u8(out, sent->name_size);
        put_bytes(out, sent->name, sent->name_size);
    }
    if (sent->flags & BEAT_TRAVELS)
        put_site(out, sent->focus);
    if (sent->flags & BEAT_WANTS) {
        put_u32(out, sent->reach);
        put_u8(out, sent->salt);
        put_bytes(out, sent->filter, sent->filter_size);
    }
}

bool beat_read(beat *received, site sender, cursor *in)
{
    *received = (beat){.flags = take_u8(in), .focus = sender};
    if (received->flags & (BEAT_ASKS | BEAT_ANSWERS)) {
        received->stamp = take_u16(in);
        received->name_size = take_u8(in);
        received->name = (const char *)take_span(in, received->name_size).at;
    }
    if (received->flags & BEAT_TRAVELS)
        received->focus = take_site(in);
    if (received->flags & BEAT_WANTS) {
        received->reach = take_u32(in);
        received->salt = take_u8(in);
        received->filter_size = in->left;
        received->filter = take_span(in, in->left).at;
    }
    /* An answer that asked in turn would be answered for ever. */
    bool endless = (received->flags & BEAT_ASKS) && (received->flags & BEAT_ANSWERS);
    return wire_finished(in) && !endless && received->flags < 2 * BEAT_TRAVELS &&
           received->name_size <= THRONG_OVERLAY_MAX_NAME &&
           received->filter_size <= FILTER_MAX_BYTES;
}
