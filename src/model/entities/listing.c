#include "model/entities/listing.h"

#include <sodium.h>

/* Players may choose names, so the hash must resist a search for collisions. */
static uint64_t hash_of(char space, const char *name)
{
    const uint8_t key[crypto_generichash_KEYBYTES_MIN] = {(uint8_t)space};
    uint64_t hash[2];
    crypto_generichash((uint8_t *)hash, sizeof hash, (const uint8_t *)name, strlen(name), key,
                       sizeof key);
    return hash[0];
}

uint64_t listing_hash_name(const char *name)
{
    return hash_of('n', name) & ~UINT64_C(1);
}

uint64_t listing_hash_account(const char *account)
{
    return hash_of('a', account) | 1;
}

static uint64_t number_at(const throng_entity *directory, attachment_kind kind, uint64_t key)
{
    const attachment *found = entity_attachment(directory, kind, key);
    cursor bytes = found ? attachment_bytes(found) : (cursor){0};
    return take_u64(&bytes);
}

throng_id listing_find(const throng_entity *directory, uint64_t hash)
{
    return number_at(directory, ATTACHED_LISTING, hash);
}

uint64_t listing_counter(const throng_entity *directory, directory_counter which)
{
    return number_at(directory, ATTACHED_COUNTER, which);
}

uint64_t listing_read_unstored(const attachment *unstored, message *held)
{
    cursor in = attachment_bytes(unstored);
    uint64_t serial = take_u64(&in);
    return message_read(&in, held) ? serial : 0;
}

cursor listing_departed_family(const attachment *unstored)
{
    message departure = {0};
    listing_read_unstored(unstored, &departure);
    take_blob(&departure.body);
    return departure.body;
}
