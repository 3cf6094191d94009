#include "model/entities/listing.h"

#include "base/random.h"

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

throng_id listing_find(const throng_entity *directory, uint64_t hash)
{
    return entity_attached_number(directory, ATTACHED_LISTING, hash);
}

uint64_t listing_counter(const throng_entity *directory, directory_counter which)
{
    return entity_attached_number(directory, ATTACHED_COUNTER, which);
}

throng_id listing_desk_of(const char *account)
{
    return desk_for(listing_hash_account(account));
}

cursor listing_purpose(const entity_table *table, throng_id instance)
{
    const attachment *purpose =
        entity_attachment(table_find(table, instance), ATTACHED_INSTANCE, instance);
    /* Version 1 of saves, recordings and crash files had it on the directory. */
    if (!purpose)
        purpose = entity_attachment(table_find(table, DIRECTORY_ID), ATTACHED_INSTANCE, instance);
    return purpose ? attachment_bytes(purpose) : (cursor){0};
}

uint64_t listing_hash_purpose(cursor purpose)
{
    uint64_t area = take_varint(&purpose);
    return random_mix(random_mix(area) + take_u64(&purpose)) | 1;
}
