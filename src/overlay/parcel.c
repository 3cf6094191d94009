#include "overlay/parcel.h"

void parcel_write(const parcel *sent, wire_writer *out)
{
    wire_put(out, sent->kind, 1);
    wire_put_card(out, &sent->origin);
    wire_put(out, sent->serial, 4);
    wire_put_site(out, sent->target);
    wire_put(out, sent->detail, 4);
    wire_put(out, sent->hops, 2);
    wire_put_bytes(out, sent->payload, sent->size);
}

bool parcel_read(parcel *received, wire_reader *in)
{
    uint64_t kind = wire_get(in, 1);
    received->kind = (parcel_kind)kind;
    received->origin = wire_get_card(in);
    received->serial = wire_get(in, 4);
    received->target = wire_get_site(in);
    received->detail = wire_get(in, 4);
    received->hops = wire_get(in, 2);
    received->size = in->left;
    received->payload = wire_get_bytes(in, in->left);
    return !in->failed && kind <= PARCEL_PROBE && received->hops < PARCEL_MAX_HOPS &&
           received->size <= THRONG_OVERLAY_MAX_PAYLOAD;
}
