#include "content/catalog/token.h"

#include <glib.h>

char *puzzle_token_write(const uint8_t *key, const char *player, uint64_t issued_us,
                         int64_t expires_s)
{
    g_autofree char *encoded = g_base64_encode((const uint8_t *)player, strlen(player));
    g_autofree char *claim = g_strdup_printf("%" G_GINT64_FORMAT ".%" G_GUINT64_FORMAT ".%s",
                                             expires_s, issued_us, encoded);
    return credential_sign(CREDENTIAL_PUZZLES_2, key, claim);
}

char *puzzle_token_read(const uint8_t *key, const char *token, int64_t now_s, uint64_t *issued_us)
{
    const char *dated = credential_verify(CREDENTIAL_PUZZLES_2, key, token);
    const char *claim = dated ? dated : credential_verify(CREDENTIAL_PUZZLES, key, token);
    *issued_us = 0;
    if (!claim)
        return NULL;
    char *dot;
    int64_t expires_s = g_ascii_strtoll(claim, &dot, 10);
    if (dated && *dot == '.')
        *issued_us = g_ascii_strtoull(dot + 1, &dot, 10);
    if (now_s >= expires_s || *dot != '.')
        return NULL;
    size_t size;
    g_autofree char *player = (char *)g_base64_decode(dot + 1, &size);
    return g_strndup(player, size);
}
