/* Text that a server signs for a player, who keeps it and shows it later:

       credential := prefix "." signature in hexadecimal "." claim

   Each kind signs with a key of its own, derived from the deployment's, so that none passes for
   another. Players store them, so a kind's form never changes. */
#pragma once

#include <stdint.h>

enum { CREDENTIAL_KEY_BYTES = 32 };

typedef enum credential_kind {
    CREDENTIAL_ACCOUNT,   /* "1": the claim is an account. */
    CREDENTIAL_SIGN_IN,   /* "2": see server/api/identity.c. */
    CREDENTIAL_PUZZLES,   /* "p1": see content/catalog/token.h, */
    CREDENTIAL_PUZZLES_2, /* "p2": likewise. */
} credential_kind;

/* Release with g_free. */
char *credential_sign(credential_kind kind, const uint8_t *key, const char *claim);
/* The claim, within `credential`; or NULL if that is forged or of another kind. */
const char *credential_verify(credential_kind kind, const uint8_t *key, const char *credential);
