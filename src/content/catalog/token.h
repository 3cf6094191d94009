/* A player's token for the puzzle routes: a credential whose claim is the Unix second at which it
   expires, ".", and the player in base64. */
#pragma once

#include "platform/net/credential.h"

/* Release with g_free. */
char *puzzle_token_write(const uint8_t *key, const char *player, int64_t expires_s);
/* The player, to release with g_free; or NULL if the token is forged or has expired. */
char *puzzle_token_read(const uint8_t *key, const char *token, int64_t now_s);
