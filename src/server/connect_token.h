/* What lets a player connect to a mirror: a token, and where to bring it. Joins and redirects both
   issue them. `asked_host` is the Host that the player came by, and stands in for a wildcard. */
#pragma once

#include "model/wire/ticket.h"
#include "server/host.h"

void connect_token_key(const throng_host *host, const layout *plan, uint8_t *key);

/* Appends a token for a new session, and returns the WebSocket URL. */
char *connect_token_write(throng_host *host, join_ticket ticket, const layout_mirror *to,
                          const char *asked_host, buffer *out);

/* `bound`, unless that is a wildcard: then `asked_host` or, if that is a name, `otherwise`. */
address connect_address(address bound, const char *asked_host, address otherwise);
/* Of a path of a mirror. `plain_scheme` is "http" or "ws", and gains an s for TLS. */
char *connect_url(const throng_host *host, const layout_mirror *to, const char *asked_host,
                  const char *plain_scheme, const char *path);
