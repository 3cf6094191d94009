/* Ties a client to a UDP socket and the clock, through netcode. */
#include "c/state.h"

#include "base/error.h"
#include "c/system.h"
#include "platform/net/netcode_client.h"

#include <sodium.h>
#include <stdlib.h>

enum { MOST_PACKETS = 512, LAST_REPLY_COPIES = 3 };

typedef struct client_socket {
    system_socket descriptor;
    address remote;
    uint64_t now_us, replied_ms;
    netcode_client netcode;
    payload_queue flying; /* On the simulated link. */
} client_socket;

/* A token can name several servers, of either family, so each gets a socket of its own. */
static bool aim_socket(client_socket *udp, const address *to, throng_error *error)
{
    if (udp->descriptor != NO_SOCKET && address_equal(to, &udp->remote))
        return true;
    system_close_socket(udp->descriptor);
    udp->remote = *to;
    udp->descriptor = system_open_socket(to, error);
    return udp->descriptor != NO_SOCKET;
}

static void send_datagram(void *user, const address *to, const uint8_t *bytes, size_t size)
{
    client_socket *udp = user;
    if (aim_socket(udp, to, NULL))
        system_send(udp->descriptor, bytes, size);
}

static void send_reply(void *socket, const uint8_t *payload, size_t size)
{
    client_socket *udp = socket;
    netcode_client_send(&udp->netcode, cursor_over(payload, size), udp->now_us / 1000);
}

/* Events that the server does not know to have arrived would come again at the next join. */
static void send_last_reply(throng_client *client)
{
    uint8_t reply[PACKET_MAX_BYTES];
    size_t size = throng_client_reply(client, reply);
    for (int copy = 0; copy < LAST_REPLY_COPIES; copy++)
        send_reply(client->socket, reply, size);
}

void client_socket_close(throng_client *client)
{
    if (!client->socket)
        return;
    if (client->state == THRONG_CLIENT_PLAYING)
        send_last_reply(client);
    netcode_client_disconnect(&client->socket->netcode);
    system_close_socket(client->socket->descriptor);
    payload_queue_release(&client->socket->flying);
    free(client->socket);
    client->socket = NULL;
}

static bool connect_with(throng_client *client, cursor token, throng_error *error)
{
    client_socket *udp = memory_try_new(1, sizeof *udp);
    if (!udp)
        return error_set(error, THRONG_NO_MEMORY, "out of memory");
    udp->descriptor = NO_SOCKET;
    udp->netcode = (netcode_client){.send = send_datagram, .user = udp};
    netcode_client_connect(&udp->netcode, token, system_now_us() / 1000);
    if (udp->netcode.state == NETCODE_TOKEN_INVALID) {
        free(udp);
        return error_set(error, THRONG_INVALID,
                         "that is not a connect token; pass connect_token from POST /v1/join");
    }
    client_socket_close(client);
    throng_client_restart(client);
    client->socket = udp;
    throng_error failure;
    if (aim_socket(udp, udp->netcode.token.grant.servers, &failure))
        return true;
    client_end(client, THRONG_CLIENT_LOST, "%s", failure.message);
    client_socket_close(client);
    return error_set(error, THRONG_FAILED, "%s", client->reason);
}

bool throng_client_connect(throng_client *client, const char *connect_token, throng_error *error)
{
    if (sodium_init() < 0)
        return error_set(error, THRONG_FAILED, "libsodium would not start");
    uint8_t token[NETCODE_TOKEN_BYTES];
    size_t size = 0;
    if (sodium_base642bin(token, sizeof token, connect_token, strlen(connect_token), " \r\n", &size,
                          NULL, sodium_base64_VARIANT_ORIGINAL))
        size = 0;
    return connect_with(client, cursor_over(token, size), error);
}

static void deliver(void *client, const uint8_t *payload, size_t size)
{
    throng_client_deliver(client, payload, size);
}

static void carry(throng_client *client, payload_receiver *arrive, void *to, cursor payload)
{
    client_socket *udp = client->socket;
    if (link_has_faults(&client->simulated))
        payload_queue_send(&udp->flying, &client->simulated, &client->chance, udp->now_us, arrive,
                           to, payload);
    else
        arrive(to, payload.at, payload.left);
}

static void receive(throng_client *client, uint64_t now)
{
    client_socket *udp = client->socket;
    uint8_t packet[NETCODE_MAX_PACKET];
    size_t size;
    for (int count = 0;
         count < MOST_PACKETS && system_receive(udp->descriptor, packet, sizeof packet, &size);
         count++) {
        cursor payload = netcode_client_receive(&udp->netcode, &udp->remote, packet, size, now);
        if (payload.left)
            carry(client, deliver, client, payload);
    }
}

/* A game that sends an input each tick sends nothing else: acknowledgements ride along. Only
   mail is answered at once, since the game may exit on hearing it. */
static bool reply_is_due(const throng_client *client, uint64_t now)
{
    const client_link *link = &client->link;
    if (client->state != THRONG_CLIENT_PLAYING)
        return link->unanswered;
    bool waited = (now - client->socket->replied_ms) * 1000 >= client->tick_us * 5 / 4;
    return client->inputs.unsent || link->has_new_mail || link->unanswered >= ACK_WINDOW / 2 ||
           (waited && (link->unanswered || client->inputs.count));
}

static void reply_now(throng_client *client)
{
    client_socket *udp = client->socket;
    uint8_t reply[PACKET_MAX_BYTES];
    size_t size = throng_client_reply(client, reply);
    carry(client, send_reply, udp, cursor_over(reply, size));
    udp->replied_ms = udp->now_us / 1000;
}

void throng_client_flush(throng_client *client)
{
    if (client->socket && client->state == THRONG_CLIENT_PLAYING && client->inputs.unsent)
        reply_now(client);
}

static const char *explain(netcode_state state)
{
    switch (state) {
    case NETCODE_TOKEN_EXPIRED:
        return "the connect token expired";
    case NETCODE_WAS_DENIED:
        return "the server is full";
    case NETCODE_DISCONNECTED:
        return "the server closed the connection";
    case NETCODE_TIMED_OUT:
        return "the server fell silent";
    default:
        return "the server did not answer; the token may be used or old, or UDP may be blocked";
    }
}

int32_t throng_client_update(throng_client *client)
{
    client_socket *udp = client->socket;
    uint64_t now_us = system_now_us();
    if (udp || client->join)
        throng_client_set_time(client, (double)now_us * 1e-6);
    if (!udp)
        return client->state;
    udp->now_us = now_us;
    uint64_t now = now_us / 1000;
    receive(client, now);
    payload_queue_deliver(&udp->flying, udp->now_us);
    if (reply_is_due(client, now))
        reply_now(client);
    netcode_client_update(&udp->netcode, now);

    const uint8_t *redirect = throng_client_redirect(client);
    if (redirect && connect_with(client, cursor_over(redirect, NETCODE_TOKEN_BYTES), NULL))
        return client->state;
    if (client->state < THRONG_CLIENT_LOST && udp->netcode.state <= NETCODE_DISCONNECTED)
        client_end(client, THRONG_CLIENT_LOST, "%s", explain(udp->netcode.state));
    if (client->state >= THRONG_CLIENT_LOST)
        client_socket_close(client);
    return client->state;
}
