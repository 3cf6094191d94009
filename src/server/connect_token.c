#include "server/connect_token.h"

#include "base/clock.h"
#include "model/wire/packet.h"
#include "server/director_host.h"
#include "server/mirror_host.h"

#include <assert.h>
#include <sodium.h>

enum { TOKEN_SECONDS = 30, TIMEOUT_SECONDS = 5 };

static const address loopback = {.bytes = {127, 0, 0, 1}, .version = 4};

/* Tokens go by world time, which a world that goes back to a save lives through again. So each run
   has a key of its own. */
void connect_token_key(const throng_host *host, const layout *plan, uint8_t *key)
{
    crypto_kdf_derive_from_key(key, NETCODE_KEY_BYTES, plan->nonce, "throng t",
                               host->options.keys.signing);
}

address connect_address(address bound, const char *asked_host, address otherwise)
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

char *connect_url(const throng_host *host, const layout_mirror *to, const char *asked_host,
                  const char *plain_scheme, const char *path)
{
    g_autofree char *asked = g_strconcat("ws://", asked_host, NULL);
    g_autoptr(GUri) uri = *asked_host ? g_uri_parse(asked, G_URI_FLAGS_NONE, NULL) : NULL;
    g_autofree char *scheme = g_strconcat(plain_scheme, to->secure ? "s" : "", NULL);
    if (*to->public_host)
        return g_uri_join(0, scheme, NULL, to->public_host, to->http.port, path, NULL, NULL);
    /* The way that the player came is known to work, through any tunnel or proxy. */
    if (uri && host->mirror && to->id == mirror_get_status(host->mirror->role)->id)
        return g_uri_join(0, scheme, NULL, g_uri_get_host(uri), g_uri_get_port(uri), path, NULL,
                          NULL);
    if (uri && address_is_wildcard(&to->http))
        return g_uri_join(0, scheme, NULL, g_uri_get_host(uri), to->http.port, path, NULL, NULL);
    address place = connect_address(to->http, asked_host, loopback);
    return g_strconcat(scheme, "://", address_format(&place).text, path, NULL);
}

static uint64_t world_time_us(const throng_host *host)
{
    uint64_t now_us = clock_monotonic_us();
    return host->director ? director_world_us(host->director->role, now_us)
                          : mirror_world_us(host->mirror->role, now_us);
}

token_draft connect_token_draft(const throng_host *host, uint64_t earlier_session,
                                const layout_mirror *to, const char *asked_host)
{
    uint64_t now_us = world_time_us(host);
    token_draft draft = {.session =
                             session_after(earlier_session, now_us, (uint8_t)randombytes_random()),
                         .now_s = now_us / 1000000,
                         .udp = connect_address(to->udp, asked_host, loopback)};
    connect_token_key(host, host_layout(host), draft.key);
    return draft;
}

void connect_token_seal(const token_draft *draft, join_ticket ticket, buffer *out)
{
    ticket.session = draft->session;
    netcode_secret secret = {ticket.session,
                             {TIMEOUT_SECONDS, 1, {draft->udp}},
                             .expires = draft->now_s + TOKEN_SECONDS};
    buffer user_data = {0};
    ticket_write(&ticket, &user_data);
    assert(user_data.count <= sizeof secret.user_data);
    memcpy(secret.user_data, user_data.items, user_data.count);
    free(user_data.items);
    netcode_token_write(&secret, PROTOCOL_ID, draft->now_s, draft->key, out);
}

char *connect_token_write(throng_host *host, join_ticket ticket, const layout_mirror *to,
                          const char *asked_host, buffer *out)
{
    const token_draft draft = connect_token_draft(host, ticket.session, to, asked_host);
    connect_token_seal(&draft, ticket, out);
    return connect_url(host, to, asked_host, "ws", "/v1/play");
}
