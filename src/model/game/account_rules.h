/* What world.yaml says under `accounts`. */
#pragma once

#include "base/yaml.h"

enum { MOST_CHARACTERS = 1000, MOST_PROVIDERS = 16, MOST_AUDIENCES = 16 };

/* An OpenID Connect provider. Its texts are the YAML's. */
typedef struct sign_in_provider {
    const char *name, *issuer;
    const char *audiences[MOST_AUDIENCES + 1]; /* Ends with NULL. */
    const char *roles, *entitlements;          /* The claims that list them; or NULL. */
} sign_in_provider;

typedef struct account_rules {
    /* How many an account may have. With 0 it has one, which takes the name of each join. */
    uint32_t characters;
    bool unique_names;
    double guest_days; /* 0 for ever. */
    sign_in_provider providers[MOST_PROVIDERS];
    uint32_t provider_count;
} account_rules;

/* `given` may be NULL. */
bool account_rules_read(const yaml_value *given, account_rules *rules, throng_error *error);
