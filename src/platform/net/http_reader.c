#include "platform/net/http_reader.h"

enum { MOST_HEAD_BYTES = 16 << 10, MOST_HOST_BYTES = 255 };

http_reader *http_reader_create(void)
{
    http_reader *reader = g_new(http_reader, 1);
    *reader =
        (http_reader){.target = g_string_new(NULL),
                      .body = g_string_new(NULL),
                      .headers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                      .name = g_string_new(NULL),
                      .value = g_string_new(NULL)};
    http_parser_init(&reader->parser, HTTP_REQUEST);
    reader->parser.data = reader;
    return reader;
}

void http_reader_destroy(http_reader *reader)
{
    g_string_free(reader->target, TRUE);
    g_string_free(reader->body, TRUE);
    g_hash_table_unref(reader->headers);
    g_string_free(reader->name, TRUE);
    g_string_free(reader->value, TRUE);
    g_free(reader->path);
    g_strfreev(reader->query);
    g_free(reader);
}

const char *http_reader_header(const http_reader *reader, const char *name)
{
    const char *value = g_hash_table_lookup(reader->headers, name);
    return value ? value : "";
}

static int on_target(http_parser *parser, const char *text, size_t size)
{
    const http_reader *reader = parser->data;
    g_string_append_len(reader->target, text, (gssize)size);
    return 0;
}

static void end_header(http_reader *reader)
{
    if (!reader->has_value)
        return;
    g_hash_table_replace(reader->headers, g_ascii_strdown(reader->name->str, -1),
                         g_strchomp(g_strdup(reader->value->str)));
    g_string_truncate(reader->name, 0);
    g_string_truncate(reader->value, 0);
    reader->has_value = false;
}

static int on_name(http_parser *parser, const char *text, size_t size)
{
    http_reader *reader = parser->data;
    end_header(reader);
    g_string_append_len(reader->name, text, (gssize)size);
    return 0;
}

static int on_value(http_parser *parser, const char *text, size_t size)
{
    http_reader *reader = parser->data;
    g_string_append_len(reader->value, text, (gssize)size);
    reader->has_value = true;
    return 0;
}

static char *copy_part(const char *url, const struct http_parser_url *parts, int part)
{
    return g_strndup(url + parts->field_data[part].off, parts->field_data[part].len);
}

static bool split_target(http_reader *reader)
{
    struct http_parser_url parts;
    http_parser_url_init(&parts);
    if (http_parser_parse_url(reader->target->str, reader->target->len, false, &parts))
        return false;
    reader->path = copy_part(reader->target->str, &parts, UF_PATH);
    g_autofree char *query = copy_part(reader->target->str, &parts, UF_QUERY);
    reader->query = g_strsplit(g_strdelimit(query, "+", ' '), "&", -1);
    for (char **pair = reader->query; *pair; pair++) {
        /* A link to a page may carry any query, so a bad one is no reason to refuse it. */
        g_autofree char *raw = *pair;
        g_autofree char *decoded = g_uri_unescape_string(raw, NULL);
        *pair = g_utf8_make_valid(decoded ? decoded : raw, -1);
    }
    return true;
}

static int on_head(http_parser *parser)
{
    http_reader *reader = parser->data;
    end_header(reader);
    if (parser->uses_transfer_encoding)
        reader->progress = READ_BODY_IN_CHUNKS;
    else if (parser->flags & F_CONTENTLENGTH && parser->content_length > HTTP_MAX_BODY)
        reader->progress = READ_BODY_TOO_LARGE;
    else
        reader->progress = split_target(reader) ? READING_BODY : READ_MALFORMED;
    return reader->progress == READING_BODY ? 0 : -1;
}

static int on_body(http_parser *parser, const char *bytes, size_t size)
{
    const http_reader *reader = parser->data;
    g_string_append_len(reader->body, bytes, (gssize)size);
    return 0;
}

static int on_end(http_parser *parser)
{
    http_reader *reader = parser->data;
    reader->progress = READ_WHOLE;
    http_parser_pause(parser, true);
    return 0;
}

size_t http_reader_take(http_reader *reader, const uint8_t *bytes, size_t size)
{
    static const http_parser_settings callbacks = {.on_url = on_target,
                                                   .on_header_field = on_name,
                                                   .on_header_value = on_value,
                                                   .on_headers_complete = on_head,
                                                   .on_body = on_body,
                                                   .on_message_complete = on_end};
    if (reader->progress == READING_HEAD)
        size = MIN(size, MOST_HEAD_BYTES - reader->head_bytes);
    size_t taken = http_parser_execute(&reader->parser, &callbacks, (const char *)bytes, size);
    enum http_errno fault = HTTP_PARSER_ERRNO(&reader->parser);
    if (reader->progress != READING_HEAD)
        return taken;
    reader->head_bytes += taken;
    if (fault == HPE_INVALID_CONTENT_LENGTH)
        reader->progress = READ_BODY_TOO_LARGE;
    else if (fault != HPE_OK)
        reader->progress = READ_MALFORMED;
    else if (reader->head_bytes == MOST_HEAD_BYTES)
        reader->progress = READ_HEAD_TOO_LARGE;
    return taken;
}

http_request http_reader_describe(const http_reader *reader)
{
    enum http_method method = reader->parser.method;
    const char *host = http_reader_header(reader, "host");
    return (http_request){.method = http_method_str(method == HTTP_HEAD ? HTTP_GET : method),
                          .path = reader->path,
                          .query = reader->query,
                          .host = strlen(host) <= MOST_HOST_BYTES ? host : "",
                          .origin = http_reader_header(reader, "origin"),
                          .authorization = http_reader_header(reader, "authorization"),
                          .body = reader->body->str,
                          .body_size = reader->body->len};
}
