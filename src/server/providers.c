#include "server/providers.h"

#include "base/error.h"

bool providers_check(const account_rules *rules, throng_error *error)
{
    for (uint32_t index = 0; index < rules->provider_count; index++) {
        const sign_in_provider *named = &rules->providers[index];
        if (!oidc_check_url(named->issuer, error))
            return error_prefix(error, "world.yaml: the issuer of %s", named->name);
    }
    return true;
}

provider_set *providers_create(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)oidc_close);
}

void providers_destroy(provider_set *all)
{
    g_hash_table_unref(all);
}

void providers_update(provider_set *all, const account_rules *rules, uint64_t now_us)
{
    for (uint32_t index = 0; index < rules->provider_count; index++)
        oidc_update(providers_find(all, &rules->providers[index]), now_us);
}

oidc_provider *providers_find(provider_set *all, const sign_in_provider *named)
{
    oidc_provider *found = g_hash_table_lookup(all, named->issuer);
    if (!found) {
        char *issuer = g_strdup(named->issuer);
        found = oidc_open(issuer);
        g_hash_table_insert(all, issuer, found);
    }
    return found;
}
