#include "content/catalog/token.h"

#include <glib.h>
#include <sodium.h>
#include <stdbool.h>

char *puzzle_token_write(const uint8_t *key, const char *player, int64_t expires_s)
{
    g_autofree char *encoded = g_base64_encode((const uint8_t *)player, strlen(player));
    g_autofree char *claim = g_strdup_printf("%lld.%s", (long long)expires_s, encoded);
    uint8_t own_key[crypto_auth_KEYBYTES];
    uint8_t signature[crypto_auth_BYTES];
    char hex[2 * sizeof signature + 1];
    crypto_kdf_derive_from_key(own_key, sizeof own_key, 1, "puzzles1", key);
    crypto_auth(signature, (const uint8_t *)claim, strlen(claim), own_key);
    return g_strconcat("p1.", sodium_bin2hex(hex, sizeof hex, signature, sizeof signature), ".",
                       claim, NULL);
}

char *puzzle_token_read(const uint8_t *key, const char *token, int64_t now_s)
{
    g_auto(GStrv) parts = g_strsplit(token, ".", 4);
    if (g_strv_length(parts) != 4)
        return NULL;
    size_t size;
    g_autofree char *bytes = (char *)g_base64_decode(parts[3], &size);
    g_autofree char *player = g_strndup(size ? bytes : "", size);
    int64_t expires_s = g_ascii_strtoll(parts[2], NULL, 10);
    g_autofree char *expected = puzzle_token_write(key, player, expires_s);
    bool is_genuine =
        strlen(expected) == strlen(token) && sodium_memcmp(expected, token, strlen(token)) == 0;
    return is_genuine && now_s < expires_s ? g_steal_pointer(&player) : NULL;
}
