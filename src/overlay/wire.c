#include "overlay/wire.h"

#include <sodium.h>

static const uint8_t ipv4_prefix[12] = {[10] = 0xff, [11] = 0xff};

wire_key wire_derive_key(const uint8_t secret[THRONG_OVERLAY_KEY_BYTES], double world_size)
{
    uint64_t size_bits;
    memcpy(&size_bits, &world_size, sizeof size_bits);
    wire_key key;
    crypto_kdf_derive_from_key(key.bytes, sizeof key.bytes, size_bits, "overlay1", secret);
    return key;
}

void put_site(buffer *out, site place)
{
    put_u32(out, place.x);
    put_u32(out, place.y);
}

void put_card(buffer *out, const card *peer)
{
    const uint8_t *ip = peer->address.ip;
    uint32_t ip_size = memcmp(ip, ipv4_prefix, sizeof ipv4_prefix) == 0 ? 4 : 16;
    put_u64(out, peer->id);
    put_site(out, peer->site);
    put_u8(out, ip_size);
    put_bytes(out, ip + 16 - ip_size, ip_size);
    put_u16(out, peer->address.port);
}

uint32_t wire_seal(const buffer *out, const wire_header *header, const wire_key *key)
{
    buffer start = {.items = out->items, .count = 0, .capacity = WIRE_HEADER_BYTES};
    put_u8(&start, WIRE_FORMAT);
    put_u8(&start, header->type);
    put_u64(&start, header->sender.id);
    put_u32(&start, header->recipient);
    put_site(&start, header->sender.site);
    put_u16(&start, header->site_serial);
    crypto_shorthash_siphashx24(out->items + out->count, out->items, out->count, key->bytes);
    return out->count + WIRE_TAG_BYTES;
}

bool wire_open(const uint8_t *bytes, size_t size, const wire_key *key, wire_header *header,
               cursor *body)
{
    if (size < WIRE_HEADER_BYTES + WIRE_TAG_BYTES || size > THRONG_OVERLAY_MAX_DATAGRAM)
        return false;
    size -= WIRE_TAG_BYTES;
    uint8_t tag[WIRE_TAG_BYTES];
    crypto_shorthash_siphashx24(tag, bytes, size, key->bytes);
    if (crypto_verify_16(tag, bytes + size) != 0)
        return false;

    *body = cursor_over(bytes, size);
    uint8_t format = take_u8(body);
    header->type = (wire_type)take_u8(body);
    header->sender.id = take_u64(body);
    header->recipient = take_u32(body);
    header->sender.site = take_site(body);
    header->site_serial = take_u16(body);
    return format == WIRE_FORMAT && header->sender.id != 0 && !body->failed;
}

site take_site(cursor *in)
{
    uint32_t x = take_u32(in);
    uint32_t y = take_u32(in);
    if (x >= SITE_SPAN || y >= SITE_SPAN)
        cursor_fail(in);
    return in->failed ? (site){0} : (site){(int32_t)x, (int32_t)y};
}

card take_card(cursor *in)
{
    card peer = {.id = take_u64(in)};
    peer.site = take_site(in);
    uint32_t ip_size = take_u8(in);
    if (peer.id == 0 || (ip_size != 4 && ip_size != 16))
        cursor_fail(in);
    if (in->failed)
        return (card){0};
    memcpy(peer.address.ip, ipv4_prefix, sizeof ipv4_prefix);
    take_bytes(in, peer.address.ip + 16 - ip_size, ip_size);
    peer.address.port = take_u16(in);
    return peer;
}

bool wire_rest_is_cards(const cursor *in)
{
    cursor trial = *in;
    while (trial.left > 0 && !trial.failed)
        take_card(&trial);
    return !trial.failed;
}
