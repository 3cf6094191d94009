/* Checks the ID tokens of one OpenID Connect provider, whose keys it fetches and keeps fresh. No
   call waits. Use it from one thread. */
#pragma once

#include <throng/base.h>

#include <jansson.h>

typedef struct oidc_provider oidc_provider;

/* Refuses one that is neither https nor on this machine. */
bool oidc_check_url(const char *url, throng_error *error);
/* Borrows the issuer, which must have passed that check. */
oidc_provider *oidc_open(const char *issuer);
void oidc_close(oidc_provider *self);
/* Call several times a second, with monotonic time. */
void oidc_update(oidc_provider *self, uint64_t now_us);

/* The issuer that a token names, unchecked; or NULL if it is no JWT. Release it with g_free. */
char *oidc_named_issuer(const char *token);

/* The token's claims, among which are a `sub` and an `iat`. Otherwise NULL, with THRONG_INVALID if
   the token is bad, and THRONG_FAILED if its key may yet be fetched. `audiences` ends with NULL. */
json_t *oidc_verify(oidc_provider *self, const char *const *audiences, const char *token,
                    double unix_s, throng_error *error);
