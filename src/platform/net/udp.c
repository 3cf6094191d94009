#include "platform/net/udp.h"

#include "base/error.h"
#include "base/memory.h"

#include <errno.h>
#include <netinet/udp.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BATCH = 64, MOST_BATCHES = 64, SYSTEM_BUFFER_BYTES = 8 << 20, REST_MS = 2 };

/* The system takes at most 64 segments in one send, and 64 KiB. */
enum { MOST_SEGMENTS = 40 };

/* Has the system cut one send into datagrams of this size, of which the last may be shorter. */
typedef union segment_size {
    struct cmsghdr head;
    uint8_t room[CMSG_SPACE(sizeof(uint16_t))];
} segment_size;

typedef struct datagram_batch {
    struct mmsghdr headers[BATCH];
    struct iovec vectors[BATCH];
    struct sockaddr_storage peers[BATCH];
    uint8_t bytes[BATCH * UDP_MAX_DATAGRAM];
} datagram_batch;

struct udp_socket {
    int descriptor;
    uv_poll_t poll;
    uv_timer_t rest;
    udp_receiver *receive;
    void *user;
    datagram_batch incoming, outgoing;
    unsigned queued, queued_bytes, dropped;
    bool segments; /* Datagrams in a row to one address go in one send. */
    uint16_t first_sizes[BATCH];
    segment_size controls[BATCH];
};

static void prepare_batch(datagram_batch *batch)
{
    for (int index = 0; index < BATCH; index++) {
        batch->vectors[index] =
            (struct iovec){batch->bytes + index * UDP_MAX_DATAGRAM, UDP_MAX_DATAGRAM};
        batch->headers[index].msg_hdr = (struct msghdr){.msg_name = &batch->peers[index],
                                                        .msg_namelen = sizeof batch->peers[index],
                                                        .msg_iov = &batch->vectors[index],
                                                        .msg_iovlen = 1};
    }
}

void udp_drain(udp_socket *udp)
{
    datagram_batch *in = &udp->incoming;
    /* Bounded, so that a flood cannot keep the loop from its other work. */
    for (int batch = 0; batch < MOST_BATCHES; batch++) {
        int count = recvmmsg(udp->descriptor, in->headers, BATCH, MSG_DONTWAIT, NULL);
        for (int index = 0; index < count; index++) {
            address from = address_from_socket(&in->peers[index]);
            udp->receive(udp->user, &from, in->vectors[index].iov_base, in->headers[index].msg_len);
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
    udp->segments = setsockopt(descriptor, SOL_UDP, UDP_SEGMENT, &(int){0}, sizeof(int)) == 0;
    prepare_batch(&udp->incoming);
    prepare_batch(&udp->outgoing);
    uv_poll_init(loop, &udp->poll, descriptor);
    uv_timer_init(loop, &udp->rest);
    udp->poll.data = udp;
    udp->rest.data = udp;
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
    udp_flush(udp);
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

static void send_singly(udp_socket *udp, unsigned index)
{
    const struct msghdr *head = &udp->outgoing.headers[index].msg_hdr;
    const uint8_t *bytes = head->msg_iov->iov_base;
    for (size_t left = head->msg_iov->iov_len; left;) {
        size_t size = left < udp->first_sizes[index] ? left : udp->first_sizes[index];
        udp->dropped +=
            sendto(udp->descriptor, bytes, size, 0, head->msg_name, head->msg_namelen) < 0;
        bytes += size;
        left -= size;
    }
}

static void send_queued(udp_socket *udp)
{
    for (unsigned done = 0; done < udp->queued;) {
        int sent = sendmmsg(udp->descriptor, udp->outgoing.headers + done, udp->queued - done, 0);
        if (sent < 1 && udp->outgoing.headers[done].msg_hdr.msg_controllen) {
            /* The device cannot segment; or else this one route cannot. */
            udp->segments &= errno != EIO;
            send_singly(udp, done);
        } else {
            udp->dropped += sent < 1;
        }
        done += sent < 1 ? 1 : (unsigned)sent;
    }
    udp->queued = 0;
    udp->queued_bytes = 0;
}

/* Adds the datagram that was queued last to the send before it, if it can go with that. */
static bool join_last(udp_socket *udp, size_t size)
{
    if (!udp->segments || !udp->queued || !size)
        return false;
    unsigned last = udp->queued - 1;
    struct msghdr *head = &udp->outgoing.headers[last].msg_hdr;
    const struct msghdr *next = &udp->outgoing.headers[udp->queued].msg_hdr;
    size_t each = udp->first_sizes[last];
    if (size > each || head->msg_iov->iov_len % each ||
        head->msg_iov->iov_len >= MOST_SEGMENTS * each || head->msg_namelen != next->msg_namelen ||
        memcmp(head->msg_name, next->msg_name, head->msg_namelen) != 0)
        return false;
    head->msg_iov->iov_len += size;
    segment_size *control = &udp->controls[last];
    control->head = (struct cmsghdr){
        .cmsg_len = CMSG_LEN(sizeof(uint16_t)), .cmsg_level = SOL_UDP, .cmsg_type = UDP_SEGMENT};
    memcpy(CMSG_DATA(&control->head), &udp->first_sizes[last], sizeof(uint16_t));
    head->msg_control = control;
    head->msg_controllen = sizeof *control;
    return true;
}

void udp_queue(udp_socket *udp, const address *to, const void *bytes, size_t size)
{
    datagram_batch *out = &udp->outgoing;
    if (udp->queued == BATCH || udp->queued_bytes + size > sizeof out->bytes)
        send_queued(udp);
    struct msghdr *head = &out->headers[udp->queued].msg_hdr;
    head->msg_namelen = address_to_socket(to, &out->peers[udp->queued]);
    head->msg_controllen = 0;
    out->vectors[udp->queued] =
        (struct iovec){memcpy(out->bytes + udp->queued_bytes, bytes, size), size};
    udp->first_sizes[udp->queued] = (uint16_t)size;
    udp->queued_bytes += size;
    udp->queued += !join_last(udp, size);
}

unsigned udp_flush(udp_socket *udp)
{
    send_queued(udp);
    unsigned dropped = udp->dropped;
    udp->dropped = 0;
    return dropped;
}
