/* What a peer sends an HTTP server: requests, and after an upgrade WebSocket's frames. This file
   stands in for tcp.c, so the server has one link and no socket. */
#include "fuzz/fuzz.h"
#include "platform/net/router.h"
#include "platform/net/tcp.h"

static tcp_options listener;
static bool is_closing, has_flushed;

tcp_server *tcp_server_open(G_GNUC_UNUSED uv_loop_t *loop, G_GNUC_UNUSED const address *local,
                            G_GNUC_UNUSED const tls_files *tls, const tcp_options *options,
                            G_GNUC_UNUSED throng_error *error)
{
    listener = *options;
    return (tcp_server *)&listener;
}

address tcp_server_address(G_GNUC_UNUSED const tcp_server *server)
{
    return (address){{127, 0, 0, 1}, 7777, 4};
}

void tcp_get_addresses(const tcp_link *link, address *local, address *peer)
{
    *local = tcp_server_address(link->server);
    *peer = *local;
}

void tcp_consume(tcp_link *link, size_t size)
{
    g_byte_array_remove_range(link->input, 0, size);
}

void tcp_flush_quietly(tcp_link *link)
{
    g_byte_array_set_size(link->output, 0);
}

void tcp_flush(tcp_link *link)
{
    tcp_flush_quietly(link);
    has_flushed = true;
}

size_t tcp_backlog(const tcp_link *link)
{
    return link->output->len;
}

void tcp_abort(G_GNUC_UNUSED tcp_link *link)
{
    is_closing = true;
}

void tcp_finish(tcp_link *link)
{
    tcp_abort(link);
}

void tcp_server_close(G_GNUC_UNUSED tcp_server *server)
{
}
void tcp_expire_in(G_GNUC_UNUSED tcp_link *link, G_GNUC_UNUSED int seconds)
{
}
void tcp_renew(G_GNUC_UNUSED tcp_link *link, G_GNUC_UNUSED bool is_lasting)
{
}

/* The server ----------------------------------------------------------------------------------- */

static char *song;

static http_response echo(const http_call *call)
{
    json_t *answer = json_pack("{ss sO ss?}", "argument", call->argument, "body", call->body,
                               "query", http_query(call->request, "q"));
    g_assert_nonnull(answer);
    return http_json(200, answer);
}

static http_response serve_song(G_GNUC_UNUSED const http_call *call)
{
    return http_file(http_content_type(song), song);
}

static const http_route routes[] = {
    {"GET", "/files/{path...}", ACCESS_ANYONE, echo},
    {"GET", "/song", ACCESS_ANYONE, serve_song},
    {"POST", "/join", ACCESS_ANYONE, echo, .keys = ROUTE_KEYS("name", "q"), .cross_origin = true},
    {"POST", "/admin/{change}", ACCESS_ADMIN, echo},
    {"GET", "/hook", ACCESS_ADMIN_IN_URL, echo},
    {"POST", "/peer", ACCESS_OWN_PAGE, echo},
    ROUTE_FILE("/", ACCESS_ANYONE, "index.html", "<p>Hello"),
    {0},
};

static void *on_opened(G_GNUC_UNUSED void *user, websocket *socket, const http_request *request)
{
    return strcmp(request->path, "/v1/play") == 0 ? socket : NULL;
}

static void on_received(void *socket, const uint8_t *bytes, size_t size)
{
    g_assert_cmpuint(size, <=, WEBSOCKET_MAX_MESSAGE);
    websocket_send(socket, bytes, size);
}

static void on_closed(G_GNUC_UNUSED void *socket)
{
}

static void advance(tcp_link *link)
{
    for (has_flushed = true; has_flushed && !is_closing;) {
        has_flushed = false;
        link->protocol->advance(link->state);
    }
}

/* u8 how many bytes come at once, less one; and the bytes */
static void connection(cursor in)
{
    size_t piece_bytes = take_u8(&in) + 1;
    tcp_link link = {.input = g_byte_array_new(), .output = g_byte_array_new()};
    is_closing = false;
    listener.accepted(listener.context, &link);
    while (in.left && !is_closing) {
        cursor piece = take_span(&in, MIN(piece_bytes, in.left));
        g_byte_array_append(link.input, piece.at, piece.left);
        advance(&link);
    }
    if (!is_closing && link.protocol->reprieve)
        link.protocol->reprieve(link.state);
    link.input_has_ended = true;
    advance(&link);
    link.protocol->closed(link.state);
    g_byte_array_unref(link.input);
    g_byte_array_unref(link.output);
}

fuzz_parser *const fuzz_parsers[] = {connection, NULL};

void fuzz_prepare(void)
{
    static uv_loop_t loop;
    static http_router router;
    static http_server *server;
    song = g_strdup(fuzz_write("song.ogg", cursor_over("0123456789", 10)));
    router_set_admin_key(&router, "key");
    router_mount(&router, (http_service){"/v1", routes});
    uv_loop_init(&loop);
    const http_handlers handlers = {router_respond, &router, .opened = on_opened,
                                    .received = on_received, .closed = on_closed};
    server = http_server_open(&loop, NULL, NULL, &handlers, NULL);
    g_assert_nonnull(server);

    fuzz_seed_text(connection, "~GET /v1/files/a%20b/c?q=%C3%A9+x&r HTTP/1.1\r\nHost: h\r\n\r\n"
                               "HEAD /v1/ HTTP/1.1\r\n\r\nGET /v1/hook?key=key HTTP/1.0\r\n\r\n");
    fuzz_seed_text(connection, "\7GET /v1/song HTTP/1.1\r\nRange: bytes=2-5\r\n\r\n"
                               "GET /v1/song HTTP/1.1\r\nRange: bytes=-3\r\n\r\n");
    fuzz_seed_text(connection,
                   "\1OPTIONS /v1/join HTTP/1.1\r\n\r\nPOST /v1/join HTTP/1.1\r\n"
                   "Expect: 100-continue\r\nContent-Length: 12\r\n\r\n{\"name\":\"A\"}");
    fuzz_seed_text(connection, "~POST /v1/admin/split HTTP/1.1\r\nAuthorization: Bearer key\r\n\r\n"
                               "POST /v1/peer HTTP/1.1\r\nHost: [::1]:80\r\n"
                               "Origin: http://[::1]:80\r\n\r\n"
                               "POST /v1/join HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n");
    fuzz_seed_text(connection, "\37GET /v1/play HTTP/1.1\r\nConnection: Upgrade\r\n"
                               "Upgrade: websocket\r\nSec-WebSocket-Key: a\r\n\r\n"
                               "\x02\x82maskxy\x89\x81maskp\x80\x81maskz\x88\x80mask");
}
