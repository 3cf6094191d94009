#include "platform/net/local_socket.h"

#include "base/error.h"

#include <glib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum { READ_BYTES = 1 << 16 };

struct local_socket {
    uv_pipe_t pipe;
    local_handlers handlers;
    buffer arrived;
};

typedef struct local_write {
    uv_write_t request;
    uint32_t size;
    buffer record;
} local_write;

static void give_room(uv_handle_t *handle, size_t suggested, uv_buf_t *room)
{
    (void)suggested;
    buffer *arrived = &((local_socket *)handle)->arrived;
    ARRAY_RESERVE(*arrived, arrived->count + READ_BYTES);
    *room =
        uv_buf_init((char *)arrived->items + arrived->count, arrived->capacity - arrived->count);
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *room)
{
    (void)room;
    local_socket *self = (local_socket *)stream;
    if (size < 0) {
        uv_read_stop(stream);
        if (self->handlers.ended)
            self->handlers.ended(self->handlers.user);
        return;
    }
    self->arrived.count += (uint32_t)size;
    cursor rest = cursor_over(self->arrived.items, self->arrived.count);
    for (cursor next = rest;; rest = next) {
        cursor record = take_span(&next, take_u32(&next));
        if (next.failed)
            break;
        self->handlers.take(self->handlers.user, record);
    }
    if (rest.left < self->arrived.count)
        buffer_consume(&self->arrived, self->arrived.count - rest.left);
}

/* Such a name has no permissions, so each side checks the other's user. */
static local_socket *adopt(uv_loop_t *loop, int descriptor, local_handlers handlers)
{
    struct ucred other;
    if (getsockopt(descriptor, SOL_SOCKET, SO_PEERCRED, &other, &(socklen_t){sizeof other}) != 0 ||
        other.uid != geteuid()) {
        close(descriptor);
        return NULL;
    }
    local_socket *self = g_new0(local_socket, 1);
    self->handlers = handlers;
    uv_pipe_init(loop, &self->pipe, 0);
    uv_pipe_open(&self->pipe, descriptor);
    uv_read_start((uv_stream_t *)&self->pipe, give_room, on_read);
    return self;
}

static struct sockaddr_un address_of(const char *name)
{
    struct sockaddr_un place = {.sun_family = AF_UNIX};
    g_strlcpy(place.sun_path + 1, name, sizeof place.sun_path - 1);
    return place;
}

int local_socket_listen(char name[LOCAL_NAME_BYTES], throng_error *error)
{
    g_autofree char *unique = g_uuid_string_random();
    g_snprintf(name, LOCAL_NAME_BYTES, "throng-%s", unique);
    struct sockaddr_un place = address_of(name);
    int descriptor = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (descriptor >= 0 && bind(descriptor, (struct sockaddr *)&place, sizeof place) == 0 &&
        listen(descriptor, SOMAXCONN) == 0)
        return descriptor;
    error_set(error, THRONG_FAILED, "cannot listen on a local socket: %s", g_strerror(errno));
    if (descriptor >= 0)
        close(descriptor);
    return -1;
}

local_socket *local_socket_accept(uv_loop_t *loop, int listening, local_handlers handlers)
{
    int descriptor = accept4(listening, NULL, NULL, SOCK_CLOEXEC);
    return descriptor < 0 ? NULL : adopt(loop, descriptor, handlers);
}

local_socket *local_socket_connect(uv_loop_t *loop, const char *name, local_handlers handlers)
{
    struct sockaddr_un place = address_of(name);
    int descriptor = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (descriptor < 0)
        return NULL;
    if (connect(descriptor, (struct sockaddr *)&place, sizeof place) == 0)
        return adopt(loop, descriptor, handlers);
    close(descriptor);
    return NULL;
}

static void on_closed(uv_handle_t *handle)
{
    free(((local_socket *)handle)->arrived.items);
    g_free(handle);
}

void local_socket_close(local_socket *self)
{
    if (self)
        uv_close((uv_handle_t *)&self->pipe, on_closed);
}

static void on_written(uv_write_t *request, int status)
{
    (void)status;
    free(((local_write *)request)->record.items);
    g_free(request);
}

void local_socket_send(local_socket *self, buffer *record)
{
    local_write *sending = g_new(local_write, 1);
    sending->record = *record;
    sending->size = record->count;
    *record = (buffer){0};
    const uv_buf_t parts[] = {uv_buf_init((char *)&sending->size, sizeof sending->size),
                              uv_buf_init((char *)sending->record.items, sending->size)};
    if (uv_write(&sending->request, (uv_stream_t *)&self->pipe, parts, COUNT_OF(parts), on_written))
        on_written(&sending->request, 0);
}

size_t local_socket_unsent(const local_socket *self)
{
    return uv_stream_get_write_queue_size((const uv_stream_t *)&self->pipe);
}
