#include "platform/net/oidc.h"

#include "base/error.h"
#include "platform/net/web_client.h"

#include <cjose/cjose.h>

enum { MOST_TOKEN_BYTES = 16 << 10, LEAST_RSA_BITS = 2048, CLOCK_LEEWAY_S = 60 };
/* Anybody can send a token with an unknown key, so that brings a fetch forward only so far. */
enum { REFRESH_US = 600000000, LEAST_GAP_US = 5000000 };

struct oidc_provider {
    const char *issuer;
    json_t *keys; /* As the provider last listed them; or NULL. */

    CURLM *transfers;
    web_request *request; /* The one under way, if any. */
    bool is_discovering;  /* That asks where the keys are. */
    uint64_t now_us, fetched_us, next_fetch_us;
    throng_error problem; /* Of the last fetch. */
};

static const char *text_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

/* Fetching keys -------------------------------------------------------------------------------- */

/* Whoever could change what comes from there could sign in as anybody. */
bool oidc_check_url(const char *url, throng_error *error)
{
    static const char *const own_hosts[] = {"127.0.0.1", "::1", "localhost", NULL};
    g_autoptr(GUri) parts = g_uri_parse(url, G_URI_FLAGS_NONE, NULL);
    const char *scheme = parts && g_uri_get_host(parts) ? g_uri_get_scheme(parts) : "";
    return strcmp(scheme, "https") == 0 ||
           (strcmp(scheme, "http") == 0 && g_strv_contains(own_hosts, g_uri_get_host(parts))) ||
           error_set(error, THRONG_INVALID, "'%.150s' must be a URL that begins with https://",
                     url);
}

static void begin_request(oidc_provider *self, const char *url, bool is_discovering)
{
    self->request = web_request_foreign(url, NULL, NULL);
    self->is_discovering = is_discovering;
    curl_multi_add_handle(self->transfers, self->request->curl);
}

static void end_request(oidc_provider *self)
{
    curl_multi_remove_handle(self->transfers, self->request->curl);
    g_clear_pointer(&self->request, web_request_free);
}

static json_t *read_answer(const web_request *request, CURLcode result, throng_error *error)
{
    long status = 0;
    curl_easy_getinfo(request->curl, CURLINFO_RESPONSE_CODE, &status);
    if (result != CURLE_OK) {
        error_set(error, THRONG_FAILED, "%s", curl_easy_strerror(result));
        return NULL;
    }
    json_t *answer =
        status == 200 ? json_loadb(request->answer->str, request->answer->len, 0, NULL) : NULL;
    if (!answer)
        error_set(error, THRONG_FAILED, "it answered with status %ld, and no document", status);
    return answer;
}

static bool take_discovery(oidc_provider *self, const json_t *answer, throng_error *error)
{
    const char *issuer = text_at(answer, "issuer");
    const char *keys_url = text_at(answer, "jwks_uri");
    if (!issuer || !keys_url)
        return error_set(error, THRONG_FAILED, "its configuration lacks 'issuer' or 'jwks_uri'");
    if (strcmp(issuer, self->issuer) != 0)
        return error_set(error, THRONG_FAILED, "it calls itself '%.120s'; give exactly that",
                         issuer);
    if (!oidc_check_url(keys_url, error))
        return false;
    begin_request(self, keys_url, false);
    return true;
}

static bool take_keys(oidc_provider *self, const json_t *answer, throng_error *error)
{
    json_t *keys = json_object_get(answer, "keys");
    if (!json_is_array(keys))
        return error_set(error, THRONG_FAILED, "its 'jwks_uri' lists no keys");
    json_decref(self->keys);
    self->keys = json_incref(keys);
    return true;
}

/* After a failure the last keys stay, so that an outage of the provider's stops nobody. */
static void take_answer(oidc_provider *self, CURLcode result)
{
    throng_error error = {0};
    json_auto_t *answer = read_answer(self->request, result, &error);
    end_request(self);
    bool ok = answer && (self->is_discovering ? take_discovery(self, answer, &error)
                                              : take_keys(self, answer, &error));
    if (self->request)
        return;
    if (!ok && strcmp(error.message, self->problem.message) != 0)
        g_printerr("throng: cannot get the keys of %s: %s. Trying again\n", self->issuer,
                   error.message);
    self->problem = error;
    self->fetched_us = self->now_us;
    self->next_fetch_us = self->now_us + (ok ? REFRESH_US : LEAST_GAP_US);
}

void oidc_update(oidc_provider *self, uint64_t now_us)
{
    self->now_us = now_us;
    if (!self->request && now_us < self->next_fetch_us)
        return;
    if (!self->request) {
        g_autofree char *url =
            g_build_path("/", self->issuer, ".well-known/openid-configuration", NULL);
        begin_request(self, url, true);
    }
    int count;
    curl_multi_perform(self->transfers, &count);
    const CURLMsg *done = curl_multi_info_read(self->transfers, &count);
    if (done)
        take_answer(self, done->data.result);
}

oidc_provider *oidc_open(const char *issuer)
{
    oidc_provider *self = g_new(oidc_provider, 1);
    *self = (oidc_provider){.issuer = issuer, .transfers = curl_multi_init()};
    return self;
}

void oidc_close(oidc_provider *self)
{
    if (self->request)
        end_request(self);
    curl_multi_cleanup(self->transfers);
    json_decref(self->keys);
    g_free(self);
}

/* Checking tokens ------------------------------------------------------------------------------ */

G_DEFINE_AUTOPTR_CLEANUP_FUNC(cjose_jws_t, cjose_jws_release)

static cjose_jws_t *import_token(const char *token)
{
    size_t size = strlen(token);
    return size <= MOST_TOKEN_BYTES ? cjose_jws_import(token, size, NULL) : NULL;
}

static json_t *read_claims(const cjose_jws_t *token)
{
    uint8_t *text;
    size_t size;
    return cjose_jws_get_plaintext(token, &text, &size, NULL)
               ? json_loadb((const char *)text, size, JSON_REJECT_DUPLICATES, NULL)
               : NULL;
}

char *oidc_named_issuer(const char *token)
{
    g_autoptr(cjose_jws_t) parsed = import_token(token);
    json_auto_t *claims = parsed ? read_claims(parsed) : NULL;
    return g_strdup(text_at(claims, "iss"));
}

static bool is_absent_or(const json_t *object, const char *key, const char *wanted)
{
    return !json_object_get(object, key) || g_strcmp0(text_at(object, key), wanted) == 0;
}

static bool may_have_signed(const json_t *key, const json_t *header)
{
    const char *algorithm = text_at(header, "alg");
    return g_strcmp0(text_at(key, "kty"), *algorithm == 'E' ? "EC" : "RSA") == 0 &&
           is_absent_or(key, "use", "sig") && is_absent_or(key, "alg", algorithm) &&
           is_absent_or(header, "kid", text_at(key, "kid"));
}

static bool has_signed(json_t *listed, cjose_jws_t *token)
{
    cjose_jwk_t *key = cjose_jwk_import_json(listed, NULL);
    if (!key)
        return false;
    bool is_strong = cjose_jwk_get_kty(key, NULL) == CJOSE_JWK_KTY_EC ||
                     cjose_jwk_get_keysize(key, NULL) >= LEAST_RSA_BITS;
    bool is_genuine = is_strong && cjose_jws_verify(token, key, NULL);
    cjose_jwk_release(key);
    return is_genuine;
}

static bool look_for_new_key(oidc_provider *self, throng_error *error)
{
    self->next_fetch_us = MIN(self->next_fetch_us, self->fetched_us + LEAST_GAP_US);
    if (self->problem.code)
        return error_set(error, THRONG_FAILED, "cannot get the provider's keys: %s",
                         self->problem.message);
    return error_set(error, THRONG_FAILED,
                     "the token's key is not among those of the provider, which are being fetched "
                     "again; try again in a moment");
}

static bool check_signature(oidc_provider *self, cjose_jws_t *token, throng_error *error)
{
    const json_t *header = cjose_jws_get_protected(token);
    const char *algorithm = text_at(header, "alg");
    if (!algorithm || !g_regex_match_simple("^[RPE]S(256|384|512)\\z", algorithm, 0, 0) ||
        json_object_get(header, "crit"))
        return error_set(error, THRONG_INVALID,
                         "the token must be signed with RSA or ECDSA, and have no 'crit'");
    bool has_key = false;
    for (size_t index = 0; index < json_array_size(self->keys); index++) {
        json_t *key = json_array_get(self->keys, index);
        if (!may_have_signed(key, header))
            continue;
        if (has_signed(key, token))
            return true;
        has_key = true;
    }
    return has_key ? error_set(error, THRONG_INVALID, "the token's signature is not the provider's")
                   : look_for_new_key(self, error);
}

static bool is_ours(const char *const *audiences, const json_t *audience)
{
    return json_is_string(audience) && g_strv_contains(audiences, json_string_value(audience));
}

/* One that is shared with others must also have been asked for by us. */
static bool is_for_us(const char *const *audiences, const json_t *claims)
{
    const json_t *audience = json_object_get(claims, "aud");
    size_t ours = 0;
    for (size_t index = 0; index < json_array_size(audience); index++)
        ours += is_ours(audiences, json_array_get(audience, index));
    if (!ours)
        return is_ours(audiences, audience);
    return ours == json_array_size(audience) || is_ours(audiences, json_object_get(claims, "azp"));
}

static bool check_claims(const oidc_provider *self, const char *const *audiences, json_t *claims,
                         double unix_s, throng_error *error)
{
    const char *issuer;
    const char *subject;
    double issued_s;
    double expiry_s;
    double start_s = 0;
    if (json_unpack(claims, "{ss ss sF sF s?F}", "iss", &issuer, "sub", &subject, "iat", &issued_s,
                    "exp", &expiry_s, "nbf", &start_s) ||
        !*subject || issued_s < 0)
        return error_set(error, THRONG_INVALID, "the token needs 'iss', 'sub', 'iat' and 'exp'");
    if (strcmp(issuer, self->issuer) != 0 || !is_for_us(audiences, claims))
        return error_set(error, THRONG_INVALID,
                         "the token is for another audience than this world");
    if (unix_s >= expiry_s + CLOCK_LEEWAY_S)
        return error_set(error, THRONG_INVALID, "the token has expired; sign in again");
    return unix_s + CLOCK_LEEWAY_S >= MAX(start_s, issued_s) ||
           error_set(error, THRONG_INVALID, "the token is not valid yet; check the server's clock");
}

json_t *oidc_verify(oidc_provider *self, const char *const *audiences, const char *token,
                    double unix_s, throng_error *error)
{
    g_autoptr(cjose_jws_t) parsed = import_token(token);
    if (!parsed) {
        error_set(error, THRONG_INVALID, "the token is no signed JWT of up to %d bytes",
                  MOST_TOKEN_BYTES);
        return NULL;
    }
    json_auto_t *claims = read_claims(parsed);
    return check_signature(self, parsed, error) &&
                   check_claims(self, audiences, claims, unix_s, error)
               ? json_incref(claims)
               : NULL;
}
