#include "server/connections.h"

#include "base/clock.h"
#include "model/wire/packet.h"
#include "server/connect_token.h"

enum { TOKEN_PATIENCE_SECONDS = 10, WEBSOCKET_SILENCE_SECONDS = 30 };

typedef struct connection {
    mirror_host *mirror;
    mirror_player *player; /* NULL before a WebSocket's token. */
    netcode_peer *peer;
    websocket *socket;
    char *asked_host;
} connection;

static uint64_t *counters_of(const mirror_host *mirror)
{
    return mirror_get_status(mirror->role)->counters;
}

static void count_sent(const mirror_host *mirror, size_t size)
{
    counters_of(mirror)[COUNT_PACKETS_SENT]++;
    counters_of(mirror)[COUNT_BYTES_SENT] += size;
}

static void count_received(const mirror_host *mirror, size_t size, netcode_verdict verdict)
{
    static const mirror_counter drops[] = {
        [NETCODE_MALFORMED] = DROP_MALFORMED,
        [NETCODE_OVERSIZED] = DROP_OVERSIZED,
        [NETCODE_REPLAYED] = DROP_REPLAYED,
        [NETCODE_UNAUTHENTICATED] = DROP_UNAUTHENTICATED,
    };
    counters_of(mirror)[COUNT_PACKETS_RECEIVED]++;
    counters_of(mirror)[COUNT_BYTES_RECEIVED] += size;
    if (verdict != NETCODE_ACCEPTED)
        counters_of(mirror)[drops[verdict]]++;
}

static connection *add_connection(mirror_host *mirror, connection added)
{
    connection *kept = g_memdup2(&added, sizeof added);
    kept->mirror = mirror;
    g_hash_table_add(mirror->connections, kept);
    return kept;
}

static void admit(connection *arrived, const uint8_t *user_data)
{
    join_ticket ticket;
    if (ticket_read((cursor[]){cursor_over(user_data, NETCODE_USER_BYTES)}, &ticket))
        arrived->player = mirror_connect(arrived->mirror->role, &ticket, arrived);
}

static void on_gone(void *gone)
{
    connection *ended = gone;
    if (ended->player)
        mirror_disconnect(ended->player);
    if (ended->mirror->unflushed == ended->socket)
        ended->mirror->unflushed = NULL;
    bad_link_forget(ended->mirror->bad_link, ended);
    g_hash_table_remove(ended->mirror->connections, ended);
    g_free(ended->asked_host);
    g_free(ended);
}

/* What the mirror asks of a connection ----------------------------------------------------------
 */

void connections_flush(mirror_host *mirror)
{
    if (mirror->unflushed)
        websocket_flush(g_steal_pointer(&mirror->unflushed));
}

static void transmit(void *receiver, const uint8_t *payload, size_t size)
{
    connection *to = receiver;
    if (to->peer) {
        netcode_server_send(to->mirror->netcode, to->peer, cursor_over(payload, size));
    } else {
        if (to->mirror->unflushed != to->socket)
            connections_flush(to->mirror);
        to->mirror->unflushed = to->socket;
        websocket_queue(to->socket, payload, size);
        count_sent(to->mirror, size);
    }
}

static void send_payload(void *receiver, const uint8_t *payload, size_t size)
{
    bad_link_carry(((connection *)receiver)->mirror->bad_link, transmit, receiver, payload, size);
}

static bool is_ready(void *receiver)
{
    const connection *to = receiver;
    return to->peer || websocket_backlog(to->socket) == 0;
}

static void close_connection(void *closed)
{
    connection *ended = closed;
    ended->player = NULL;
    if (ended->peer)
        netcode_server_disconnect(ended->mirror->netcode, ended->peer);
    else
        websocket_close(ended->socket);
    on_gone(ended);
}

static void write_redirect(void *redirected, const join_ticket *ticket, const layout_mirror *to,
                           buffer *out)
{
    const connection *from = redirected;
    join_ticket onward = *ticket;
    onward.redirected = true;
    g_autofree char *url =
        connect_token_write(from->mirror->host, onward, to, from->asked_host, out);
    put_text(out, url);
}

const mirror_transport connections_transport = {.send = send_payload,
                                                .is_ready = is_ready,
                                                .close = close_connection,
                                                .write_redirect = write_redirect};

/* UDP -------------------------------------------------------------------------------------------
 */

static void send_datagram(void *user, const address *to, const uint8_t *bytes, size_t size)
{
    mirror_host *mirror = user;
    udp_queue(mirror->host->udp, to, bytes, size);
    count_sent(mirror, size);
}

static void *on_connected(void *user, netcode_peer *peer, uint64_t client_id,
                          const uint8_t *user_data)
{
    (void)client_id;
    address dialled = netcode_peer_dialled(peer);
    connection *arrived = add_connection(
        user, (connection){.peer = peer, .asked_host = g_strdup(address_format(&dialled).text)});
    admit(arrived, user_data);
    return arrived;
}

static void take_payload(void *sender, const uint8_t *payload, size_t size)
{
    const connection *from = sender;
    if (from->player)
        mirror_receive(from->player, payload, size);
}

static void on_payload(void *sender, const uint8_t *payload, size_t size)
{
    bad_link_carry(((connection *)sender)->mirror->bad_link, take_payload, sender, payload, size);
}

void connections_receive_datagram(void *user, const address *from, uint8_t *bytes, size_t size)
{
    const mirror_host *mirror = ((throng_host *)user)->mirror;
    if (mirror)
        count_received(mirror, size, netcode_server_receive(mirror->netcode, from, bytes, size));
}

/* WebSocket -------------------------------------------------------------------------------------
 */

static void *on_opened(void *user, websocket *socket, const http_request *request)
{
    const throng_host *host = user;
    mirror_host *mirror = host->mirror;
    if (!mirror || strcmp(request->path, "/v1/play") != 0 ||
        g_hash_table_size(mirror->connections) >= host->game->max_players)
        return NULL;
    websocket_expire_in(socket, TOKEN_PATIENCE_SECONDS);
    return add_connection(mirror,
                          (connection){.socket = socket, .asked_host = g_strdup(request->host)});
}

static void take_token(connection *from, const uint8_t *bytes, size_t size)
{
    netcode_secret secret;
    netcode_verdict verdict =
        netcode_server_redeem(from->mirror->netcode, cursor_over(bytes, size), &secret);
    count_received(from->mirror, size, verdict);
    if (verdict == NETCODE_ACCEPTED)
        admit(from, secret.user_data);
    if (!from->player)
        close_connection(from);
}

static void on_message(void *sender, const uint8_t *bytes, size_t size)
{
    connection *from = sender;
    websocket_expire_in(from->socket, WEBSOCKET_SILENCE_SECONDS);
    if (!from->player) {
        take_token(from, bytes, size);
        return;
    }
    count_received(from->mirror, size, NETCODE_ACCEPTED);
    on_payload(from, bytes, size);
}

static void on_oversized(void *sender)
{
    count_received(((const connection *)sender)->mirror, WEBSOCKET_MAX_MESSAGE, NETCODE_OVERSIZED);
}

http_handlers connections_websocket_handlers(throng_host *host)
{
    return (http_handlers){.user = host,
                           .opened = on_opened,
                           .received = on_message,
                           .oversized = on_oversized,
                           .closed = on_gone};
}

/* Starting and stopping -------------------------------------------------------------------------
 */

void connections_upkeep(mirror_host *mirror)
{
    uint64_t now_us = clock_monotonic_us();
    const netcode_time now = {.monotonic_ms = now_us / 1000,
                              .token_seconds = mirror_world_us(mirror->role, now_us) / 1000000};
    netcode_server_update(mirror->netcode, now);
}

void connections_start(mirror_host *mirror, const layout *plan)
{
    const throng_host *host = mirror->host;
    mirror->connections = g_hash_table_new(NULL, NULL);
    mirror->bad_link = bad_link_open(host->loop, &host->options.simulated, host->options.seed);
    netcode_server_options options = {.protocol_id = PROTOCOL_ID,
                                      .local = mirror_get_status(mirror->role)->udp,
                                      .max_clients = host->game->max_players,
                                      .user = mirror,
                                      .send = send_datagram,
                                      .connected = on_connected,
                                      .received = on_payload,
                                      .disconnected = on_gone};
    connect_token_key(host, plan, options.private_key);
    mirror->netcode = netcode_server_create(&options);
    connections_upkeep(mirror);
}

void connections_stop(mirror_host *mirror)
{
    g_autoptr(GList) all = g_hash_table_get_keys(mirror->connections);
    for (const GList *each = all; each; each = each->next) {
        connection *ended = each->data;
        if (ended->player)
            mirror_disconnect(ended->player);
        close_connection(ended);
    }
    bad_link_close(mirror->bad_link);
    netcode_server_destroy(mirror->netcode);
    g_hash_table_unref(mirror->connections);
}
