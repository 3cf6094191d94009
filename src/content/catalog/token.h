/* A player's token for the puzzle routes: a credential whose claim is the Unix second at which it
   expires, ".", the Unix microsecond at which it was issued, ".", and the player in base64. Version
   1 lacks the second of those. */
#pragma once

#include "platform/net/credential.h"

/* Release with g_free. */
char *puzzle_token_write(const uint8_t *key, const char *player, uint64_t issued_us,
                         int64_t expires_s);
/* The player, to release with g_free; or NULL if the token is forged or has expired. `issued_us`
   becomes 0 for version 1, which is older than every revocation. */
char *puzzle_token_read(const uint8_t *key, const char *token, int64_t now_s, uint64_t *issued_us);
