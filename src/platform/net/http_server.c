/* A connection reads a request, has it answered, sends the answer, and only then reads the next. */
#include "platform/net/http_reader.h"
#include "platform/net/websocket.h"
#include "platform/thread/job_queue.h"

#include <inttypes.h>
#include <sys/stat.h>

enum { SLOW_PEER_SECONDS = 15, DEFERRED_SECONDS = 60, PIECE_BYTES = 32 << 10 };

struct http_server {
    tcp_server *tcp;
    http_handlers handlers;
    job_queue *answers;  /* Of http_deferred. */
    GHashTable *waiting; /* The connections that wait for one, by `ticket`. */
    uint64_t last_ticket;
};

struct http_deferred {
    job_queue *answers;
    uint64_t ticket;
    http_response response;
};

typedef struct http_connection {
    http_server *server;
    GHashTable *waiting; /* The server's, which it may outlast. */
    tcp_link *link;
    http_reader *reader;
    enum { READING, WAITING, SENDING } phase;
    uint64_t ticket;
    http_response response;
    uint64_t sent, end; /* Places in the response's body or file. */
    bool is_last;
} http_connection;

/* Answering ------------------------------------------------------------------------------------ */

static void release_response(http_response *response)
{
    g_bytes_unref(response->body);
    if (response->file)
        fclose(response->file);
    *response = (http_response){0};
}

/* Reads "bytes=FIRST-LAST", "bytes=FIRST-" or "bytes=-COUNT". False for any other, such as a list:
   HTTP lets us send the whole file instead. */
static bool read_range(const char *header, uint64_t size, uint64_t *first, uint64_t *end)
{
    if (!g_regex_match_simple("^bytes=(\\d+-\\d*|-\\d+)$", header, G_REGEX_RAW, 0))
        return false;
    const char *before = header + strlen("bytes=");
    const char *after = strchr(before, '-') + 1;
    uint64_t last = *after ? g_ascii_strtoull(after, NULL, 10) : UINT64_MAX;
    if (*before == '-') {
        *first = size - MIN(last, size);
        *end = size;
        return true;
    }
    *first = g_ascii_strtoull(before, NULL, 10);
    *end = last < size ? last + 1 : size;
    return *first <= last;
}

/* Chooses the part of a file to send, and adds the headers that say which. */
static void choose_range(http_connection *peer, GString *headers)
{
    struct stat facts = {0};
    fstat(fileno(peer->response.file), &facts);
    uint64_t size = facts.st_size;
    uint64_t first;
    uint64_t end;
    const char *range = http_reader_header(peer->reader, "range");
    peer->end = size;
    g_string_append(headers, "Accept-Ranges: bytes\r\n");
    /* We give no validator, so none that If-Range names is this file's. */
    if (!*range || *http_reader_header(peer->reader, "if-range") ||
        !read_range(range, size, &first, &end))
        return;
    if (first >= end) {
        peer->response.status = 416;
        peer->end = 0;
        g_string_append_printf(headers, "Content-Range: bytes */%" PRIu64 "\r\n", size);
        return;
    }
    peer->response.status = 206;
    peer->sent = first;
    peer->end = end;
    fseeko(peer->response.file, (off_t)first, SEEK_SET);
    g_string_append_printf(headers, "Content-Range: bytes %" PRIu64 "-%" PRIu64 "/%" PRIu64 "\r\n",
                           first, end - 1, size);
}

static void send_piece(http_connection *peer)
{
    GByteArray *output = peer->link->output;
    size_t size = MIN(peer->end - peer->sent, PIECE_BYTES);
    g_byte_array_set_size(output, output->len + size);
    uint8_t *piece = output->data + output->len - size;
    if (peer->response.file && fread(piece, 1, size, peer->response.file) != size)
        tcp_abort(peer->link);
    else if (!peer->response.file && size)
        memcpy(piece, g_bytes_get_region(peer->response.body, 1, peer->sent, size), size);
    peer->sent += size;
    tcp_expire_in(peer->link, SLOW_PEER_SECONDS);
    tcp_flush(peer->link);
}

static void start_sending(http_connection *peer, http_response given)
{
    http_response *response = &peer->response;
    *response = given;
    peer->phase = SENDING;
    peer->sent = 0;
    peer->end = g_bytes_get_size(response->body);
    peer->is_last =
        peer->reader->progress != READ_WHOLE || !http_should_keep_alive(&peer->reader->parser);
    g_autoptr(GString) headers = g_string_new(NULL);
    if (response->file)
        choose_range(peer, headers);
    if (*response->location)
        g_string_append_printf(headers, "Location: %s\r\n",
                               g_strdelimit(response->location, "\r\n", ' '));
    if (response->cross_origin)
        g_string_append(headers, "Access-Control-Allow-Origin: *\r\n"
                                 "Access-Control-Allow-Headers: Authorization, Content-Type\r\n");
    g_autofree char *head = g_strdup_printf(
        "HTTP/1.1 %u %s\r\nContent-Type: %s\r\nContent-Length: %" PRIu64 "\r\n"
        "Cache-Control: no-store\r\nX-Content-Type-Options: nosniff\r\n%sConnection: %s\r\n\r\n",
        response->status, http_status_str(response->status), response->content_type,
        peer->end - peer->sent, headers->str, peer->is_last ? "close" : "keep-alive");
    g_byte_array_append(peer->link->output, (uint8_t *)head, strlen(head));
    if (peer->reader->parser.method == HTTP_HEAD)
        peer->sent = peer->end;
    send_piece(peer);
}

http_deferred *http_defer(const http_request *request)
{
    http_connection *peer = request->connection;
    peer->phase = WAITING;
    peer->ticket = ++peer->server->last_ticket;
    g_hash_table_insert(peer->waiting, &peer->ticket, peer);
    tcp_expire_in(peer->link, DEFERRED_SECONDS);
    http_deferred *deferred = g_new(http_deferred, 1);
    *deferred =
        (http_deferred){.answers = job_queue_ref(peer->server->answers), .ticket = peer->ticket};
    return deferred;
}

void http_answer(http_deferred *deferred, http_response response)
{
    job_queue *answers = deferred->answers;
    deferred->response = response;
    if (!job_queue_push(answers, deferred)) {
        release_response(&response);
        g_free(deferred);
    }
    job_queue_unref(answers);
}

static void deliver_answers(void *context, void **answers, uint32_t count)
{
    const http_server *server = context;
    for (uint32_t index = 0; index < count; index++) {
        g_autofree http_deferred *answer = answers[index];
        http_connection *peer = g_hash_table_lookup(server->waiting, &answer->ticket);
        if (!peer) {
            release_response(&answer->response);
            continue;
        }
        g_hash_table_remove(server->waiting, &answer->ticket);
        answer->response.cross_origin |= peer->response.cross_origin;
        start_sending(peer, answer->response);
    }
}

/* Reading -------------------------------------------------------------------------------------- */

static void forget_connection(void *state)
{
    http_connection *peer = state;
    g_hash_table_remove(peer->waiting, &peer->ticket);
    g_hash_table_unref(peer->waiting);
    release_response(&peer->response);
    http_reader_destroy(peer->reader);
    g_free(peer);
}

static void take_request(http_connection *peer)
{
    const http_handlers *handlers = &peer->server->handlers;
    http_request request = http_reader_describe(peer->reader);
    request.connection = peer;
    tcp_get_addresses(peer->link, &request.local, &request.peer);
    const char *upgrade = http_reader_header(peer->reader, "upgrade");
    if (handlers->opened && g_ascii_strcasecmp(upgrade, "websocket") == 0) {
        const char *key = http_reader_header(peer->reader, "sec-websocket-key");
        websocket_accept(peer->link, handlers, &request, key);
        forget_connection(peer);
        return;
    }
    http_response response = handlers->respond(handlers->router, &request);
    if (peer->phase == WAITING)
        peer->response.cross_origin = response.cross_origin;
    else
        start_sending(peer, response);
}

/* Some clients, .NET's among them, hold back the body for a while unless they are asked. */
static void note_head(http_connection *peer)
{
    static const char go_on[] = "HTTP/1.1 100 Continue\r\n\r\n";
    tcp_renew(peer->link, false);
    tcp_expire_in(peer->link, SLOW_PEER_SECONDS);
    if (peer->reader->progress <= READ_WHOLE && *http_reader_header(peer->reader, "expect")) {
        g_byte_array_append(peer->link->output, (const uint8_t *)go_on, sizeof go_on - 1);
        tcp_flush(peer->link);
    }
}

static void read_request(http_connection *peer)
{
    tcp_link *link = peer->link;
    http_reader *reader = peer->reader;
    bool had_head = reader->progress != READING_HEAD;
    while (reader->progress < READ_WHOLE && link->input->len)
        tcp_consume(link, http_reader_take(reader, link->input->data, link->input->len));
    if (!had_head && reader->progress != READING_HEAD)
        note_head(peer);

    if (reader->progress == READ_HEAD_TOO_LARGE || reader->parser.method == HTTP_CONNECT ||
        (reader->progress < READ_WHOLE && link->input_has_ended))
        tcp_abort(link);
    else if (reader->progress == READ_WHOLE)
        take_request(peer);
    else if (reader->progress == READ_MALFORMED)
        start_sending(peer, http_error(400, "that is not well-formed HTTP"));
    else if (reader->progress > READ_WHOLE)
        start_sending(peer, http_error(reader->progress == READ_BODY_IN_CHUNKS ? 411 : 413,
                                       "send a body of at most %d bytes, with a Content-Length",
                                       HTTP_MAX_BODY));
}

static void advance(void *state)
{
    http_connection *peer = state;
    if (peer->phase == READING) {
        read_request(peer);
    } else if (peer->phase == WAITING || peer->link->writes) {
        return;
    } else if (peer->sent < peer->end) {
        send_piece(peer);
    } else if (peer->is_last) {
        tcp_finish(peer->link);
    } else {
        release_response(&peer->response);
        http_reader_destroy(peer->reader);
        peer->reader = http_reader_create();
        peer->phase = READING;
        tcp_expire_in(peer->link, SLOW_PEER_SECONDS);
        read_request(peer);
    }
}

static bool answer_overdue(void *state)
{
    http_connection *peer = state;
    if (peer->phase != READING || peer->reader->progress != READING_BODY)
        return false;
    start_sending(peer, http_error(408, "send a body within %d s", SLOW_PEER_SECONDS));
    return true;
}

/* The server ----------------------------------------------------------------------------------- */

static void on_accepted(void *context, tcp_link *link)
{
    static const tcp_protocol http = {
        .advance = advance, .reprieve = answer_overdue, .closed = forget_connection};
    http_server *server = context;
    http_connection *peer = g_new(http_connection, 1);
    *peer = (http_connection){.server = server,
                              .waiting = g_hash_table_ref(server->waiting),
                              .link = link,
                              .reader = http_reader_create()};
    link->protocol = &http;
    link->state = peer;
    tcp_expire_in(link, SLOW_PEER_SECONDS);
}

http_server *http_server_open(uv_loop_t *loop, const address *local, const tls_files *tls,
                              const http_handlers *handlers, throng_error *error)
{
    g_autofree http_server *server = g_new0(http_server, 1);
    const tcp_options options = {
        .accepted = on_accepted, .context = server, .most_brief = HTTP_MAX_CONNECTIONS};
    server->tcp = tcp_server_open(loop, local, tls ? tls : &(tls_files){0}, &options, error);
    if (!server->tcp)
        return NULL;
    server->handlers = *handlers;
    server->waiting = g_hash_table_new(g_int64_hash, g_int64_equal);
    server->answers =
        job_queue_open(loop, &(job_queue_options){.run = deliver_answers, .context = server});
    return g_steal_pointer(&server);
}

address http_server_address(const http_server *server)
{
    return tcp_server_address(server->tcp);
}

void http_server_close(http_server *server)
{
    if (!server)
        return;
    job_queue_close(server->answers);
    tcp_server_close(server->tcp);
    g_hash_table_unref(server->waiting);
    g_free(server);
}
