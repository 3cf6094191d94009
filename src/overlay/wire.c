#include "overlay/wire.h"

#include <assert.h>
#include <sodium.h>
#include <string.h>

static const uint8_t ipv4_prefix[12] = {[10] = 0xff, [11] = 0xff};

wire_key wire_derive_key(const uint8_t secret[THRONG_OVERLAY_KEY_BYTES], double world_size)
{
    uint64_t size_bits;
    memcpy(&size_bits, &world_size, sizeof size_bits);
    wire_key key;
    crypto_kdf_derive_from_key(key.bytes, sizeof key.bytes, size_bits, "overlay1", secret);
    return key;
}

void wire_begin(wire_writer *out)
{
    out->size = WIRE_HEADER_BYTES;
}

uint32_t wire_room(const wire_writer *out)
{
    return THRONG_OVERLAY_MAX_DATAGRAM - WIRE_TAG_BYTES - out->size;
}

void wire_put_bytes(wire_writer *out, const void *bytes, size_t size)
{
    assert(size <= wire_room(out));
    if (size > 0)
        memcpy(out->bytes + out->size, bytes, size);
    out->size += size;
}

void wire_put(wire_writer *out, uint64_t value, uint32_t size)
{
    assert(size <= wire_room(out));
    for (uint32_t index = 0; index < size; index++)
        out->bytes[out->size + index] = (uint8_t)(value >> 8 * index);
    out->size += size;
}

void wire_put_site(wire_writer *out, site place)
{
    wire_put(out, place.x, 4);
    wire_put(out, place.y, 4);
}

void wire_put_card(wire_writer *out, const card *peer)
{
    const uint8_t *ip = peer->address.ip;
    uint32_t ip_size = memcmp(ip, ipv4_prefix, sizeof ipv4_prefix) == 0 ? 4 : 16;
    wire_put(out, peer->id, 8);
    wire_put_site(out, peer->site);
    wire_put(out, ip_size, 1);
    wire_put_bytes(out, ip + 16 - ip_size, ip_size);
    wire_put(out, peer->address.port, 2);
}

uint32_t wire_seal(wire_writer *out, const wire_header *header, const wire_key *key)
{
    uint32_t size = out->size;
    out->size = 0;
    wire_put(out, WIRE_FORMAT, 1);
    wire_put(out, header->type, 1);
    wire_put(out, header->sender.id, 8);
    wire_put(out, header->recipient, 4);
    wire_put_site(out, header->sender.site);
    wire_put(out, header->site_serial, 2);
    out->size = size;
    crypto_shorthash_siphashx24(out->bytes + size, out->bytes, size, key->bytes);
    return size + WIRE_TAG_BYTES;
}

bool wire_open(const uint8_t *bytes, size_t size, const wire_key *key, wire_header *header,
               wire_reader *body)
{
    if (size < WIRE_HEADER_BYTES + WIRE_TAG_BYTES || size > THRONG_OVERLAY_MAX_DATAGRAM)
        return false;
    size -= WIRE_TAG_BYTES;
    uint8_t tag[WIRE_TAG_BYTES];
    crypto_shorthash_siphashx24(tag, bytes, size, key->bytes);
    if (crypto_verify_16(tag, bytes + size) != 0)
        return false;

    *body = (wire_reader){bytes, (uint32_t)size};
    uint64_t format = wire_get(body, 1);
    header->type = (wire_type)wire_get(body, 1);
    header->sender.id = wire_get(body, 8);
    header->recipient = wire_get(body, 4);
    header->sender.site = wire_get_site(body);
    header->site_serial = wire_get(body, 2);
    return format == WIRE_FORMAT && header->sender.id != 0 && !body->failed;
}

const uint8_t *wire_get_bytes(wire_reader *in, uint32_t size)
{
    if (in->failed || size > in->left) {
        in->failed = true;
        return NULL;
    }
    const uint8_t *bytes = in->bytes;
    in->bytes += size;
    in->left -= size;
    return bytes;
}

uint64_t wire_get(wire_reader *in, uint32_t size)
{
    const uint8_t *bytes = wire_get_bytes(in, size);
    uint64_t value = 0;
    for (uint32_t index = 0; bytes && index < size; index++)
        value |= (uint64_t)bytes[index] << 8 * index;
    return value;
}

site wire_get_site(wire_reader *in)
{
    uint64_t x = wire_get(in, 4);
    uint64_t y = wire_get(in, 4);
    if (x >= SITE_SPAN || y >= SITE_SPAN)
        in->failed = true;
    return in->failed ? (site){0} : (site){(int32_t)x, (int32_t)y};
}

card wire_get_card(wire_reader *in)
{
    card peer = {.id = wire_get(in, 8)};
    peer.site = wire_get_site(in);
    uint32_t ip_size = wire_get(in, 1);
    if (peer.id == 0 || (ip_size != 4 && ip_size != 16))
        in->failed = true;
    const uint8_t *ip = wire_get_bytes(in, ip_size);
    if (!ip)
        return (card){0};
    memcpy(peer.address.ip, ipv4_prefix, sizeof ipv4_prefix);
    memcpy(peer.address.ip + 16 - ip_size, ip, ip_size);
    peer.address.port = wire_get(in, 2);
    return peer;
}

bool wire_finished(const wire_reader *in)
{
    return !in->failed && in->left == 0;
}

bool wire_rest_is_cards(const wire_reader *in)
{
    wire_reader trial = *in;
    while (trial.left > 0 && !trial.failed)
        wire_get_card(&trial);
    return !trial.failed;
}
