/* What travels through the overlay, hop by hop. */
#pragma once

#include "overlay/wire.h"

typedef enum parcel_kind {
    PARCEL_ROUTE,
    PARCEL_BROADCAST, /* On its way to the centre of its disc, */
    PARCEL_FLOOD,     /* and spreading from there. */
    PARCEL_SEEK,
    PARCEL_PROBE,
} parcel_kind;

enum { PARCEL_MAX_HOPS = 4000 };

typedef struct parcel {
    parcel_kind kind;
    card origin;     /* A peer does not know its own address, so the first hop fills that in. */
    uint32_t serial; /* Counts the origin's messages. */
    site target;
    uint32_t detail; /* A broadcast's radius; whether a seeker wants the map; a probe's request. */
    uint16_t hops;
    uint16_t size;
    const uint8_t *payload;
} parcel;

void parcel_write(const parcel *sent, buffer *out);
/* Reads the rest of a datagram, and points the payload into it. */
bool parcel_read(parcel *received, cursor *in);
