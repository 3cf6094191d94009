#include "model/game/account_rules.h"

#include <glib.h>

static bool read_audiences(const yaml_value *given, sign_in_provider *provider, throng_error *error)
{
    if (given->kind != YAML_LIST)
        return yaml_to_text(given, &provider->audiences[0], error);
    if (!given->count || given->count > MOST_AUDIENCES)
        return yaml_fail(given, error, "list from 1 to %d audiences", MOST_AUDIENCES);
    for (uint32_t index = 0; index < given->count; index++) {
        if (!yaml_to_text(given->items[index], &provider->audiences[index], error))
            return false;
    }
    return true;
}

static bool read_provider(const yaml_value *given, sign_in_provider *provider, throng_error *error)
{
    static const char *const keys[] = {"issuer", "audience", "roles", "entitlements", NULL};
    const yaml_value *issuer = yaml_find(given, "issuer");
    const yaml_value *audience = yaml_find(given, "audience");
    provider->name = given->key;
    if (!g_regex_match_simple("^[A-Za-z0-9_]{1,32}\\z", given->key, 0, 0))
        return yaml_fail(given, error, "name a provider with up to 32 letters, digits and _");
    if (!yaml_expect_keys(given, keys, error))
        return false;
    if (!issuer || !audience || !(audience->count || *audience->text))
        return yaml_fail(given, error,
                         "%s needs its 'issuer', a URL, and your client id there as 'audience'",
                         given->key);
    return yaml_to_text(issuer, &provider->issuer, error) &&
           read_audiences(audience, provider, error) &&
           yaml_to_text(yaml_find(given, "roles"), &provider->roles, error) &&
           yaml_to_text(yaml_find(given, "entitlements"), &provider->entitlements, error);
}

static bool read_providers(const yaml_value *given, account_rules *rules, throng_error *error)
{
    if (!yaml_expect(given, YAML_MAP, error))
        return false;
    if (given && given->count > MOST_PROVIDERS)
        return yaml_fail(given, error, "list at most %d providers", MOST_PROVIDERS);
    for (uint32_t index = 0; given && index < given->count; index++) {
        sign_in_provider *provider = &rules->providers[rules->provider_count++];
        if (!read_provider(given->items[index], provider, error))
            return false;
        for (const sign_in_provider *other = rules->providers; other < provider; other++) {
            if (strcmp(other->issuer, provider->issuer) == 0)
                return yaml_fail(given->items[index], error,
                                 "%s has the issuer of %s; list both audiences under one",
                                 provider->name, other->name);
        }
    }
    return true;
}

bool account_rules_read(const yaml_value *given, account_rules *rules, throng_error *error)
{
    static const char *const keys[] = {"characters", "unique_names", "guest_days", "sign_in", NULL};
    bool ok =
        yaml_expect_keys(given, keys, error) &&
        yaml_to_count(yaml_find(given, "characters"), 1, MOST_CHARACTERS, &rules->characters,
                      error) &&
        yaml_to_bool(yaml_find(given, "unique_names"), &rules->unique_names, error) &&
        yaml_to_number(yaml_find(given, "guest_days"), 1e-5, 36500, &rules->guest_days, error) &&
        read_providers(yaml_find(given, "sign_in"), rules, error);
    if (rules->unique_names && !rules->characters)
        rules->characters = 1;
    return ok;
}
