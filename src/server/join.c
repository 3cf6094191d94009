/* POST /v1/join: from a name, and perhaps a credential, to a connect token. */
#include "server/state.h"

#include "base/clock.h"
#include "model/wire/packet.h"

#include <sodium.h>

enum { TOKEN_SECONDS = 30, TIMEOUT_SECONDS = 5, SESSIONS_A_MICROSECOND = 256 };
enum { KEY_FOR_TOKENS = 1, KEY_FOR_CREDENTIALS = 2 };

static const address loopback = {{127, 0, 0, 1}, .version = 4};

static void derive_key(const layout *plan, uint64_t purpose, uint8_t *key)
{
    crypto_kdf_derive_from_key(key, NETCODE_KEY_BYTES, purpose, "throng 1", plan->signing_key);
}

void join_token_key(const layout *plan, uint8_t *key)
{
    derive_key(plan, KEY_FOR_TOKENS, key);
}

/* "1.", the account's signature, ".", and the account. */
static char *credential_for(const layout *plan, const char *account)
{
    uint8_t key[NETCODE_KEY_BYTES];
    uint8_t signature[crypto_auth_BYTES];
    char hex[2 * sizeof signature + 1];
    derive_key(plan, KEY_FOR_CREDENTIALS, key);
    crypto_auth(signature, (const uint8_t *)account, strlen(account), key);
    return g_strconcat("1.", sodium_bin2hex(hex, sizeof hex, signature, sizeof signature), ".",
                       account, NULL);
}

/* The account, or NULL. */
static const char *check_credential(const layout *plan, const char *credential)
{
    const size_t account_at = 2 + 2 * crypto_auth_BYTES + 1;
    size_t length = strlen(credential);
    if (length <= account_at)
        return NULL;
    g_autofree char *expected = credential_for(plan, credential + account_at);
    return sodium_memcmp(expected, credential, length) == 0 ? credential + account_at : NULL;
}

/* A wildcard cannot be dialled, so the player is sent to the address that they came by; or, if that
 * was a name, to `otherwise`. */
static address reachable(address bound, const char *asked_host, address otherwise)
{
    address asked;
    g_autofree char *with_port = g_strconcat(asked_host, ":0", NULL);
    if (!address_is_wildcard(&bound))
        return bound;
    if (!address_parse(asked_host, &asked, NULL) && !address_parse(with_port, &asked, NULL))
        asked = otherwise;
    asked.port = bound.port;
    return asked;
}

char *join_mirror_url(const throng_host *host, const layout_mirror *to, const char *asked_host,
                      const char *plain_scheme, const char *path)
{
    g_autofree char *asked = g_strconcat("ws://", asked_host, NULL);
    g_autoptr(GUri) uri = *asked_host ? g_uri_parse(asked, G_URI_FLAGS_NONE, NULL) : NULL;
    g_autofree char *scheme = g_strconcat(plain_scheme, to->secure ? "s" : "", NULL);
    if (*to->public_host)
        return g_uri_join(0, scheme, NULL, to->public_host, to->http.port, path, NULL, NULL);
    /* The way that the player came is known to work, through any tunnel or proxy. */
    if (uri && host->mirror && to->id == mirror_get_status(host->mirror)->id)
        return g_uri_join(0, scheme, NULL, g_uri_get_host(uri), g_uri_get_port(uri), path, NULL,
                          NULL);
    if (uri && address_is_wildcard(&to->http))
        return g_uri_join(0, scheme, NULL, g_uri_get_host(uri), to->http.port, path, NULL, NULL);
    address place = reachable(to->http, asked_host, loopback);
    return g_strconcat(scheme, "://", address_format(&place).text, path, NULL);
}

char *join_write_token(throng_host *host, join_ticket ticket, const layout_mirror *to,
                       const char *asked_host, buffer *out)
{
    uint64_t now_us = clock_unix_us();
    uint64_t session =
        now_us * SESSIONS_A_MICROSECOND + randombytes_uniform(SESSIONS_A_MICROSECOND);
    session = MAX(session, MAX(ticket.session, host->last_session) + 1);
    ticket.session = host->last_session = session;
    netcode_secret secret = {session,
                             {TIMEOUT_SECONDS, 1, {reachable(to->udp, asked_host, loopback)}},
                             .expires = now_us / 1000000 + TOKEN_SECONDS};
    buffer user_data = {0};
    ticket_write(&ticket, &user_data);
    memcpy(secret.user_data, user_data.items, user_data.count);
    free(user_data.items);

    uint8_t key[NETCODE_KEY_BYTES];
    join_token_key(routes_layout(host), key);
    netcode_token_write(&secret, PROTOCOL_ID, now_us / 1000000, key, out);
    return join_mirror_url(host, to, asked_host, "ws", "/v1/play");
}

bool join_is_plain_text(const char *text, size_t most_bytes)
{
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        if (g_unichar_iscntrl(g_utf8_get_char(at)))
            return false;
    }
    return *text && strlen(text) <= most_bytes;
}

static http_response grant(throng_host *host, const http_request *request, const json_t *body,
                           const char *name, const char *account, bool is_new)
{
    seat found = {0};
    http_response refusal;
    if (!seating_find(host, request, body, &found, &refusal))
        return refusal;
    join_ticket ticket = {.is_new = is_new, .contract = found.terms};
    g_strlcpy(ticket.name, name, sizeof ticket.name);
    g_strlcpy(ticket.account, account, sizeof ticket.account);
    layout_mirror to = *found.mirror;
    to.udp = reachable(to.udp, request->host, request->local);
    buffer token = {0};
    g_autofree char *url = join_write_token(host, ticket, &to, request->host, &token);
    g_autofree char *base64 = g_base64_encode(token.items, token.count);
    g_autofree char *credential = credential_for(routes_layout(host), account);
    free(token.items);
    return http_json(200, json_pack("{ss ss ss ss ss ss so*}", "connect_token", base64,
                                    "websocket_url", url, "udp", address_format(&to.udp).text,
                                    "credential", credential, "account", account, "world",
                                    host->game->name, "contract", found.contract));
}

/* Only a courtesy: a token does a banned player no good, wherever they got it. */
static http_response check_ban(throng_keeper *keeper, const loaded_game *game, keeper_job *job)
{
    (void)game;
    account_ban ban;
    keeper_read_account(keeper, json_string_value(job->asked), &ban, NULL, NULL);
    g_autofree char *refusal = ban.until_us ? keeper_describe_ban(&ban) : NULL;
    http_response response = refusal ? http_error(403, "%s", refusal) : HTTP_DEFERRED;
    response.cross_origin = true;
    return response;
}

static http_response respond_to(throng_host *host, const http_request *request, const json_t *body,
                                const char *name, const char *credential, const char *account)
{
    uint64_t random[2];
    randombytes_buf(random, sizeof random);
    g_autofree char *guest = g_strdup_printf(
        "guest-%016" G_GINT64_MODIFIER "x%016" G_GINT64_MODIFIER "x", random[0], random[1]);
    if (!name || !join_is_plain_text(name, MAX_NAME_BYTES))
        return http_error(400, "name must be 1 to %d bytes, with no control characters",
                          MAX_NAME_BYTES);
    if (account && !routes_is_admin(host, request))
        return http_error(401,
                          "naming an account takes the admin key; a player sends their credential");
    if (account && !join_is_plain_text(account, MAX_ACCOUNT_BYTES))
        return http_error(400, "account must be 1 to %d bytes, with no control characters",
                          MAX_ACCOUNT_BYTES);
    if (!account && credential && !(account = check_credential(routes_layout(host), credential)))
        return http_error(401, "this credential is not from this world; join without it");
    if (!account && !host->game->guests)
        return http_error(401, "this world takes no guests; see 'guests' in world.yaml");
    http_response granted = grant(host, request, body, name, account ? account : guest, !account);
    granted.cross_origin = true;
    return account ? keeper_thread_ask(host->keeper_thread, request,
                                       (keeper_job){check_ban, json_string(account), granted})
                   : granted;
}

static bool is_optional_text(const json_t *value, const char *key, json_error_t *problem)
{
    if (!value || json_is_null(value) || json_is_string(value))
        return true;
    g_snprintf(problem->text, sizeof problem->text, "%s must be a string", key);
    return false;
}

http_response join_respond(throng_host *host, const http_request *request)
{
    json_error_t problem;
    json_t *name = NULL;
    json_t *credential = NULL;
    json_t *account = NULL;
    json_t *body = json_loadb(request->body, request->body_size, 0, &problem);
    http_response response =
        body &&
                !json_unpack_ex(body, &problem, 0, "{so s?o s?o}", "name", &name, "credential",
                                &credential, "account", &account) &&
                is_optional_text(name, "name", &problem) &&
                is_optional_text(credential, "credential", &problem) &&
                is_optional_text(account, "account", &problem)
            ? respond_to(host, request, body, json_string_value(name),
                         json_string_value(credential), json_string_value(account))
            : http_error(400, "%s; send JSON such as {\"name\": \"Ada\"}", problem.text);
    json_decref(body);
    return response;
}
