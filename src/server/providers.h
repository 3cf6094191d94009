/* The OpenID Connect providers that the running release names. One that the next release names too
   keeps its keys. */
#pragma once

#include "model/game/account_rules.h"
#include "platform/net/oidc.h"

#include <glib.h>

typedef GHashTable provider_set;

bool providers_check(const account_rules *rules, throng_error *error);

provider_set *providers_create(void);
void providers_destroy(provider_set *all);
/* Call several times a second, with monotonic time. */
void providers_update(provider_set *all, const account_rules *rules, uint64_t now_us);
oidc_provider *providers_find(provider_set *all, const sign_in_provider *named);
