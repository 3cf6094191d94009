/* Reading requests, and responses ready made. */
#include "platform/net/http.h"

const char *http_query(const http_request *request, const char *name)
{
    return g_environ_getenv(request->query, name);
}

const char *http_bearer(const http_request *request)
{
    const char *header = request->authorization;
    return g_ascii_strncasecmp(header, "Bearer ", 7) == 0 ? header + 7 : "";
}

bool http_is_from_own_page(const http_request *request)
{
    g_autofree char *own_origin = g_strconcat("http://", request->host, NULL);
    g_autofree char *host = NULL;
    g_uri_split_network(own_origin, G_URI_FLAGS_NONE, NULL, &host, NULL, NULL);
    return host && (g_hostname_is_ip_address(host) || strcmp(host, "localhost") == 0) &&
           (request->origin[0] == '\0' || strcmp(request->origin, own_origin) == 0);
}

http_response http_file(const char *content_type, const char *path)
{
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "rbe") : NULL;
    return (http_response){.status = 200,
                           .content_type = content_type,
                           .body = file ? g_bytes_new(NULL, 0) : NULL,
                           .file = file};
}

http_response http_static(const char *content_type, const char *text)
{
    return (http_response){.status = 200,
                           .content_type = content_type,
                           .body = g_bytes_new_static(text, strlen(text))};
}

http_response http_json(unsigned status, json_t *document)
{
    char *text = json_dumps(document, JSON_COMPACT | JSON_REAL_PRECISION(15));
    json_decref(document);
    return (http_response){.status = status,
                           .content_type = "application/json",
                           .body = g_bytes_new_take(text, strlen(text))};
}

http_response http_error(unsigned status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *valid = g_utf8_make_valid(message, -1);
    return http_json(status, json_pack("{ss}", "error", valid));
}

http_response http_failure(const throng_error *error)
{
    return http_error(error->code == THRONG_INVALID ? 400 : 503, "%s", error->message);
}

const char *http_content_type(const char *file_name)
{
    static const char *const types[][2] = {
        {".html", "text/html; charset=utf-8"},
        {".htm", "text/html; charset=utf-8"},
        {".css", "text/css; charset=utf-8"},
        {".js", "text/javascript; charset=utf-8"},
        {".mjs", "text/javascript; charset=utf-8"},
        {".txt", "text/plain; charset=utf-8"},
        {".vtt", "text/vtt; charset=utf-8"},
        {".json", "application/json"},
        {".map", "application/json"},
        {".webmanifest", "application/manifest+json"},
        {".yaml", "application/yaml"},
        {".xml", "application/xml"},
        {".pdf", "application/pdf"},
        {".wasm", "application/wasm"},
        {".avif", "image/avif"},
        {".gif", "image/gif"},
        {".ico", "image/x-icon"},
        {".jpeg", "image/jpeg"},
        {".jpg", "image/jpeg"},
        {".ktx2", "image/ktx2"},
        {".png", "image/png"},
        {".svg", "image/svg+xml"},
        {".webp", "image/webp"},
        {".aac", "audio/aac"},
        {".flac", "audio/flac"},
        {".m4a", "audio/mp4"},
        {".mp3", "audio/mpeg"},
        {".oga", "audio/ogg"},
        {".ogg", "audio/ogg"},
        {".opus", "audio/ogg"},
        {".wav", "audio/wav"},
        {".weba", "audio/webm"},
        {".m4v", "video/mp4"},
        {".mov", "video/quicktime"},
        {".mp4", "video/mp4"},
        {".ogv", "video/ogg"},
        {".webm", "video/webm"},
        {".otf", "font/otf"},
        {".ttf", "font/ttf"},
        {".woff", "font/woff"},
        {".woff2", "font/woff2"},
        {".glb", "model/gltf-binary"},
        {".gltf", "model/gltf+json"},
    };
    const char *ending = strrchr(file_name, '.');
    for (size_t index = 0; ending && index < G_N_ELEMENTS(types); index++) {
        if (g_ascii_strcasecmp(ending, types[index][0]) == 0)
            return types[index][1];
    }
    return "application/octet-stream";
}
