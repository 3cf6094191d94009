/* One connection's requests and answers, as libwebsockets reports them. */
#include "platform/net/connection.h"

#include <netinet/tcp.h>
#include <stdatomic.h>
#include <sys/stat.h>

enum { CHUNK_BYTES = 16 << 10, UNSENT_BYTES = 16 << 10, DEFERRED_SECONDS = 60 };

struct http_deferred {
    job_queue *answers;
    atomic_int holders;
    bool cross_origin;
    struct lws *wire; /* NULL once the peer has gone. */
    http_response response;
};

typedef struct request_headers {
    char host[256], origin[256], authorization[512];
} request_headers;

static http_request describe(struct lws *wire, request_headers *headers)
{
    *headers = (request_headers){0};
    lws_hdr_copy(wire, headers->host, sizeof headers->host, WSI_TOKEN_HOST);
    /* One that does not fit must not pass for a request that no page made. */
    if (lws_hdr_copy(wire, headers->origin, sizeof headers->origin, WSI_TOKEN_ORIGIN) < 0)
        g_strlcpy(headers->origin, "null", sizeof headers->origin);
    lws_hdr_copy(wire, headers->authorization, sizeof headers->authorization,
                 WSI_TOKEN_HTTP_AUTHORIZATION);
    struct sockaddr_storage local = {0};
    getsockname(lws_get_socket_fd(wire), (struct sockaddr *)&local, &(socklen_t){sizeof local});
    struct sockaddr_storage peer = {0};
    getpeername(lws_get_socket_fd(wire), (struct sockaddr *)&peer, &(socklen_t){sizeof peer});
    return (http_request){.local = address_from_socket(&local),
                          .peer = address_from_socket(&peer),
                          .host = headers->host,
                          .origin = headers->origin,
                          .authorization = headers->authorization,
                          .body = "",
                          .wire = wire};
}

static char **read_query(struct lws *wire)
{
    g_autoptr(GStrvBuilder) query = g_strv_builder_new();
    char pair[HEADER_BYTES];
    for (int index = 0;
         lws_hdr_copy_fragment(wire, pair, sizeof pair, WSI_TOKEN_HTTP_URI_ARGS, index) >= 0;
         index++)
        g_strv_builder_add(query, pair);
    return g_strv_builder_end(query);
}

static void let_go(http_deferred *deferred)
{
    if (--deferred->holders)
        return;
    job_queue_unref(deferred->answers);
    g_bytes_unref(deferred->response.body);
    g_free(deferred);
}

static void forget_request(connection *peer)
{
    g_clear_pointer(&peer->path, g_free);
    g_clear_pointer(&peer->response.body, g_bytes_unref);
    g_clear_pointer(&peer->response.file, fclose);
    if (peer->body)
        g_string_free(g_steal_pointer(&peer->body), TRUE);
    if (peer->deferred)
        peer->deferred->wire = NULL;
    g_clear_pointer(&peer->deferred, let_go);
    peer->owes_headers = peer->body_has_ended = false;
    peer->sent = 0;
}

static int send_headers(struct lws *wire, connection *peer, http_response response)
{
    peer->response = response;
    struct stat facts;
    bool is_file = response.file && fstat(fileno(response.file), &facts) == 0;
    peer->total = is_file ? (size_t)facts.st_size : g_bytes_get_size(response.body);
    g_autoptr(GString) head = g_string_new(NULL);
    g_string_set_size(head, LWS_PRE);
    g_string_append_printf(head,
                           "HTTP/1.1 %u %s\r\nContent-Type: %s\r\nContent-Length: %zu\r\n"
                           "Cache-Control: no-store\r\nX-Content-Type-Options: nosniff\r\n",
                           response.status, response.status < 400 ? "OK" : "Error",
                           response.content_type, peer->total);
    if (*response.location)
        g_string_append_printf(head, "Location: %s\r\n",
                               g_strdelimit(response.location, "\r\n", ' '));
    if (response.cross_origin)
        g_string_append(head, "Access-Control-Allow-Origin: *\r\n"
                              "Access-Control-Allow-Headers: Authorization, Content-Type\r\n");
    g_string_append(head, peer->body_unread ? "Connection: close\r\n\r\n" : "\r\n");
    if (strcmp(peer->method, "HEAD") == 0)
        peer->sent = peer->total;
    roster_expire_in(wire, SLOW_PEER_SECONDS);
    lws_callback_on_writable(wire);
    uint8_t *bytes = (uint8_t *)head->str + LWS_PRE;
    return lws_write(wire, bytes, head->len - LWS_PRE, LWS_WRITE_HTTP_HEADERS) < 0;
}

static int send_body(struct lws *wire, connection *peer)
{
    if (!peer->response.body)
        return 0;
    if (peer->owes_headers && send_headers(wire, peer, peer->response))
        return -1;
    peer->owes_headers = false;
    size_t size = MIN(peer->total - peer->sent, CHUNK_BYTES);
    if (size) {
        uint8_t chunk[LWS_PRE + CHUNK_BYTES];
        if (!peer->response.file)
            memcpy(chunk + LWS_PRE, g_bytes_get_region(peer->response.body, 1, peer->sent, size),
                   size);
        else if (fread(chunk + LWS_PRE, 1, size, peer->response.file) != size)
            return -1;
        peer->sent += size;
        if (lws_write(wire, chunk + LWS_PRE, size, LWS_WRITE_HTTP) < 0)
            return -1;
    }
    if (peer->sent < peer->total) {
        roster_expire_in(wire, SLOW_PEER_SECONDS);
        lws_callback_on_writable(wire);
        return 0;
    }
    forget_request(peer);
    if (peer->body_unread || lws_http_transaction_completed(wire))
        return -1;
    roster_expire_in(wire, SLOW_PEER_SECONDS);
    return 0;
}

static int respond(http_server *server, struct lws *wire, connection *peer)
{
    request_headers headers;
    http_request request = describe(wire, &headers);
    request.method = strcmp(peer->method, "HEAD") == 0 ? "GET" : peer->method;
    request.path = peer->path;
    if (peer->body) {
        request.body = peer->body->str;
        request.body_size = peer->body->len;
    }
    g_auto(GStrv) query = read_query(wire);
    request.query = query;
    http_response response = server->handlers.respond(server->handlers.router, &request);
    if (peer->deferred)
        peer->deferred->cross_origin = response.cross_origin;
    return peer->deferred ? 0 : send_headers(wire, peer, response);
}

http_deferred *http_defer(const http_request *request)
{
    connection *peer = lws_wsi_user(request->wire);
    http_server *server = lws_context_user(lws_get_context(request->wire));
    peer->deferred = g_new(http_deferred, 1);
    *peer->deferred = (http_deferred){job_queue_ref(server->answers), 2, .wire = request->wire};
    roster_expire_in(request->wire, DEFERRED_SECONDS);
    return peer->deferred;
}

void http_answer(http_deferred *deferred, http_response response)
{
    deferred->response = response;
    job_queue *answers = job_queue_ref(deferred->answers);
    if (!job_queue_push(answers, deferred))
        let_go(deferred);
    job_queue_unref(answers);
}

void exchange_deliver(void *unused, void **answered, uint32_t count)
{
    (void)unused;
    (void)count;
    http_deferred *deferred = *answered;
    if (deferred->wire) {
        connection *peer = lws_wsi_user(deferred->wire);
        peer->response = deferred->response;
        peer->response.cross_origin |= deferred->cross_origin;
        deferred->response.body = NULL;
        peer->owes_headers = true;
        lws_callback_on_writable(deferred->wire);
        peer->deferred = NULL;
        deferred->holders--;
    }
    let_go(deferred);
}

/* Some clients, .NET's among them, hold back the body for a while unless they are asked. */
static int ask_for_body(struct lws *wire)
{
    static const char line[] = "HTTP/1.1 100 Continue\r\n\r\n";
    uint8_t bytes[LWS_PRE + sizeof line];
    memcpy(bytes + LWS_PRE, line, sizeof line);
    return lws_write(wire, bytes + LWS_PRE, sizeof line - 1, LWS_WRITE_HTTP_HEADERS) < 0;
}

static int begin_request(http_server *server, struct lws *wire, connection *peer, const char *path)
{
    /* In the order of LWSHUMETH_GET and its kin. */
    static const char *const methods[] = {"GET",   "POST",   "OPTIONS", "PUT",
                                          "PATCH", "DELETE", "CONNECT", "HEAD"};
    forget_request(peer);
    char *uri;
    int uri_size;
    int method = lws_http_get_uri_and_method(wire, &uri, &uri_size);
    if (method < 0 || method >= (int)G_N_ELEMENTS(methods))
        return -1;
    peer->method = methods[method];
    peer->path = g_uri_escape_string(path, "/", FALSE);
    roster_renew(&server->connections, wire);
    roster_expire_in(wire, SLOW_PEER_SECONDS);

    char length[32] = "0";
    bool has_length = lws_hdr_total_length(wire, WSI_TOKEN_HTTP_CONTENT_LENGTH) > 0;
    if (has_length)
        lws_hdr_copy(wire, length, sizeof length, WSI_TOKEN_HTTP_CONTENT_LENGTH);
    bool is_chunked = lws_hdr_total_length(wire, WSI_TOKEN_HTTP_TRANSFER_ENCODING) > 0;
    guint64 size = 0;
    peer->body_unread =
        is_chunked || !g_ascii_string_to_unsigned(length, 10, 0, HTTP_MAX_BODY, &size, NULL);
    if (peer->body_unread)
        return send_headers(wire, peer,
                            http_error(is_chunked ? 411 : 413,
                                       "send a body of at most %d bytes, with a Content-Length",
                                       HTTP_MAX_BODY));
    /* With no length these have no body, but libwebsockets waits for one. */
    peer->body_unread = !has_length && (method == LWSHUMETH_POST || method == LWSHUMETH_PUT ||
                                        method == LWSHUMETH_PATCH);
    if (size == 0)
        return respond(server, wire, peer);
    peer->body = g_string_new(NULL);
    return lws_hdr_total_length(wire, WSI_TOKEN_HTTP_EXPECT) > 0 ? ask_for_body(wire) : 0;
}

static bool awaits_body(const connection *peer)
{
    return peer->body && !peer->response.body && !peer->deferred;
}

bool exchange_answer_overdue(struct lws *wire)
{
    connection *peer = lws_wsi_user(wire);
    if (!peer || !awaits_body(peer))
        return false;
    peer->response = http_error(408, "send a body within %d s", SLOW_PEER_SECONDS);
    peer->owes_headers = peer->body_unread = true;
    roster_expire_in(wire, SLOW_PEER_SECONDS);
    lws_callback_on_writable(wire);
    return true;
}

/* When a body is in a pipeline of requests, libwebsockets 4.1 loses its place, and reports the end
   of that body for ever. HTTP lets us close instead. */
static int end_body(http_server *server, struct lws *wire, connection *peer)
{
    if (peer->body_has_ended)
        return -1;
    peer->body_has_ended = true;
    return awaits_body(peer) ? respond(server, wire, peer) : 0;
}

static int open_websocket(http_server *server, struct lws *wire, connection *peer)
{
    /* Keep little in the system's buffer, so that a slow peer shows as a backlog. */
    int unsent = UNSENT_BYTES;
    setsockopt(lws_get_socket_fd(wire), IPPROTO_TCP, TCP_NOTSENT_LOWAT, &unsent, sizeof unsent);
    request_headers headers;
    http_request request = describe(wire, &headers);
    char path[256] = "";
    lws_hdr_copy(wire, path, sizeof path, WSI_TOKEN_GET_URI);
    request.method = "GET";
    request.path = path;
    peer->socket.wire = wire;
    roster_upgrade(&server->connections, wire);
    if (server->handlers.opened)
        peer->socket.owner =
            server->handlers.opened(server->handlers.user, &peer->socket, &request);
    return peer->socket.owner ? 0 : -1;
}

int exchange_on_event(struct lws *wire, enum lws_callback_reasons reason, void *user, void *in,
                      size_t size)
{
    http_server *server = lws_context_user(lws_get_context(wire));
    if (reason == LWS_CALLBACK_WSI_DESTROY)
        roster_remove(&server->connections, wire);
    /* Java's client offers HTTP/2. libwebsockets can only take it or hang up, unless it is hidden.
     */
    if (reason == LWS_CALLBACK_HTTP_CONFIRM_UPGRADE && g_ascii_strcasecmp(in, "h2c") == 0)
        *(char *)in = '\0';
    if (reason == LWS_CALLBACK_RAW_ADOPT) /* The method is CONNECT. */
        return -1;
    connection *peer = user;
    if (!peer)
        return 0;
    switch (reason) {
    case LWS_CALLBACK_HTTP:
        return begin_request(server, wire, peer, in);
    case LWS_CALLBACK_HTTP_BODY:
        roster_note_piece(&server->connections, wire);
        if (awaits_body(peer))
            g_string_append_len(peer->body, in, (gssize)size);
        return 0;
    case LWS_CALLBACK_HTTP_BODY_COMPLETION:
        return end_body(server, wire, peer);
    case LWS_CALLBACK_HTTP_WRITEABLE:
        return send_body(wire, peer);
    case LWS_CALLBACK_HTTP_DROP_PROTOCOL:
    case LWS_CALLBACK_CLOSED_HTTP:
        forget_request(peer);
        return 0;
    case LWS_CALLBACK_ESTABLISHED:
        return open_websocket(server, wire, peer);
    case LWS_CALLBACK_RECEIVE:
        return websocket_on_data(&peer->socket, &server->handlers, in, size);
    case LWS_CALLBACK_SERVER_WRITEABLE:
        return websocket_on_writable(&peer->socket);
    case LWS_CALLBACK_CLOSED:
        websocket_on_closed(&peer->socket, &server->handlers);
        return 0;
    default:
        return 0;
    }
}
