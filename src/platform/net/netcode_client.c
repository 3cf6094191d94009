#include "platform/net/netcode_client.h"

static const address *server_address(const netcode_client *client)
{
    return &client->token.grant.servers[client->server];
}

static void send_sealed(netcode_client *client, netcode_type type, cursor data)
{
    uint8_t packet[NETCODE_MAX_PACKET];
    size_t size = netcode_packet_seal(type, client->sequence++, data, client->token.protocol_id,
                                      client->token.grant.client_key, packet);
    client->send(client->user, server_address(client), packet, size);
}

static void enter(netcode_client *client, netcode_state state, uint64_t now_ms)
{
    client->state = state;
    client->heard_ms = now_ms;
    client->next_send_ms = now_ms;
}

static void try_next_server(netcode_client *client, netcode_state failure, uint64_t now_ms)
{
    bool more = client->server + 1 < client->token.grant.server_count;
    client->server += more;
    client->replays = (netcode_replays){0}; /* Each server counts from 0. */
    enter(client, more ? NETCODE_REQUESTING : failure, now_ms);
}

void netcode_client_connect(netcode_client *client, cursor token, uint64_t now_ms)
{
    *client = (netcode_client){.send = client->send, .user = client->user, .started_ms = now_ms};
    bool valid = netcode_token_read(token, &client->token);
    enter(client, valid ? NETCODE_REQUESTING : NETCODE_TOKEN_INVALID, now_ms);
}

cursor netcode_client_receive(netcode_client *client, const address *from, uint8_t *packet,
                              size_t size, uint64_t now_ms)
{
    netcode_type type;
    cursor data;
    if (client->state <= NETCODE_DISCONNECTED || !address_equal(from, server_address(client)) ||
        netcode_packet_open(packet, size, client->token.protocol_id, client->token.grant.server_key,
                            &client->replays, &type, &data) != NETCODE_ACCEPTED)
        return (cursor){0};

    bool connected = client->state == NETCODE_CONNECTED;
    if (type == NETCODE_DENIED && !connected) {
        try_next_server(client, NETCODE_WAS_DENIED, now_ms);
    } else if (type == NETCODE_CHALLENGE && client->state == NETCODE_REQUESTING) {
        take_bytes(&data, client->challenge, sizeof client->challenge);
        enter(client, NETCODE_RESPONDING, now_ms);
    } else if (type == NETCODE_KEEP_ALIVE && client->state == NETCODE_RESPONDING) {
        enter(client, NETCODE_CONNECTED, now_ms);
    } else if (type == NETCODE_DISCONNECT && connected) {
        client->state = NETCODE_DISCONNECTED;
    } else if ((type == NETCODE_KEEP_ALIVE || type == NETCODE_PAYLOAD) && connected) {
        client->heard_ms = now_ms;
    }
    return type == NETCODE_PAYLOAD && connected ? data : (cursor){0};
}

void netcode_client_send(netcode_client *client, cursor payload, uint64_t now_ms)
{
    if (client->state != NETCODE_CONNECTED)
        return;
    send_sealed(client, NETCODE_PAYLOAD, payload);
    client->next_send_ms = now_ms + NETCODE_REPEAT_MS;
}

static void check_clocks(netcode_client *client, uint64_t now_ms)
{
    int32_t timeout = client->token.grant.timeout_seconds;
    bool silent = timeout > 0 && now_ms - client->heard_ms > (uint64_t)timeout * 1000;
    uint64_t lifetime = client->token.expires - client->token.created;
    if (client->state == NETCODE_CONNECTED)
        client->state = silent ? NETCODE_TIMED_OUT : NETCODE_CONNECTED;
    else if ((now_ms - client->started_ms) / 1000 >= lifetime)
        client->state = NETCODE_TOKEN_EXPIRED;
    else if (silent && client->state == NETCODE_REQUESTING)
        try_next_server(client, NETCODE_REQUEST_TIMED_OUT, now_ms);
    else if (silent)
        try_next_server(client, NETCODE_RESPONSE_TIMED_OUT, now_ms);
}

void netcode_client_update(netcode_client *client, uint64_t now_ms)
{
    if (client->state > NETCODE_DISCONNECTED)
        check_clocks(client, now_ms);
    if (client->state <= NETCODE_DISCONNECTED || now_ms < client->next_send_ms)
        return;
    client->next_send_ms = now_ms + NETCODE_REPEAT_MS;
    static const uint8_t no_slot[8];
    if (client->state == NETCODE_REQUESTING)
        client->send(client->user, server_address(client), client->token.request,
                     NETCODE_REQUEST_BYTES);
    else if (client->state == NETCODE_RESPONDING)
        send_sealed(client, NETCODE_RESPONSE,
                    cursor_over(client->challenge, sizeof client->challenge));
    else
        send_sealed(client, NETCODE_KEEP_ALIVE, cursor_over(no_slot, sizeof no_slot));
}

void netcode_client_disconnect(netcode_client *client)
{
    for (int copy = 0; client->state == NETCODE_CONNECTED && copy < NETCODE_DISCONNECT_COPIES;
         copy++)
        send_sealed(client, NETCODE_DISCONNECT, cursor_over("", 0));
    client->state = NETCODE_DISCONNECTED;
}
