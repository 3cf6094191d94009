/* What lets a player connect to a mirror: a token, and where to bring it. Joins and redirects both
   issue them. `asked_host` is the Host that the player came by, and stands in for a wildcard. */
#pragma once

#include "model/wire/ticket.h"
#include "platform/net/netcode.h"
#include "server/host.h"

void connect_token_key(const throng_host *host, const layout *plan, uint8_t *key);

/* Appends a token for a new session, and returns the WebSocket URL. */
char *connect_token_write(throng_host *host, join_ticket ticket, const layout_mirror *to,
                          const char *asked_host, buffer *out);

/* The same in two steps, of which any thread may take the second. */
typedef struct token_draft {
    uint64_t session, now_s;
    address udp;
    uint8_t key[NETCODE_KEY_BYTES];
} token_draft;

token_draft connect_token_draft(const throng_host *host, uint64_t earlier_session,
                                const layout_mirror *to, const char *asked_host);
void connect_token_seal(const token_draft *draft, join_ticket ticket, buffer *out);

/* `bound`, unless that is a wildcard: then `asked_host` or, if that is a name, `otherwise`. */
address connect_address(address bound, const char *asked_host, address otherwise);
/* Of a path of a mirror. `plain_scheme` is "http" or "ws", and gains an s for TLS. */
char *connect_url(const throng_host *host, const layout_mirror *to, const char *asked_host,
                  const char *plain_scheme, const char *path);
