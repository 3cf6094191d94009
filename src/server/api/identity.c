/* A caller is an account that a backend vouches for, a provider's subject, a credential's account,
   or a new guest.

       claim := name in base64 "." when they signed in "." character "." account

   The name is empty unless a backend chose it. A credential is made again at each join, with the
   time of the first, so that a revocation ends them all. Those of version 1 hold just an account.
 */
#include "server/api/identity.h"

#include "base/clock.h"
#include "base/error.h"
#include "platform/net/credential.h"
#include "server/api/parts.h"
#include "server/api/text.h"

#include <sodium.h>

static bool refuse(http_response *refusal, http_response given)
{
    *refusal = given;
    return false;
}

/* NULL if it is absent. */
static const char *given(const http_call *call, const char *key)
{
    return json_string_value(json_object_get(call->body, key));
}

static bool is_present(const json_t *value)
{
    return value && !json_is_null(value);
}

bool identity_read_name(const json_t *given, char name[MAX_NAME_BYTES + 1], throng_error *error)
{
    const char *text = json_string_value(given);
    if (!text || !text_is_plain(text, MAX_NAME_BYTES))
        return error_set(error, THRONG_INVALID,
                         "name must be 1 to %d bytes, with no control characters", MAX_NAME_BYTES);
    if (!text_is_legible(text))
        return error_set(error, THRONG_INVALID,
                         "name must have a character that shows, and none that breaks a line or "
                         "overrides the direction of text");
    g_strlcpy(name, text, MAX_NAME_BYTES + 1);
    return true;
}

bool identity_read_grants(const json_t *given, const char *what, grant_list *list,
                          throng_error *error)
{
    list->is_given = is_present(given);
    bool ok = !list->is_given || json_is_array(given);
    g_autoptr(GString) lines = g_string_new(NULL);
    for (size_t index = 0; ok && index < json_array_size(given); index++) {
        const char *name = json_string_value(json_array_get(given, index));
        ok = name && text_is_plain(name, MAX_GRANT_BYTES);
        g_string_append_printf(lines, "%s%s", index ? "\n" : "", ok ? name : "");
    }
    return (ok && g_strlcpy(list->lines, lines->str, sizeof list->lines) < sizeof list->lines) ||
           error_set(error, THRONG_INVALID,
                     "%s must be an array of names of 1 to %d bytes, and %d bytes in all", what,
                     MAX_GRANT_BYTES, MAX_GRANT_LIST_BYTES);
}

/* Credentials ---------------------------------------------------------------------------------- */

char *identity_write_credential(const identity *who, uint32_t character)
{
    const join_ticket *ticket = &who->ticket;
    g_autofree char *name =
        g_base64_encode((const uint8_t *)who->vouched_name, strlen(who->vouched_name));
    g_autofree char *claim = g_strdup_printf("%s.%" G_GUINT64_FORMAT ".%u.%s", name,
                                             ticket->issued_us, character, ticket->account);
    return credential_sign(CREDENTIAL_SIGN_IN, who->signing_key, claim);
}

static void fix_name(identity *who)
{
    who->ticket.is_vouched = *who->vouched_name;
    g_strlcpy(who->ticket.name, who->vouched_name, sizeof who->ticket.name);
}

static bool read_credential(const char *credential, identity *who, http_response *refusal)
{
    join_ticket *ticket = &who->ticket;
    const char *account = credential_verify(CREDENTIAL_ACCOUNT, who->signing_key, credential);
    const char *claim = credential_verify(CREDENTIAL_SIGN_IN, who->signing_key, credential);
    g_auto(GStrv) parts = g_strsplit(claim ? claim : "", ".", 4);
    if (g_strv_length(parts) == 4 &&
        !sodium_base642bin((uint8_t *)who->vouched_name, MAX_NAME_BYTES, parts[0], strlen(parts[0]),
                           NULL, NULL, NULL, sodium_base64_VARIANT_ORIGINAL)) {
        fix_name(who);
        ticket->issued_us = g_ascii_strtoull(parts[1], NULL, 10);
        ticket->character = g_ascii_strtoull(parts[2], NULL, 10);
        account = parts[3];
    }
    if (!account)
        return refuse(refusal,
                      http_error(401, "this credential is not from this world; join without it"));
    g_strlcpy(ticket->account, account, sizeof ticket->account);
    return true;
}

/* Backends and guests -------------------------------------------------------------------------- */

static bool take_account(const http_call *call, identity *who, http_response *refusal)
{
    const char *account = given(call, "account");
    const json_t *name = json_object_get(call->body, "name");
    throng_error error;
    if (!call->is_admin)
        return refuse(refusal, http_error(401, "naming an account takes the admin key; a player "
                                               "sends their credential"));
    if (!text_is_plain(account, MAX_ACCOUNT_BYTES))
        return refuse(refusal,
                      http_error(400, "account must be 1 to %d bytes, with no control characters",
                                 MAX_ACCOUNT_BYTES));
    if ((is_present(name) && !identity_read_name(name, who->vouched_name, &error)) ||
        !identity_read_grants(json_object_get(call->body, "roles"), "roles", &who->roles, &error) ||
        !identity_read_grants(json_object_get(call->body, "entitlements"), "entitlements",
                              &who->entitlements, &error))
        return refuse(refusal, http_failure(&error));
    g_strlcpy(who->ticket.account, account, sizeof who->ticket.account);
    fix_name(who);
    who->is_vouching = true;
    return true;
}

static bool make_guest(const throng_host *host, identity *who, http_response *refusal)
{
    if (!host->game->guests)
        return refuse(refusal,
                      http_error(401, "this world takes no guests; see 'guests' in world.yaml"));
    uint8_t random[16];
    char digits[2 * sizeof random + 1];
    randombytes_buf(random, sizeof random);
    sodium_bin2hex(digits, sizeof digits, random, sizeof random);
    g_snprintf(who->ticket.account, sizeof who->ticket.account, GUEST_PREFIX "%s", digits);
    who->ticket.is_new = true;
    return true;
}

/* Providers ------------------------------------------------------------------------------------ */

/* A claim's own name may have dots, as a URL does. Otherwise they lead into objects. */
static const json_t *find_claim(const json_t *claims, const char *path)
{
    const json_t *found = json_object_get(claims, path);
    for (const char *dot = strchr(path, '.'); !found && dot; dot = strchr(dot + 1, '.'))
        found = find_claim(json_object_getn(claims, path, dot - path), dot + 1);
    return found;
}

/* A token without the claim says that there are none. Some providers give a lone name as text. */
static bool read_claimed_grants(const json_t *claims, const char *path, grant_list *list,
                                throng_error *error)
{
    if (!path)
        return true;
    const json_t *claim = find_claim(claims, path);
    json_auto_t *names = json_is_array(claim) ? json_deep_copy(claim) : json_array();
    if (is_present(claim) && !json_is_array(claim))
        json_array_append_new(names, json_deep_copy(claim));
    return identity_read_grants(names, path, list, error);
}

static void take_subject(const sign_in_provider *provider, const json_t *claims, identity *who)
{
    const char *subject = json_string_value(json_object_get(claims, "sub"));
    bool fits = text_is_plain(subject, MAX_ACCOUNT_BYTES - strlen(provider->name) - 1);
    /* A subject cannot pass for the digest of another, as the two differ in their mark. */
    g_snprintf(who->ticket.account, sizeof who->ticket.account, "%s%c%s", provider->name,
               fits ? ':' : '#', fits ? subject : accounts_digest(subject).text);
    /* A token from before a revocation must not give a credential from after it. */
    double end_of_second_us = (json_number_value(json_object_get(claims, "iat")) + 1) * 1e6;
    who->ticket.issued_us = MIN(clock_unix_us(), (uint64_t)end_of_second_us);
    who->is_subject = true;
}

bool identity_read_token(const http_call *call, identity *who, http_response *refusal)
{
    const throng_host *host = call->context;
    const account_rules *rules = &host->game->accounts;
    const char *token = given(call, "id_token");
    if (!token)
        return refuse(refusal, http_error(400, "give the provider's JWT as 'id_token'"));
    if (!host->director)
        return refuse(refusal,
                      http_error(400, "this is a mirror; an id_token goes to the director"));
    g_autofree char *issuer = oidc_named_issuer(token);
    if (!issuer)
        return refuse(refusal, http_error(401, "id_token is no JWT with an issuer"));
    uint32_t index = 0;
    while (index < rules->provider_count && strcmp(rules->providers[index].issuer, issuer) != 0)
        index++;
    if (index == rules->provider_count)
        return refuse(refusal, http_error(401, "the token's issuer is not under 'sign_in' in "
                                               "world.yaml, letter for letter"));
    const sign_in_provider *provider = &rules->providers[index];
    throng_error error;
    json_auto_t *claims =
        oidc_verify(providers_find(host->director->providers, provider), provider->audiences, token,
                    (double)clock_unix_us() / 1e6, &error);
    if (!claims || !read_claimed_grants(claims, provider->roles, &who->roles, &error) ||
        !read_claimed_grants(claims, provider->entitlements, &who->entitlements, &error))
        return refuse(refusal,
                      http_error(error.code == THRONG_INVALID ? 401 : 503, "%s", error.message));
    take_subject(provider, claims, who);
    return true;
}

/* The request ---------------------------------------------------------------------------------- */

static bool check_request(const http_call *call, http_response *refusal)
{
    throng_host *host = call->context;
    if (!host_layout(host))
        return refuse(refusal, http_error(503, STILL_STARTING));
    double rate = host->game->joins_per_second;
    if (!call->is_admin && !rate_admit_address(&host->joins, &call->request->peer, rate))
        return refuse(refusal,
                      http_error(429,
                                 "over %g joins a second from this address; try again in a moment",
                                 rate));
    if (!call->request->body_size)
        return refuse(refusal, http_error(400, "send JSON such as {\"name\": \"Ada\"}"));
    for (const char *const *key = ROUTE_KEYS("name", "credential", "account", "id_token"); *key;
         key++) {
        const json_t *value = json_object_get(call->body, *key);
        if (is_present(value) && !json_is_string(value))
            return refuse(refusal, http_error(400, "%s must be a string", *key));
    }
    for (const char *const *key = ROUTE_KEYS("roles", "entitlements"); *key; key++) {
        if (is_present(json_object_get(call->body, *key)) && !given(call, "account"))
            return refuse(refusal, http_error(401,
                                              "only a backend gives %s, with 'account' and "
                                              "the admin key",
                                              *key));
    }
    return true;
}

static bool identify(const http_call *call, bool heeds_token, identity *who, http_response *refusal)
{
    if (given(call, "account"))
        return take_account(call, who, refusal);
    if (heeds_token && given(call, "id_token"))
        return identity_read_token(call, who, refusal);
    if (given(call, "credential"))
        return read_credential(given(call, "credential"), who, refusal);
    return make_guest(call->context, who, refusal);
}

static bool read_caller(const http_call *call, bool heeds_token, identity *who,
                        http_response *refusal)
{
    const throng_host *host = call->context;
    *who = (identity){.signing_key = host->options.keys.signing};
    if (!check_request(call, refusal) || !identify(call, heeds_token, who, refusal))
        return false;
    if (who->is_vouching || who->ticket.is_new)
        who->ticket.issued_us = clock_unix_us();
    int64_t character = 0;
    throng_error error;
    if (!backend_read_number(call->body, "character", UINT32_MAX, &character, &error))
        return refuse(refusal, http_failure(&error));
    who->has_chosen = character;
    who->ticket.character = character ? character : who->ticket.character;
    return true;
}

bool identity_read(const http_call *call, identity *who, http_response *refusal)
{
    return read_caller(call, true, who, refusal);
}

bool identity_read_without_token(const http_call *call, identity *who, http_response *refusal)
{
    return read_caller(call, false, who, refusal);
}

/* The store ------------------------------------------------------------------------------------ */

bool identity_needs_store(const identity *who)
{
    return who->is_subject || who->roles.is_given || who->entitlements.is_given;
}

static http_response refusal_of(const admission *result)
{
    static const unsigned statuses[] = {[REFUSED_BANNED] = 403,
                                        [REFUSED_REVOKED] = 401,
                                        [REFUSED_ERASED] = 401,
                                        [REFUSED_REMOVING] = 503,
                                        [REFUSED_NO_CHARACTER] = 404};
    return result->verdict == ADMITTED
               ? (http_response){0}
               : http_error(statuses[result->verdict], "%s", result->refusal);
}

http_response identity_admit(const account_book *book, join_ticket *ticket)
{
    const admission result = accounts_admit(book, ticket);
    return refusal_of(&result);
}

http_response identity_settle(const account_book *book, identity *who)
{
    if (who->is_subject)
        accounts_follow_link(book, who->ticket.account);
    join_ticket ticket = who->ticket;
    ticket.character = 0;
    /* A backend's word is good now, even if this clock is behind the one that revoked. */
    ticket.issued_us = who->is_vouching ? INT64_MAX : ticket.issued_us;
    const admission result = accounts_admit(book, &ticket);
    if (result.verdict != ADMITTED && result.verdict != REFUSED_NO_CHARACTER)
        return refusal_of(&result);
    if (who->is_vouching)
        who->ticket.issued_us = MAX(who->ticket.issued_us, result.revoked_us + 1);
    if (who->is_vouching && g_str_has_prefix(ticket.account, GUEST_PREFIX))
        accounts_enrol(book, ticket.account, true);
    if (who->roles.is_given || who->entitlements.is_given)
        who->has_new_grants =
            accounts_set_grants(book, ticket.account, who->roles.is_given ? who->roles.lines : NULL,
                                who->entitlements.is_given ? who->entitlements.lines : NULL);
    return (http_response){0};
}

http_response identity_commit(throng_keeper *keeper, const identity *who, http_response refusal)
{
    throng_error error;
    if (!keeper_commit(keeper, &error)) {
        g_bytes_unref(refusal.body);
        return http_failure(&error);
    }
    if (who->has_new_grants)
        keeper_check_again(keeper, who->ticket.account);
    return refusal;
}
