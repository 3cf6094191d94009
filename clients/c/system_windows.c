#include "c/system.h"

#include "base/error.h"

#include <winsock2.h>

/* Windows' default of 64 KiB would lose part of a crowd's snapshots during one slow frame. */
enum { RECEIVE_BUFFER_BYTES = 256 << 10 };

uint64_t system_now_us(void)
{
    LARGE_INTEGER count;
    LARGE_INTEGER frequency;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&frequency);
    uint64_t seconds = (uint64_t)(count.QuadPart / frequency.QuadPart);
    uint64_t rest = (uint64_t)(count.QuadPart % frequency.QuadPart);
    return seconds * 1000000 + rest * 1000000 / (uint64_t)frequency.QuadPart;
}

static bool set_up(SOCKET udp)
{
    int room = RECEIVE_BUFFER_BYTES;
    setsockopt(udp, SOL_SOCKET, SO_RCVBUF, (const char *)&room, sizeof room);
    return ioctlsocket(udp, FIONBIO, &(u_long){1}) == 0;
}

/* Winsock counts its users, so each socket starts it, and stops it when closed. */
system_socket system_open_socket(const address *to, throng_error *error)
{
    WSADATA version;
    int failure = WSAStartup(MAKEWORD(2, 2), &version);
    if (!failure) {
        struct sockaddr_storage place;
        socklen_t size = address_to_socket(to, &place);
        SOCKET udp =
            WSASocketW(place.ss_family, SOCK_DGRAM, 0, NULL, 0, WSA_FLAG_NO_HANDLE_INHERIT);
        if (udp != INVALID_SOCKET && set_up(udp) &&
            connect(udp, (struct sockaddr *)&place, size) == 0)
            return (system_socket)udp;
        failure = WSAGetLastError();
        if (udp != INVALID_SOCKET)
            closesocket(udp);
        WSACleanup();
    }
    error_set(error, THRONG_FAILED, "cannot open a UDP socket to %s: Winsock error %d",
              address_format(to).text, failure);
    return NO_SOCKET;
}

void system_close_socket(system_socket udp)
{
    if (udp == NO_SOCKET)
        return;
    closesocket((SOCKET)udp);
    WSACleanup();
}

void system_send(system_socket udp, const uint8_t *bytes, size_t size)
{
    send((SOCKET)udp, (const char *)bytes, (int)size, 0);
}

bool system_receive(system_socket udp, uint8_t *bytes, size_t capacity, size_t *size)
{
    int received = recv((SOCKET)udp, (char *)bytes, (int)capacity, 0);
    *size = (size_t)received;
    return received >= 0;
}
