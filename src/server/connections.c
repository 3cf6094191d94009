/* Carries payloads between the mirror and its players, over netcode or a WebSocket. */
#include "server/state.h"

#include "base/clock.h"
#include "model/wire/packet.h"

enum { TOKEN_PATIENCE_SECONDS = 10, WEBSOCKET_SILENCE_SECONDS = 30 };

typedef struct connection {
    throng_host *host;
    mirror_player *player; /* NULL before a WebSocket's token, and after its end. */
    netcode_peer *peer;
    websocket *socket;
    char *asked_host;
} connection;

static uint64_t *counters_of(const throng_host *host)
{
    return mirror_get_status(host->mirror)->counters;
}

static void count_sent(const throng_host *host, size_t size)
{
    counters_of(host)[COUNT_PACKETS_SENT]++;
    counters_of(host)[COUNT_BYTES_SENT] += size;
}

static void count_received(const throng_host *host, size_t size, netcode_verdict verdict)
{
    static const mirror_counter drops[] = {
        [NETCODE_MALFORMED] = DROP_MALFORMED,
        [NETCODE_OVERSIZED] = DROP_OVERSIZED,
        [NETCODE_REPLAYED] = DROP_REPLAYED,
        [NETCODE_UNAUTHENTICATED] = DROP_UNAUTHENTICATED,
    };
    counters_of(host)[COUNT_PACKETS_RECEIVED]++;
    counters_of(host)[COUNT_BYTES_RECEIVED] += size;
    if (verdict != NETCODE_ACCEPTED)
        counters_of(host)[drops[verdict]]++;
}

static connection *add_connection(throng_host *host, connection added)
{
    connection *kept = g_memdup2(&added, sizeof added);
    kept->host = host;
    g_hash_table_add(host->connections, kept);
    return kept;
}

static void admit(connection *arrived, const uint8_t *user_data)
{
    join_ticket ticket;
    if (ticket_read((cursor[]){cursor_over(user_data, NETCODE_USER_BYTES)}, &ticket))
        arrived->player = mirror_connect(arrived->host->mirror, &ticket, arrived);
}

static void on_gone(void *gone)
{
    connection *ended = gone;
    if (ended->player)
        mirror_disconnect(ended->player);
    bad_link_forget(ended->host->bad_link, ended);
    g_hash_table_remove(ended->host->connections, ended);
    g_free(ended->asked_host);
    g_free(ended);
}

/* What the mirror asks of a connection ----------------------------------------------------------
 */

static void transmit(void *receiver, const uint8_t *payload, size_t size)
{
    connection *to = receiver;
    if (to->peer) {
        netcode_server_send(to->host->netcode, to->peer, cursor_over(payload, size));
    } else {
        websocket_send(to->socket, payload, size);
        count_sent(to->host, size);
    }
}

static void send_payload(void *receiver, const uint8_t *payload, size_t size)
{
    bad_link_carry(((connection *)receiver)->host->bad_link, transmit, receiver, payload, size);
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
    if (ended->peer) {
        netcode_server_disconnect(ended->host->netcode, ended->peer);
        on_gone(ended);
    } else {
        websocket_close(ended->socket);
    }
}

static void write_redirect(void *redirected, const join_ticket *ticket, const layout_mirror *to,
                           buffer *out)
{
    const connection *from = redirected;
    join_ticket onward = *ticket;
    onward.redirected = true;
    g_autofree char *url = join_write_token(from->host, onward, to, from->asked_host, out);
    put_text(out, url);
}

/* UDP -------------------------------------------------------------------------------------------
 */

static void send_datagram(void *user, const address *to, const uint8_t *bytes, size_t size)
{
    throng_host *host = user;
    udp_queue(host->udp, to, bytes, size);
    count_sent(host, size);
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
    bad_link_carry(((connection *)sender)->host->bad_link, take_payload, sender, payload, size);
}

void connections_receive_datagram(void *user, const address *from, uint8_t *bytes, size_t size)
{
    throng_host *host = user;
    if (host->netcode)
        count_received(host, size, netcode_server_receive(host->netcode, from, bytes, size));
}

/* WebSocket -------------------------------------------------------------------------------------
 */

static void *on_opened(void *user, websocket *socket, const http_request *request)
{
    throng_host *host = user;
    if (!host->mirror || strcmp(request->path, "/v1/play") != 0 ||
        g_hash_table_size(host->connections) >= host->game->max_players)
        return NULL;
    websocket_expire_in(socket, TOKEN_PATIENCE_SECONDS);
    return add_connection(host,
                          (connection){.socket = socket, .asked_host = g_strdup(request->host)});
}

static void on_message(void *sender, const uint8_t *bytes, size_t size)
{
    connection *from = sender;
    netcode_verdict verdict = NETCODE_ACCEPTED;
    netcode_secret secret;
    if (from->player)
        on_payload(from, bytes, size);
    else if ((verdict = netcode_server_redeem(from->host->netcode, cursor_over(bytes, size),
                                              &secret)) == NETCODE_ACCEPTED)
        admit(from, secret.user_data);
    count_received(from->host, size, verdict);
    if (from->player)
        websocket_expire_in(from->socket, WEBSOCKET_SILENCE_SECONDS);
    else
        websocket_close(from->socket);
}

static void on_oversized(void *sender, size_t size)
{
    count_received(((const connection *)sender)->host, size, NETCODE_OVERSIZED);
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

void connections_upkeep(throng_host *host)
{
    netcode_server_update(host->netcode,
                          (netcode_time){clock_monotonic_us() / 1000, clock_unix_us() / 1000000});
}

void connections_start(throng_host *host, const layout *plan, process_status identity,
                       log_link *link)
{
    host->bad_link = bad_link_open(&host->loop, &host->options.simulated, host->options.seed);
    const public_face *face = &host->options.advertised;
    identity.udp = *face->host ? face->udp : host->udp_address;
    identity.udp.port = host->udp_address.port;
    identity.http = host->http_address;
    identity.http.port = face->http_port ? face->http_port : identity.http.port;
    identity.secure = face->secure;
    memcpy(identity.public_host, face->host, sizeof face->host);
    host->mirror = mirror_create(&(mirror_options){
        host->game, link, identity, {send_payload, is_ready, close_connection, write_redirect}});
    netcode_server_options options = {.protocol_id = PROTOCOL_ID,
                                      .local = identity.udp,
                                      .max_clients = host->game->max_players,
                                      .user = host,
                                      .send = send_datagram,
                                      .connected = on_connected,
                                      .received = on_payload,
                                      .disconnected = on_gone};
    join_token_key(plan, options.private_key);
    host->netcode = netcode_server_create(&options);
    connections_upkeep(host);
}

void connections_stop(throng_host *host)
{
    g_autoptr(GList) all = g_hash_table_get_keys(host->connections);
    for (const GList *each = all; each; each = each->next) {
        connection *ended = each->data;
        if (ended->player)
            mirror_disconnect(ended->player);
        close_connection(ended);
    }
    mirror_flush(host->mirror);
    g_clear_pointer(&host->bad_link, bad_link_close);
    g_clear_pointer(&host->netcode, netcode_server_destroy);
    g_clear_pointer(&host->mirror, mirror_destroy);
}
