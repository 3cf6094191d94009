#include "platform/net/credential.h"

#include <glib.h>
#include <sodium.h>

enum { SIGNATURE_DIGITS = 2 * crypto_auth_BYTES };

static const struct {
    const char *prefix, *key_context;
    uint64_t key_id;
} kinds[] = {
    [CREDENTIAL_ACCOUNT] = {.prefix = "1", .key_context = "throng 1", .key_id = 2},
    [CREDENTIAL_SIGN_IN] = {.prefix = "2", .key_context = "throng 1", .key_id = 3},
    [CREDENTIAL_PUZZLES] = {.prefix = "p1", .key_context = "puzzles1", .key_id = 1},
    [CREDENTIAL_PUZZLES_2] = {.prefix = "p2", .key_context = "puzzles1", .key_id = 2},
};

char *credential_sign(credential_kind kind, const uint8_t *key, const char *claim)
{
    uint8_t own_key[crypto_auth_KEYBYTES];
    crypto_kdf_derive_from_key(own_key, sizeof own_key, kinds[kind].key_id, kinds[kind].key_context,
                               key);
    uint8_t signature[crypto_auth_BYTES];
    crypto_auth(signature, (const uint8_t *)claim, strlen(claim), own_key);
    char digits[SIGNATURE_DIGITS + 1];
    sodium_bin2hex(digits, sizeof digits, signature, sizeof signature);
    return g_strjoin(".", kinds[kind].prefix, digits, claim, NULL);
}

const char *credential_verify(credential_kind kind, const uint8_t *key, const char *credential)
{
    size_t claim_at = strlen(kinds[kind].prefix) + 1 + SIGNATURE_DIGITS + 1;
    size_t length = strlen(credential);
    if (length <= claim_at)
        return NULL;
    const char *claim = credential + claim_at;
    g_autofree char *expected = credential_sign(kind, key, claim);
    return sodium_memcmp(expected, credential, length) == 0 ? claim : NULL;
}
