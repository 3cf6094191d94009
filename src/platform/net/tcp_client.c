#include "platform/net/tcp_client.h"

#include "platform/thread/timer.h"

#include <glib.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

enum { READ_BYTES = 64 << 10, KEPT_OUTPUT_BYTES = 1 << 20 };

typedef enum client_state { CONNECTING, SHAKING_HANDS, OPEN, CLOSED } client_state;

struct tcp_client {
    uv_idle_t flusher; /* First, so that the handle is the client. */
    tcp_client_options options;
    client_state state;
    uv_getaddrinfo_t *lookup;
    struct addrinfo *places, *untried;
    uv_tcp_t *socket;
    SSL *tls;
    buffer output;
    char scratch[READ_BYTES];
};

static void fail(tcp_client *client, const char *cause)
{
    if (client->state != CLOSED)
        client->options.failed(client->options.user, cause);
}

/* Writing -------------------------------------------------------------------------------------- */

static void on_written(uv_write_t *request, int status)
{
    if (status && !uv_is_closing((uv_handle_t *)request->handle))
        fail(request->handle->data, uv_strerror(status));
    g_free(request->data);
    g_free(request);
}

/* An error shows when the rest is written, or when the socket is read. */
static void write_raw(tcp_client *client, void *bytes, size_t size)
{
    if (!size)
        return;
    uv_stream_t *stream = (uv_stream_t *)client->socket;
    uv_buf_t piece = uv_buf_init(bytes, size);
    int result = uv_try_write(stream, &piece, 1);
    size_t taken = MAX(result, 0);
    if (taken == size)
        return;
    uv_write_t *request = g_new(uv_write_t, 1);
    request->data = g_memdup2((char *)bytes + taken, size - taken);
    piece = uv_buf_init(request->data, size - taken);
    if (uv_write(request, stream, &piece, 1, on_written)) {
        g_free(request->data);
        g_free(request);
    }
}

static void write_encrypted(tcp_client *client)
{
    char *bytes;
    long size = BIO_get_mem_data(SSL_get_wbio(client->tls), &bytes);
    write_raw(client, bytes, size);
    SSL_set0_wbio(client->tls, BIO_new(BIO_s_mem()));
}

static void flush(uv_idle_t *flusher)
{
    tcp_client *client = (tcp_client *)flusher;
    uv_idle_stop(flusher);
    if (client->state != OPEN || !client->output.count)
        return;
    if (client->tls) {
        SSL_write(client->tls, client->output.items, (int)client->output.count);
        write_encrypted(client);
    } else {
        write_raw(client, client->output.items, client->output.count);
    }
    client->output.count = 0;
    if (client->output.capacity > KEPT_OUTPUT_BYTES) {
        free(client->output.items);
        client->output = (buffer){0};
    }
}

buffer *tcp_client_output(tcp_client *client)
{
    if (client->state == OPEN)
        uv_idle_start(&client->flusher, flush);
    return &client->output;
}

size_t tcp_client_backlog(const tcp_client *client)
{
    size_t queued = client->socket ? client->socket->write_queue_size : 0;
    return client->output.count + queued;
}

static void become_open(tcp_client *client)
{
    client->state = OPEN;
    flush(&client->flusher);
}

/* Reading -------------------------------------------------------------------------------------- */

static void check_tls(tcp_client *client, int result)
{
    if (SSL_get_error(client->tls, result) == SSL_ERROR_WANT_READ)
        return;
    long verdict = SSL_get_verify_result(client->tls);
    const char *reason = verdict == X509_V_OK ? ERR_reason_error_string(ERR_peek_error())
                                              : X509_verify_cert_error_string(verdict);
    ERR_clear_error();
    g_autofree char *cause = g_strconcat("TLS: ", reason ? reason : "it hung up", NULL);
    fail(client, cause);
}

static bool is_named(X509 *certificate, const char *name)
{
    return g_hostname_is_ip_address(name) ? X509_check_ip_asc(certificate, name, 0) == 1
                                          : X509_check_host(certificate, name, 0, 0, NULL) == 1;
}

static void shake_hands(tcp_client *client)
{
    ERR_clear_error();
    int result = SSL_connect(client->tls);
    write_encrypted(client);
    X509 *peer = SSL_get0_peer_certificate(client->tls);
    if (result != 1)
        check_tls(client, result);
    else if (is_named(peer, client->options.host) || is_named(peer, client->options.alias))
        become_open(client);
    else
        fail(client, "TLS: its certificate is for another host");
}

static void decrypt(tcp_client *client, size_t size)
{
    BIO_write(SSL_get_rbio(client->tls), client->scratch, (int)size);
    if (client->state == SHAKING_HANDS)
        shake_hands(client);
    while (client->state == OPEN) {
        ERR_clear_error();
        int count = SSL_read(client->tls, client->scratch, READ_BYTES);
        if (count <= 0) {
            check_tls(client, count);
            return;
        }
        client->options.received(client->options.user, cursor_over(client->scratch, count));
    }
}

static void lend_buffer(uv_handle_t *socket, size_t wanted, uv_buf_t *lent)
{
    (void)wanted;
    *lent = uv_buf_init(((tcp_client *)socket->data)->scratch, READ_BYTES);
}

static void on_read(uv_stream_t *socket, ssize_t size, const uv_buf_t *lent)
{
    tcp_client *client = socket->data;
    if (size < 0)
        fail(client, size == UV_EOF ? "it hung up" : uv_strerror((int)size));
    else if (size && client->tls)
        decrypt(client, size);
    else if (size)
        client->options.received(client->options.user, cursor_over(lent->base, size));
}

/* Connecting ----------------------------------------------------------------------------------- */

static void begin_tls(tcp_client *client)
{
    const tcp_client_options *options = &client->options;
    const char *name = g_hostname_is_ip_address(options->host) ? options->alias : options->host;
    client->tls = SSL_new(options->tls);
    SSL_set_bio(client->tls, BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
    if (!g_hostname_is_ip_address(name))
        SSL_set_tlsext_host_name(client->tls, name);
    client->state = SHAKING_HANDS;
    shake_hands(client);
}

static void try_next_place(tcp_client *client, int status);

static void on_connected(uv_connect_t *request, int status)
{
    uv_stream_t *socket = request->handle;
    g_free(request);
    if (uv_is_closing((uv_handle_t *)socket))
        return;
    tcp_client *client = socket->data;
    if (status) {
        try_next_place(client, status);
        return;
    }
    uv_tcp_nodelay(client->socket, 1);
    uv_read_start(socket, lend_buffer, on_read);
    if (client->options.tls)
        begin_tls(client);
    else
        become_open(client);
}

/* `status` is why the last one failed. */
static void try_next_place(tcp_client *client, int status)
{
    while (client->untried) {
        const struct sockaddr *place = client->untried->ai_addr;
        client->untried = client->untried->ai_next;
        handle_destroy(client->socket);
        client->socket = g_new(uv_tcp_t, 1);
        uv_tcp_init(client->flusher.loop, client->socket);
        client->socket->data = client;
        uv_connect_t *request = g_new(uv_connect_t, 1);
        status = uv_tcp_connect(request, client->socket, place, on_connected);
        if (status == 0)
            return;
        g_free(request);
    }
    fail(client, uv_strerror(status));
}

static void on_looked_up(uv_getaddrinfo_t *lookup, int status, struct addrinfo *places)
{
    tcp_client *client = lookup->data;
    g_free(lookup);
    if (!client) {
        uv_freeaddrinfo(places);
        return;
    }
    client->lookup = NULL;
    client->places = places;
    client->untried = places;
    try_next_place(client, status);
}

static void look_up(uv_idle_t *flusher)
{
    tcp_client *client = (tcp_client *)flusher;
    uv_idle_stop(flusher);
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM};
    g_autofree char *port = g_strdup_printf("%d", client->options.port);
    bool is_quick = g_hostname_is_ip_address(client->options.host); /* So it needs no thread. */
    client->lookup = g_new0(uv_getaddrinfo_t, 1);
    client->lookup->data = client;
    int status = uv_getaddrinfo(flusher->loop, client->lookup, is_quick ? NULL : on_looked_up,
                                client->options.host, port, &hints);
    if (is_quick || status)
        on_looked_up(client->lookup, status, client->lookup->addrinfo);
}

tcp_client *tcp_client_open(uv_loop_t *loop, const tcp_client_options *options)
{
    tcp_client *client = g_new0(tcp_client, 1);
    client->options = *options;
    uv_idle_init(loop, &client->flusher);
    uv_idle_start(&client->flusher, look_up);
    return client;
}

void tcp_client_close(tcp_client *client)
{
    if (!client)
        return;
    flush(&client->flusher);
    client->state = CLOSED;
    if (client->lookup) {
        client->lookup->data = NULL;
        uv_cancel((uv_req_t *)client->lookup);
    }
    uv_freeaddrinfo(client->places);
    SSL_free(client->tls);
    free(client->output.items);
    handle_destroy(client->socket);
    handle_destroy(&client->flusher);
}
