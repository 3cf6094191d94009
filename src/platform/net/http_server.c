/* libuv listens, so that a failure to bind has a clear cause; libwebsockets speaks the protocol. */
#include "base/error.h"
#include "platform/net/connection.h"

#include <fcntl.h>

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
        {.name = "http",
         .callback = exchange_on_event,
         .per_session_data_size = sizeof(connection)},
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
        server->answers = job_queue_open(loop, &(job_queue_options){.run = exchange_deliver});
        roster_open(&server->connections, loop, exchange_answer_overdue);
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
    job_queue_close(server->answers);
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
    g_free(server);
}
