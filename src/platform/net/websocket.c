/* WebSocket's frames, with wslay. */
#include "platform/net/websocket.h"

#include <netinet/tcp.h>
#include <openssl/sha.h>
#include <wslay/wslay.h>

/* Little waits in the system's buffer, so that a slow peer shows as a backlog. */
enum { UNSENT_BYTES = 16 << 10 };
/* Each ping is answered, so a peer that pings and never reads must be cut off. */
enum { MOST_WRITES_WHEN_PINGED = 256 };

struct websocket {
    tcp_link *link;
    wslay_event_context_ptr frames;
    http_handlers handlers;
    void *owner; /* What `opened` returned, until it closes the socket. */
};

static ssize_t read_bytes(wslay_event_context_ptr frames, uint8_t *bytes, size_t room, int flags,
                          void *state)
{
    (void)flags;
    tcp_link *link = ((websocket *)state)->link;
    size_t size = MIN(room, link->input->len);
    if (!size) {
        wslay_event_set_error(frames, WSLAY_ERR_WOULDBLOCK);
        return -1;
    }
    memcpy(bytes, link->input->data, size);
    tcp_consume(link, size);
    return (ssize_t)size;
}

static ssize_t write_bytes(wslay_event_context_ptr frames, const uint8_t *bytes, size_t size,
                           int flags, void *state)
{
    (void)frames;
    (void)flags;
    g_byte_array_append(((websocket *)state)->link->output, bytes, size);
    return (ssize_t)size;
}

static void on_message(wslay_event_context_ptr frames,
                       const struct wslay_event_on_msg_recv_arg *message, void *state)
{
    (void)frames;
    const websocket *socket = state;
    if (message->opcode == WSLAY_PING && socket->link->writes > MOST_WRITES_WHEN_PINGED)
        tcp_abort(socket->link);
    if (socket->owner && !wslay_is_ctrl_frame(message->opcode))
        socket->handlers.received(socket->owner, message->msg, message->msg_length);
}

void websocket_flush(websocket *socket)
{
    if (wslay_event_send(socket->frames))
        tcp_abort(socket->link);
    else if (wslay_event_get_close_sent(socket->frames))
        tcp_finish(socket->link);
    else
        tcp_flush_quietly(socket->link);
}

static void advance(void *state)
{
    websocket *socket = state;
    if (wslay_event_recv(socket->frames)) {
        tcp_abort(socket->link);
        return;
    }
    websocket_flush(socket);
    if (wslay_event_get_status_code_sent(socket->frames) == WSLAY_CODE_MESSAGE_TOO_BIG &&
        socket->owner && socket->handlers.oversized)
        socket->handlers.oversized(socket->owner);
    if (socket->link->input_has_ended)
        tcp_abort(socket->link);
}

static void on_closed(void *state)
{
    websocket *socket = state;
    if (socket->owner)
        socket->handlers.closed(socket->owner);
    wslay_event_context_free(socket->frames);
    g_free(socket);
}

static void answer_handshake(tcp_link *link, const char *key)
{
    g_autofree char *salted = g_strconcat(key, "258EAFA5-E914-47DA-95CA-C5AB0DC85B11", NULL);
    uint8_t hash[SHA_DIGEST_LENGTH];
    SHA1((uint8_t *)salted, strlen(salted), hash);
    g_autofree char *proof = g_base64_encode(hash, sizeof hash);
    g_autofree char *head =
        g_strdup_printf("HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\n"
                        "Connection: Upgrade\r\nSec-WebSocket-Accept: %s\r\n\r\n",
                        proof);
    g_byte_array_append(link->output, (uint8_t *)head, strlen(head));
    tcp_flush(link);
}

void websocket_accept(tcp_link *link, const http_handlers *handlers, const http_request *request,
                      const char *key)
{
    static const tcp_protocol protocol = {.advance = advance, .closed = on_closed};
    static const struct wslay_event_callbacks callbacks = {.recv_callback = read_bytes,
                                                           .send_callback = write_bytes,
                                                           .on_msg_recv_callback = on_message};
    websocket *socket = g_new(websocket, 1);
    *socket = (websocket){.link = link, .handlers = *handlers};
    if (wslay_event_context_server_init(&socket->frames, &callbacks, socket))
        g_error("out of memory");
    wslay_event_config_set_max_recv_msg_length(socket->frames, WEBSOCKET_MAX_MESSAGE);
    link->protocol = &protocol;
    link->state = socket;
    tcp_renew(link, true);
    tcp_expire_in(link, 0);
    uv_os_fd_t descriptor;
    if (uv_fileno((uv_handle_t *)&link->socket, &descriptor) == 0)
        setsockopt(descriptor, IPPROTO_TCP, TCP_NOTSENT_LOWAT, &(int){UNSENT_BYTES}, sizeof(int));
    answer_handshake(link, key);
    socket->owner = handlers->opened(handlers->user, socket, request);
    if (!socket->owner)
        websocket_close(socket);
}

void websocket_queue(websocket *socket, const void *bytes, size_t size)
{
    const struct wslay_event_msg message = {
        .opcode = WSLAY_BINARY_FRAME, .msg = bytes, .msg_length = size};
    wslay_event_queue_msg(socket->frames, &message);
}

void websocket_send(websocket *socket, const void *bytes, size_t size)
{
    websocket_queue(socket, bytes, size);
    websocket_flush(socket);
}

size_t websocket_backlog(const websocket *socket)
{
    return tcp_backlog(socket->link);
}

void websocket_close(websocket *socket)
{
    socket->owner = NULL;
    wslay_event_queue_close(socket->frames, WSLAY_CODE_NORMAL_CLOSURE, NULL, 0);
    websocket_flush(socket);
}

void websocket_expire_in(websocket *socket, int seconds)
{
    tcp_expire_in(socket->link, seconds);
}
