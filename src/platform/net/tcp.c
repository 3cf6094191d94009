#include "platform/net/tcp.h"

#include "base/clock.h"
#include "base/error.h"
#include "platform/thread/timer.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <sys/resource.h>

enum { READ_BYTES = 16 << 10, SWEEP_MS = 500, FINISH_SECONDS = 1 };
enum { SPARE_DESCRIPTORS = 256 }; /* For the store, the log and pages' files. */

struct tcp_server {
    uv_tcp_t listener; /* First, so that the handle is the server. */
    tcp_options options;
    SSL_CTX *tls;
    uv_timer_t *sweeper;
    GQueue brief; /* Stalest first. */
    GQueue lasting;
    char scratch[READ_BYTES];
};

static uv_stream_t *stream_of(tcp_link *link)
{
    return (uv_stream_t *)&link->socket;
}

static bool is_open(const tcp_link *link)
{
    return !link->is_finishing && !uv_is_closing((const uv_handle_t *)&link->socket);
}

/* Closing -------------------------------------------------------------------------------------- */

static void on_closed(uv_handle_t *socket)
{
    tcp_link *link = socket->data;
    link->protocol->closed(link->state);
    SSL_free(link->tls);
    g_byte_array_unref(link->input);
    g_byte_array_unref(link->output);
    g_free(link);
}

void tcp_abort(tcp_link *link)
{
    if (uv_is_closing((uv_handle_t *)&link->socket))
        return;
    g_queue_unlink(link->queue, &link->place);
    uv_close((uv_handle_t *)&link->socket, on_closed);
}

void tcp_expire_in(tcp_link *link, int seconds)
{
    if (is_open(link))
        link->due_us = seconds ? clock_monotonic_us() + seconds * UINT64_C(1000000) : UINT64_MAX;
}

void tcp_renew(tcp_link *link, bool is_lasting)
{
    if (!is_open(link))
        return;
    g_queue_unlink(link->queue, &link->place);
    link->queue = is_lasting ? &link->server->lasting : &link->server->brief;
    g_queue_push_tail_link(link->queue, &link->place);
}

static void close_overdue(const GQueue *links)
{
    uint64_t now_us = clock_monotonic_us();
    for (const GList *place = links->head; place;) {
        tcp_link *link = place->data;
        place = place->next;
        if (now_us < link->due_us)
            continue;
        if (!is_open(link) || !link->protocol->reprieve || !link->protocol->reprieve(link->state))
            tcp_abort(link);
    }
}

static void sweep(uv_timer_t *timer)
{
    const tcp_server *server = timer->data;
    close_overdue(&server->brief);
    close_overdue(&server->lasting);
}

/* Writing -------------------------------------------------------------------------------------- */

static void on_written(uv_write_t *request, int status)
{
    tcp_link *link = request->handle->data;
    g_free(request->data);
    g_free(request);
    link->writes--;
    if (status)
        tcp_abort(link);
    else if (!link->writes && is_open(link))
        link->protocol->advance(link->state);
}

/* Takes the bytes. */
static void write_raw(tcp_link *link, void *bytes, size_t size)
{
    uv_write_t *request = g_new(uv_write_t, 1);
    request->data = bytes;
    const uv_buf_t piece = uv_buf_init(bytes, size);
    if (uv_write(request, stream_of(link), &piece, 1, on_written) == 0) {
        link->writes++;
        return;
    }
    g_free(bytes);
    g_free(request);
    tcp_abort(link);
}

static void write_encrypted(tcp_link *link)
{
    BIO *encrypted = SSL_get_wbio(link->tls);
    size_t size = BIO_ctrl_pending(encrypted);
    if (!size)
        return;
    void *bytes = g_malloc(size);
    BIO_read(encrypted, bytes, (int)size);
    write_raw(link, bytes, size);
}

void tcp_flush(tcp_link *link)
{
    gsize size;
    g_autofree uint8_t *bytes = g_byte_array_steal(link->output, &size);
    if (!size || !is_open(link))
        return;
    if (!link->tls)
        write_raw(link, g_steal_pointer(&bytes), size);
    else if (SSL_write(link->tls, bytes, (int)size) > 0)
        write_encrypted(link);
    else
        tcp_abort(link);
}

void tcp_flush_quietly(tcp_link *link)
{
    const uv_buf_t all = uv_buf_init((char *)link->output->data, link->output->len);
    int taken = all.len && !link->tls && is_open(link) ? uv_try_write(stream_of(link), &all, 1) : 0;
    if (taken > 0)
        g_byte_array_remove_range(link->output, 0, taken);
    if (link->output->len)
        tcp_flush(link);
}

size_t tcp_backlog(const tcp_link *link)
{
    return uv_stream_get_write_queue_size((const uv_stream_t *)&link->socket);
}

/* Reading -------------------------------------------------------------------------------------- */

static void lend_buffer(uv_handle_t *socket, size_t wanted, uv_buf_t *lent)
{
    (void)wanted;
    const tcp_link *link = socket->data;
    *lent = uv_buf_init(link->server->scratch, READ_BYTES);
}

static void decrypt(tcp_link *link, char *bytes, size_t size)
{
    ERR_clear_error();
    BIO_write(SSL_get_rbio(link->tls), bytes, (int)size);
    int count;
    while ((count = SSL_read(link->tls, bytes, READ_BYTES)) > 0)
        g_byte_array_append(link->input, (uint8_t *)bytes, count);
    int cause = SSL_get_error(link->tls, count);
    ERR_clear_error();
    write_encrypted(link); /* The handshake, or an alert. */
    if (cause == SSL_ERROR_ZERO_RETURN)
        link->input_has_ended = true;
    else if (cause != SSL_ERROR_WANT_READ)
        tcp_abort(link);
}

static void on_read(uv_stream_t *socket, ssize_t size, const uv_buf_t *lent)
{
    tcp_link *link = socket->data;
    if (size < 0 && (size != UV_EOF || link->is_finishing))
        tcp_abort(link);
    if (!size || !is_open(link))
        return;
    if (size == UV_EOF)
        link->input_has_ended = true;
    else if (link->tls)
        decrypt(link, lent->base, size);
    else
        g_byte_array_append(link->input, (uint8_t *)lent->base, size);
    if (is_open(link))
        link->protocol->advance(link->state);
    if (link->input->len >= READ_BYTES && is_open(link))
        uv_read_stop(socket);
}

void tcp_consume(tcp_link *link, size_t size)
{
    g_byte_array_remove_range(link->input, 0, size);
    if (link->input->len < READ_BYTES && !link->input_has_ended)
        uv_read_start(stream_of(link), lend_buffer, on_read);
}

static void on_shut_down(uv_shutdown_t *request, int status)
{
    tcp_link *link = request->handle->data;
    if (status || link->input_has_ended)
        tcp_abort(link);
    g_free(request);
}

/* It reads on, since closing with input unread would reset the link and lose our last words. */
void tcp_finish(tcp_link *link)
{
    tcp_flush(link);
    if (!is_open(link))
        return;
    tcp_expire_in(link, FINISH_SECONDS);
    tcp_consume(link, link->input->len);
    link->is_finishing = true;
    if (link->tls) {
        SSL_shutdown(link->tls);
        write_encrypted(link);
    }
    uv_shutdown_t *request = g_new(uv_shutdown_t, 1);
    if (uv_shutdown(request, stream_of(link), on_shut_down)) {
        g_free(request);
        tcp_abort(link);
    }
}

/* The server ----------------------------------------------------------------------------------- */

static bool is_crowded(const tcp_server *server)
{
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    uint64_t room = files.rlim_cur - MIN(SPARE_DESCRIPTORS, files.rlim_cur / 2);
    return server->brief.length > server->options.most_brief ||
           server->brief.length + server->lasting.length > room;
}

static void on_connection(uv_stream_t *listener, int status)
{
    if (status)
        return;
    tcp_server *server = (tcp_server *)listener;
    tcp_link *link = g_new(tcp_link, 1);
    *link = (tcp_link){.input = g_byte_array_new(),
                       .output = g_byte_array_new(),
                       .server = server,
                       .tls = server->tls ? SSL_new(server->tls) : NULL,
                       .place.data = link,
                       .queue = &server->brief};
    g_queue_push_tail_link(link->queue, &link->place);
    uv_tcp_init(listener->loop, &link->socket);
    link->socket.data = link;
    if (link->tls) {
        SSL_set_bio(link->tls, BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
        SSL_set_accept_state(link->tls);
    }
    server->options.accepted(server->options.context, link);
    if (uv_accept(listener, stream_of(link)) || uv_tcp_nodelay(&link->socket, 1) ||
        uv_read_start(stream_of(link), lend_buffer, on_read))
        tcp_abort(link);
    else if (is_crowded(server))
        tcp_abort(server->brief.head->data);
}

static bool start_listening(tcp_server *server, const address *local, throng_error *error)
{
    struct sockaddr_storage place;
    address_to_socket(local, &place);
    int status = uv_tcp_bind(&server->listener, (struct sockaddr *)&place, 0);
    if (status == 0)
        status = uv_listen((uv_stream_t *)&server->listener, SOMAXCONN, on_connection);
    return status == 0 || error_set(error, THRONG_FAILED,
                                    "cannot listen for HTTP on %s: %s; choose another address",
                                    address_format(local).text, uv_strerror(status));
}

tcp_server *tcp_server_open(uv_loop_t *loop, const address *local, const tls_files *tls,
                            const tcp_options *options, throng_error *error)
{
    tcp_server *server = g_new0(tcp_server, 1);
    server->options = *options;
    server->tls = tls->cert ? tls_open(tls, error) : NULL;
    server->sweeper = timer_new(loop, server);
    uv_timer_start(server->sweeper, sweep, SWEEP_MS, SWEEP_MS);
    uv_tcp_init(loop, &server->listener);
    if ((server->tls || !tls->cert) && start_listening(server, local, error))
        return server;
    tcp_server_close(server);
    return NULL;
}

void tcp_server_close(tcp_server *server)
{
    while (server->brief.head)
        tcp_abort(server->brief.head->data);
    while (server->lasting.head)
        tcp_abort(server->lasting.head->data);
    SSL_CTX_free(server->tls);
    handle_destroy(server->sweeper);
    handle_destroy(&server->listener);
}

static address ask_address(const uv_tcp_t *socket,
                           int (*ask)(const uv_tcp_t *, struct sockaddr *, int *))
{
    struct sockaddr_storage place = {0};
    int size = sizeof place;
    ask(socket, (struct sockaddr *)&place, &size);
    return address_from_socket(&place);
}

address tcp_server_address(const tcp_server *server)
{
    return ask_address(&server->listener, uv_tcp_getsockname);
}

void tcp_get_addresses(const tcp_link *link, address *local, address *peer)
{
    *local = ask_address(&link->socket, uv_tcp_getsockname);
    *peer = ask_address(&link->socket, uv_tcp_getpeername);
}
