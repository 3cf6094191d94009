#include "overlay/beat.h"

void beat_write(const beat *sent, wire_writer *out)
{
    wire_put(out, sent->flags, 1);
    if (sent->flags & (BEAT_ASKS | BEAT_ANSWERS)) {
        wire_put(out, sent->stamp, 2);
        wire_put(out, sent->name_size, 1);
        wire_put_bytes(out, sent->name, sent->name_size);
    }
    if (sent->flags & BEAT_TRAVELS)
        wire_put_site(out, sent->focus);
    if (sent->flags & BEAT_WANTS) {
        wire_put(out, sent->reach, 4);
        wire_put(out, sent->salt, 1);
        wire_put_bytes(out, sent->filter, sent->filter_size);
    }
}

bool beat_read(beat *received, site sender, wire_reader *in)
{
    *received = (beat){.flags = wire_get(in, 1), .focus = sender};
    if (received->flags & (BEAT_ASKS | BEAT_ANSWERS)) {
        received->stamp = wire_get(in, 2);
        received->name_size = wire_get(in, 1);
        received->name = (const char *)wire_get_bytes(in, received->name_size);
    }
    if (received->flags & BEAT_TRAVELS)
        received->focus = wire_get_site(in);
    if (received->flags & BEAT_WANTS) {
        received->reach = wire_get(in, 4);
        received->salt = wire_get(in, 1);
        received->filter_size = in->left;
        received->filter = wire_get_bytes(in, in->left);
    }
    /* An answer that asked in turn would be answered for ever. */
    bool endless = (received->flags & BEAT_ASKS) && (received->flags & BEAT_ANSWERS);
    return wire_finished(in) && !endless && received->flags < 2 * BEAT_TRAVELS &&
           received->name_size <= THRONG_OVERLAY_MAX_NAME &&
           received->filter_size <= FILTER_MAX_BYTES;
}
