#include "platform/net/connection.h"

void websocket_send(websocket *socket, const void *bytes, size_t size)
{
    if (socket->closing)
        return;
    GByteArray *message = g_byte_array_sized_new(LWS_PRE + size);
    g_byte_array_set_size(message, LWS_PRE);
    g_queue_push_tail(&socket->backlog, g_byte_array_append(message, bytes, size));
    lws_callback_on_writable(socket->wire);
}

size_t websocket_backlog(const websocket *socket)
{
    return socket->backlog.length;
}

void websocket_close(websocket *socket)
{
    websocket_expire_in(socket, 1);
    socket->closing = true;
    socket->owner = NULL;
    lws_callback_on_writable(socket->wire);
}

void websocket_expire_in(websocket *socket, int seconds)
{
    if (!socket->closing)
        roster_expire_in(socket->wire, seconds);
}

int websocket_on_data(websocket *socket, const http_handlers *handlers, const void *bytes,
                      size_t size)
{
    if (!socket->incoming)
        socket->incoming = g_byte_array_sized_new(64);
    if (socket->incoming->len + size > WEBSOCKET_MAX_MESSAGE) {
        if (handlers->oversized && !socket->closing)
            handlers->oversized(socket->owner, socket->incoming->len + size);
        lws_close_reason(socket->wire, LWS_CLOSE_STATUS_MESSAGE_TOO_LARGE, NULL, 0);
        return -1;
    }
    g_byte_array_append(socket->incoming, bytes, size);
    if (!lws_is_final_fragment(socket->wire))
        return 0;
    if (!socket->closing)
        handlers->received(socket->owner, socket->incoming->data, socket->incoming->len);
    g_byte_array_set_size(socket->incoming, 0);
    return 0;
}

int websocket_on_writable(websocket *socket)
{
    g_autoptr(GByteArray) message = g_queue_pop_head(&socket->backlog);
    if (!message) {
        if (socket->closing)
            lws_close_reason(socket->wire, LWS_CLOSE_STATUS_NORMAL, NULL, 0);
        return socket->closing ? -1 : 0;
    }
    size_t size = message->len - LWS_PRE;
    if (lws_write(socket->wire, message->data + LWS_PRE, size, LWS_WRITE_BINARY) < 0)
        return -1;
    if (socket->backlog.length || socket->closing)
        lws_callback_on_writable(socket->wire);
    return 0;
}

void websocket_on_closed(websocket *socket, const http_handlers *handlers)
{
    if (socket->owner)
        handlers->closed(socket->owner);
    g_queue_clear_full(&socket->backlog, (GDestroyNotify)g_byte_array_unref);
    g_clear_pointer(&socket->incoming, g_byte_array_unref);
}
