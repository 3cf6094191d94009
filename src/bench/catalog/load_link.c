#include "bench/catalog/load_link.h"

#include "base/error.h"

#include <errno.h>
#include <glib.h>

#define LENGTH_HEADER "Content-Length: "

static bool fail(throng_error *error)
{
    return error_set(error, THRONG_FAILED, "the server is out of reach: %s", g_strerror(errno));
}

bool load_link_open(load_link *link, const address *server, throng_error *error)
{
    struct sockaddr_storage place;
    socklen_t size = address_to_socket(server, &place);
    *link = (load_link){socket(place.ss_family, SOCK_STREAM | SOCK_CLOEXEC, 0)};
    return (link->socket >= 0 && connect(link->socket, (struct sockaddr *)&place, size) == 0) ||
           fail(error);
}

bool load_link_post(load_link *link, const char *path, const char *key, json_t *body,
                    throng_error *error)
{
    g_autofree char *text = json_dumps(body, JSON_COMPACT);
    json_decref(body);
    g_autofree char *request =
        g_strdup_printf("POST %s HTTP/1.1\r\nHost: throng\r\nAuthorization: Bearer %s\r\n"
                        "Content-Type: application/json\r\n" LENGTH_HEADER "%zu\r\n\r\n%s",
                        path, key, strlen(text), text);
    link->size = 0;
    size_t size = strlen(request);
    return send(link->socket, request, size, MSG_NOSIGNAL) == (ssize_t)size || fail(error);
}

bool load_link_read(load_link *link, json_t **reply, throng_error *error)
{
    errno = ECONNRESET;
    ssize_t size =
        recv(link->socket, link->received + link->size, sizeof link->received - link->size - 1, 0);
    if (size <= 0)
        return fail(error);
    link->size += size;
    link->received[link->size] = '\0';
    const char *body = strstr(link->received, "\r\n\r\n");
    const char *length = strstr(link->received, LENGTH_HEADER);
    if (!body || !length || strlen(body + 4) < strtoul(length + strlen(LENGTH_HEADER), NULL, 10))
        return true;
    if (g_str_has_prefix(link->received, "HTTP/1.1 200"))
        *reply = json_loads(body + 4, 0, NULL);
    return *reply || error_set(error, THRONG_FAILED, "the server answered %s", body + 4);
}
