#include "net/udp.h"

#include "base/error.h"
#include "base/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BATCH = 64, MOST_BATCHES = 64, SYSTEM_BUFFER_BYTES = 8 << 20, REST_MS = 2 };

struct udp_socket {
    int descriptor;
    uv_poll_t poll;
    uv_timer_t rest;
    udp_receiver *receive;
    void *user;
    struct mmsghdr headers[BATCH];
    struct iovec vectors[BATCH];
    struct sockaddr_storage senders[BATCH];
    uint8_t datagrams[BATCH][UDP_MAX_DATAGRAM];
};

void udp_drain(udp_socket *udp)
{
    /* Bounded, so that a flood cannot keep the loop from its other work. */
    for (int batch = 0; batch < MOST_BATCHES; batch++) {
        int count = recvmmsg(udp->descriptor, udp->headers, BATCH, MSG_DONTWAIT, NULL);
        for (int index = 0; index < count; index++) {
            address from = address_from_socket(&udp->senders[index]);
            udp->receive(udp->user, &from, udp->datagrams[index], udp->headers[index].msg_len);
        }
        if (count < BATCH)
            return;
    }
}

static void on_readable(uv_poll_t *poll, int status, int events);

static void on_rested(uv_timer_t *timer)
{
    udp_socket *udp = timer->data;
    uv_poll_start(&udp->poll, UV_READABLE, on_readable);
}

/* Waking for each datagram costs more than handling it, so let a batch gather after each read. */
static void on_readable(uv_poll_t *poll, int status, int events)
{
    (void)status;
    (void)events;
    udp_socket *udp = poll->data;
    uv_poll_stop(poll);
    uv_timer_start(&udp->rest, on_rested, REST_MS, 0);
    udp_drain(udp);
}

static int bind_socket(const address *local)
{
    struct sockaddr_storage place;
    socklen_t size = address_to_socket(local, &place);
    int descriptor = socket(place.ss_family, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (descriptor < 0)
        return -errno;
    /* The system caps these at net.core.rmem_max and wmem_max. */
    int bytes = SYSTEM_BUFFER_BYTES;
    setsockopt(descriptor, SOL_SOCKET, SO_RCVBUF, &bytes, sizeof bytes);
    setsockopt(descriptor, SOL_SOCKET, SO_SNDBUF, &bytes, sizeof bytes);
    if (bind(descriptor, (struct sockaddr *)&place, size) == 0)
        return descriptor;
    int cause = errno;
    close(descriptor);
    return -cause;
}

udp_socket *udp_open(uv_loop_t *loop, const address *local, udp_receiver *receive, void *user,
                     throng_error *error)
{
    int descriptor = bind_socket(local);
    if (descriptor < 0) {
        error_set(error, THRONG_FAILED, "cannot listen for UDP on %s: %s; choose another address",
                  address_format(local).text, uv_strerror(descriptor));
        return NULL;
    }
    udp_socket *udp = memory_new(1, sizeof *udp);
    udp->descriptor = descriptor;
    udp->receive = receive;
    udp->user = user;
    for (int index = 0; index < BATCH; index++) {
        udp->vectors[index] = (struct iovec){udp->datagrams[index], UDP_MAX_DATAGRAM};
        udp->headers[index].msg_hdr = (struct msghdr){.msg_name = &udp->senders[index],
                                                      .msg_namelen = sizeof udp->senders[index],
                                                      .msg_iov = &udp->vectors[index],
                                                      .msg_iovlen = 1};
    }
    uv_poll_init(loop, &udp->poll, descriptor);
    uv_timer_init(loop, &udp->rest);
    udp->poll.data = udp->rest.data = udp;
    uv_poll_start(&udp->poll, UV_READABLE, on_readable);
    return udp;
}

static void on_all_closed(uv_handle_t *handle)
{
    free(handle->data);
}

static void on_poll_closed(uv_handle_t *handle)
{
    udp_socket *udp = handle->data;
    close(udp->descriptor);
    uv_close((uv_handle_t *)&udp->rest, on_all_closed);
}

void udp_close(udp_socket *udp)
{
    if (!udp)
        return;
    uv_timer_stop(&udp->rest);
    uv_close((uv_handle_t *)&udp->poll, on_poll_closed);
}

address udp_address(const udp_socket *udp)
{
    struct sockaddr_storage place = {0};
    socklen_t size = sizeof place;
    getsockname(udp->descriptor, (struct sockaddr *)&place, &size);
    return address_from_socket(&place);
}

bool udp_send(udp_socket *udp, const address *to, const void *bytes, size_t size)
{
    struct sockaddr_storage place;
    socklen_t place_size = address_to_socket(to, &place);
    return sendto(udp->descriptor, bytes, size, 0, (struct sockaddr *)&place, place_size) >= 0;
}
