/* libuv listens, so that a failure to bind has a clear cause; libwebsockets speaks the protocol. */
#include "base/error.h"
#include "net/connection.h"

#include <fcntl.h>
#include <netinet/tcp.h>
#include <pthread.h>
#include <sys/stat.h>

enum { CHUNK_BYTES = 16 << 10, UNSENT_BYTES = 16 << 10, SLOW_PEER_SECONDS = 15 };
enum { DEFERRED_SECONDS = 60, HEADER_BYTES = 16 << 10 };

struct http_server {
    uv_tcp_t listener;
    struct lws_context *context;
    http_handlers handlers;
    roster connections;
    uv_async_t wake;
    pthread_mutex_t lock; /* Of the next two. */
    GQueue answered;      /* Of http_deferred. */
    bool is_closed;
};

struct http_deferred {
    http_server *server;
    struct lws *wire; /* NULL once the peer has gone. */
    http_response response;
};

/* What libwebsockets keeps for each connection. */
typedef struct connection {
    const char *method;
    char *path;
    GString *body;
    bool body_has_ended;
    http_response response;
    http_deferred *deferred; /* The response that it waits for. */
    bool owes_headers;
    size_t sent, total;
    bool body_unread; /* So the connection cannot be used again. */
    websocket socket;
} connection;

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

static void forget_request(connection *peer)
{
    g_clear_pointer(&peer->path, g_free);
    g_clear_pointer(&peer->response.body, g_bytes_unref);
    g_clear_pointer(&peer->response.file, fclose);
    if (peer->body)
        g_string_free(g_steal_pointer(&peer->body), TRUE);
    if (peer->deferred)
        peer->deferred->wire = NULL;
    peer->deferred = NULL;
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
    http_response response = server->handlers.respond(server->handlers.user, &request);
    return peer->deferred ? 0 : send_headers(wire, peer, response);
}

http_deferred *http_defer(const http_request *request)
{
    connection *peer = lws_wsi_user(request->wire);
    peer->deferred = g_new(http_deferred, 1);
    *peer->deferred =
        (http_deferred){lws_context_user(lws_get_context(request->wire)), request->wire};
    roster_expire_in(request->wire, DEFERRED_SECONDS);
    return peer->deferred;
}

void http_answer(http_deferred *deferred, http_response response)
{
    http_server *server = deferred->server;
    deferred->response = response;
    pthread_mutex_lock(&server->lock);
    g_queue_push_tail(&server->answered, deferred);
    if (!server->is_closed)
        uv_async_send(&server->wake);
    pthread_mutex_unlock(&server->lock);
}

static void deliver(void *answered)
{
    g_autofree http_deferred *deferred = answered;
    if (!deferred->wire) {
        g_bytes_unref(deferred->response.body);
        return;
    }
    connection *peer = lws_wsi_user(deferred->wire);
    peer->deferred = NULL;
    peer->response = deferred->response;
    peer->owes_headers = true;
    lws_callback_on_writable(deferred->wire);
}

static void on_answers(uv_async_t *wake)
{
    http_server *server = wake->data;
    pthread_mutex_lock(&server->lock);
    g_queue_clear_full(&server->answered, deliver);
    pthread_mutex_unlock(&server->lock);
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
    peer->path = g_strdup(path);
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

static bool answer_overdue(struct lws *wire)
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

static int on_event(struct lws *wire, enum lws_callback_reasons reason, void *user, void *in,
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

static void on_connection(uv_stream_t *listener, int status)
{
    http_server *server = listener->data;
    uv_tcp_t *accepted = g_new(uv_tcp_t, 1);
    uv_tcp_init(listener->loop, accepted);
    uv_os_fd_t descriptor;
    if (status == 0 && uv_accept(listener, (uv_stream_t *)accepted) == 0 &&
        uv_fileno((uv_handle_t *)accepted, &descriptor) == 0) {
        uv_tcp_nodelay(accepted, 1);
        int copy = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
        struct lws *wire = copy >= 0 ? lws_adopt_socket(server->context, copy) : NULL;
        if (wire)
            roster_admit(&server->connections, wire, SLOW_PEER_SECONDS);
    }
    uv_close((uv_handle_t *)accepted, (uv_close_cb)g_free);
}

static struct lws_context *create_context(http_server *server, uv_loop_t *loop,
                                          const tls_files *tls)
{
    static const struct lws_protocols protocols[] = {
        {.name = "http", .callback = on_event, .per_session_data_size = sizeof(connection)},
        {0},
    };
    lws_set_log_level(0, NULL);
    struct lws_context_creation_info info = {
        .port = CONTEXT_PORT_NO_LISTEN_SERVER,
        .protocols = protocols,
        .options = LWS_SERVER_OPTION_LIBUV | LWS_SERVER_OPTION_UV_NO_SIGSEGV_SIGFPE_SPIN |
                   (tls->cert ? LWS_SERVER_OPTION_DO_SSL_GLOBAL_INIT : 0),
        .ssl_cert_filepath = tls->cert,
        .ssl_private_key_filepath = tls->key,
        .alpn = "http/1.1",
        .foreign_loops = (void *[]){loop},
        .pcontext = &server->context,
        .user = server,
        .timeout_secs = SLOW_PEER_SECONDS,
        .timeout_secs_ah_idle = SLOW_PEER_SECONDS,
        .keepalive_timeout = SLOW_PEER_SECONDS,
        .max_http_header_data = HEADER_BYTES,
        .gid = -1,
        .uid = -1,
    };
    return lws_create_context(&info);
}

http_server *http_server_open(uv_loop_t *loop, const address *local, const http_handlers *handlers,
                              throng_error *error)
{
    return http_server_open_secure(loop, local, &(tls_files){0}, handlers, error);
}

http_server *http_server_open_secure(uv_loop_t *loop, const address *local, const tls_files *tls,
                                     const http_handlers *handlers, throng_error *error)
{
    http_server *server = g_new0(http_server, 1);
    server->handlers = *handlers;
    pthread_mutex_init(&server->lock, NULL);
    uv_tcp_init(loop, &server->listener);
    server->listener.data = server;
    struct sockaddr_storage place;
    address_to_socket(local, &place);
    int status = uv_tcp_bind(&server->listener, (struct sockaddr *)&place, 0);
    if (status == 0)
        status = uv_listen((uv_stream_t *)&server->listener, SOMAXCONN, on_connection);
    if (status == 0)
        server->context = create_context(server, loop, tls);
    if (server->context) {
        uv_async_init(loop, &server->wake, on_answers);
        server->wake.data = server;
        roster_open(&server->connections, loop, answer_overdue);
        return server;
    }
    if (status)
        error_set(error, THRONG_FAILED, "cannot listen for HTTP on %s: %s; choose another address",
                  address_format(local).text, uv_strerror(status));
    else
        error_set(error, THRONG_FAILED, "libwebsockets would not start; install its libuv plug-in");
    uv_close((uv_handle_t *)&server->listener, (uv_close_cb)g_free);
    return NULL;
}

address http_server_address(const http_server *server)
{
    struct sockaddr_storage place = {0};
    int size = sizeof place;
    uv_tcp_getsockname(&server->listener, (struct sockaddr *)&place, &size);
    return address_from_socket(&place);
}

void http_server_close(http_server *server)
{
    if (!server)
        return;
    pthread_mutex_lock(&server->lock);
    server->is_closed = true;
    pthread_mutex_unlock(&server->lock);
    uv_close((uv_handle_t *)&server->wake, NULL);
    uv_close((uv_handle_t *)&server->listener, NULL);
    roster_close(&server->connections);
    lws_context_destroy(server->context);
}

void http_server_free(http_server *server)
{
    if (!server)
        return;
    /* On a loop that is not its own, libwebsockets needs destroying twice. */
    if (server->context)
        lws_context_destroy(server->context);
    g_queue_clear_full(&server->answered, deliver);
    g_free(server);
}
