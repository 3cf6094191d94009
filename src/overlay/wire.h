/* Datagrams as bytes. Numbers are little-endian; docs/overlay.md lists the bodies.

     format  type  sender  recipient  site  site's serial  body  tag
       1      1      8         4       8         2          ...   16

   The recipient is the low half of an id, or 0 for whoever has the address. The tag is SipHash-2-4
   of all that precedes it. */
#pragma once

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

/* Callers stay within wire_room; going past it is our own mistake. */
typedef struct wire_writer {
    uint32_t size;
    uint8_t bytes[THRONG_OVERLAY_MAX_DATAGRAM];
} wire_writer;

/* After a bad value or a read past the end, `failed` stays set and reads give zeroes. */
typedef struct wire_reader {
    const uint8_t *bytes;
    uint32_t left;
    bool failed;
} wire_reader;

/* Worlds of different sizes get different keys, since their sites mean different places. */
wire_key wire_derive_key(const uint8_t secret[THRONG_OVERLAY_KEY_BYTES], double world_size);

/* Leaves room for the header, which wire_seal fills in, so that one body can go to many. */
void wire_begin(wire_writer *out);
uint32_t wire_room(const wire_writer *out);
void wire_put(wire_writer *out, uint64_t value, uint32_t size);
void wire_put_bytes(wire_writer *out, const void *bytes, size_t size);
void wire_put_site(wire_writer *out, site place);
void wire_put_card(wire_writer *out, const card *peer);
/* Returns the size of the finished datagram in out->bytes. */
uint32_t wire_seal(wire_writer *out, const wire_header *header, const wire_key *key);

/* Checks the tag, reads the header and points `body` at the rest. */
bool wire_open(const uint8_t *bytes, size_t size, const wire_key *key, wire_header *header,
               wire_reader *body);
uint64_t wire_get(wire_reader *in, uint32_t size);
/* NULL when there are not that many. */
const uint8_t *wire_get_bytes(wire_reader *in, uint32_t size);
site wire_get_site(wire_reader *in);
card wire_get_card(wire_reader *in);
/* True when everything was read, and nothing was wrong with it. */
bool wire_finished(const wire_reader *in);
/* True when the rest is a list of cards. Reads nothing. */
bool wire_rest_is_cards(const wire_reader *in);
