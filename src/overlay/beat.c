#include "overlay/beat.h"

#include <stdlib.h>

/* The focus is only an estimate, so it is sent in three bytes: a scale, and an offset from the
   sender's site. */
enum { MAX_FOCUS_SCALE = 24 };

static void put_focus(buffer *out, site sender, site focus)
{
    int32_t across = focus.x - sender.x;
    int32_t down = focus.y - sender.y;
    uint8_t scale = 0;
    for (; abs(across) > INT8_MAX || abs(down) > INT8_MAX; scale++) {
        across /= 2;
        down /= 2;
    }
    put_u8(out, scale);
    put_u8(out, across);
    put_u8(out, down);
}

static site take_focus(cursor *in, site sender)
{
    double unit = 1 << take_count(in, MAX_FOCUS_SCALE);
    double across = unit * (int8_t)take_u8(in);
    double down = unit * (int8_t)take_u8(in);
    return site_at(sender.x + across, sender.y + down);
}

void beat_write(const beat *sent, site sender, buffer *out)
{
    put_u8(out, sent->flags);
    if (sent->flags & (BEAT_ASKS | BEAT_ANSWERS)) {
        put_u16(out, sent->stamp);
        put_u8(out, sent->name_size);
        put_bytes(out, sent->name, sent->name_size);
    }
    if (sent->flags & BEAT_TRAVELS)
        put_focus(out, sender, sent->focus);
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
        received->focus = take_focus(in, sender);
    if (received->flags & BEAT_WANTS) {
        received->reach = take_u32(in);
        received->salt = take_u8(in);
        received->filter_size = in->left;
        received->filter = take_span(in, in->left).at;
    }
    /* An answer may not ask for one, or two peers would answer each other for ever. */
    bool endless = (received->flags & BEAT_ASKS) && (received->flags & BEAT_ANSWERS);
    return wire_finished(in) && !endless && received->flags < 2 * BEAT_TRAVELS &&
           received->name_size <= THRONG_OVERLAY_MAX_NAME &&
           received->filter_size <= FILTER_MAX_BYTES;
}
