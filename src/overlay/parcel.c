#include "overlay/parcel.h"

void parcel_write(const parcel *sent, buffer *out)
{
    put_u8(out, sent->kind);
    put_card(out, &sent->origin);
    put_u32(out, sent->serial);
    put_site(out, sent->target);
    put_u32(out, sent->detail);
    put_u16(out, sent->hops);
    put_bytes(out, sent->payload, sent->size);
}

bool parcel_read(parcel *received, cursor *in)
{
    uint8_t kind = take_u8(in);
    received->kind = (parcel_kind)kind;
    received->origin = take_card(in);
    received->serial = take_u32(in);
    received->target = take_site(in);
    received->detail = take_u32(in);
    received->hops = take_u16(in);
    received->size = in->left;
    received->payload = take_span(in, in->left).at;
    return !in->failed && kind <= PARCEL_PROBE && received->hops < PARCEL_MAX_HOPS &&
           received->size <= THRONG_OVERLAY_MAX_PAYLOAD;
}
