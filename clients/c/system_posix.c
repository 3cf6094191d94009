#include "c/system.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

uint64_t system_now_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
}

static bool set_up(int udp)
{
#ifdef SO_NOSIGPIPE
    /* iOS takes a suspended app's sockets away, and would signal the next send. */
    setsockopt(udp, SOL_SOCKET, SO_NOSIGPIPE, &(int){1}, sizeof(int));
#endif
    return fcntl(udp, F_SETFL, O_NONBLOCK) == 0 && fcntl(udp, F_SETFD, FD_CLOEXEC) == 0;
}

system_socket system_open_socket(const address *to, throng_error *error)
{
    struct sockaddr_storage place;
    socklen_t size = address_to_socket(to, &place);
    int udp = socket(place.ss_family, SOCK_DGRAM, 0);
    if (udp >= 0 && set_up(udp) && connect(udp, (struct sockaddr *)&place, size) == 0)
        return udp;
    const char *cause = strerror(errno);
    error_set(error, THRONG_FAILED, "cannot open a UDP socket to %s: %s", address_format(to).text,
              cause);
    system_close_socket(udp);
    return NO_SOCKET;
}

void system_close_socket(system_socket udp)
{
    if (udp != NO_SOCKET)
        close((int)udp);
}

void system_send(system_socket udp, const uint8_t *bytes, size_t size)
{
    send((int)udp, bytes, size, 0);
}

bool system_receive(system_socket udp, uint8_t *bytes, size_t capacity, size_t *size)
{
    ssize_t received = recv((int)udp, bytes, capacity, 0);
    *size = (size_t)received;
    return received >= 0;
}
