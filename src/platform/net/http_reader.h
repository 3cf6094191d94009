/* Reads one HTTP request from bytes as they come, with http-parser. */
#pragma once

#include "platform/net/http.h"

#include <http_parser.h>

typedef enum http_progress {
    READING_HEAD,
    READING_BODY,
    READ_WHOLE,
    READ_MALFORMED,
    READ_HEAD_TOO_LARGE,
    READ_BODY_TOO_LARGE,
    READ_BODY_IN_CHUNKS,
} http_progress;

typedef struct http_reader {
    http_parser parser;
    http_progress progress;
    size_t head_bytes;
    GString *target, *body;
    GHashTable *headers;   /* By their names in lower case. */
    GString *name, *value; /* Of the header that is being read. */
    bool has_value;
    char *path;
    char **query;
} http_reader;

http_reader *http_reader_create(void);
void http_reader_destroy(http_reader *reader);

/* Returns how many of the bytes belong to this request. Call it only while it is reading. */
size_t http_reader_take(http_reader *reader, const uint8_t *bytes, size_t size);
/* "" if it is absent. */
const char *http_reader_header(const http_reader *reader, const char *name);
/* Of a whole request, which it points into. Leaves out the addresses. */
http_request http_reader_describe(const http_reader *reader);
