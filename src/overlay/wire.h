/* Datagrams as bytes. Numbers are little-endian.

     format  type  sender  recipient  site  site's serial  body  tag
       1      1      8         4       8         2          ...   16

   The recipient is the low half of an id, or 0 for whoever has the address. The tag is SipHash-2-4
   of all that precedes it, under a key derived from the world's key and size. The format is 1.
   A card is an id (8), a site (8), an address size (1), an address (4 or 16) and a port (2).

     1 beat             flags (1). If it asks or answers: a stamp (2), a name's size (1), the name.
                        If travelling: the focus (3). If it wants beats: the reach (4), a salt (1),
                        the filter.
     2 introduction     cards
     3 welcome          cards
     4 map              readings (4 each)
     5 goodbye          cards
     6 parcel           a receipt (2), a kind (1), the origin's card, a serial (4), the target (8),
                        a radius or request (4), hops (2), the payload
     7 acknowledgement  the receipt (2)
     8 offer            a slot (1), the target (8), cards
     9 ping             a slot (1), a stamp (2), readings
    10 pong             a slot (1), a stamp (2), perhaps a density (1) */
#pragma once

#include "base/bytes.h"
#include "overlay/site.h"

#include <throng/overlay.h>

enum { WIRE_FORMAT = 1, WIRE_HEADER_BYTES = 24, WIRE_TAG_BYTES = 16, WIRE_MAX_CARD_BYTES = 35 };

typedef enum wire_type {
    WIRE_BEAT = 1,
    WIRE_INTRODUCTION,
    WIRE_WELCOME,
    WIRE_MAP,
    WIRE_GOODBYE,
    WIRE_PARCEL,
    WIRE_ACK,
    WIRE_OFFER,
    WIRE_PING,
    WIRE_PONG,
} wire_type;

/* What it takes to get in touch with a peer. */
typedef struct card {
    uint64_t id;
    site site;
    throng_overlay_address address;
} card;

typedef struct wire_header {
    wire_type type;
    card sender; /* The address is not on the wire: it is where the datagram came from. */
    uint32_t recipient;
    uint16_t site_serial;
} wire_header;

typedef struct wire_key {
    uint8_t bytes[16];
} wire_key;

/* Where a datagram is put together, on the stack. */
typedef struct wire_space {
    uint8_t bytes[THRONG_OVERLAY_MAX_DATAGRAM];
} wire_space;

/* Worlds of different sizes get different keys, since their sites mean different places. */
wire_key wire_derive_key(const uint8_t secret[THRONG_OVERLAY_KEY_BYTES], double world_size);

/* Leaves room for the header, which wire_seal fills in, so that one body can go to many.
   The buffer cannot grow: stay within wire_room. */
static inline buffer wire_begin(wire_space *space)
{
    return (buffer){
        .items = space->bytes, .count = WIRE_HEADER_BYTES, .capacity = sizeof space->bytes};
}

static inline uint32_t wire_room(const buffer *out)
{
    return THRONG_OVERLAY_MAX_DATAGRAM - WIRE_TAG_BYTES - out->count;
}

/* Returns the size of the finished datagram in out->items. */
uint32_t wire_seal(const buffer *out, const wire_header *header, const wire_key *key);
/* Checks the tag, reads the header and points `body` at the rest. */
bool wire_open(const uint8_t *bytes, size_t size, const wire_key *key, wire_header *header,
               cursor *body);

void put_site(buffer *out, site place);
void put_card(buffer *out, const card *peer);
site take_site(cursor *in);
card take_card(cursor *in);

/* True when everything was read, and nothing was wrong with it. */
static inline bool wire_finished(const cursor *in)
{
    return !in->failed && in->left == 0;
}

/* True when the rest is a list of cards. Reads nothing. */
bool wire_rest_is_cards(const cursor *in);
