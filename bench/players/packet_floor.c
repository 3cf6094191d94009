/* The least that a server can spend on a player in a tick: one seal, one send, one receive and one
   open, with a socket for each player as in the real thing. Prints it in microseconds.
   Usage: packet_floor PLAYERS SNAPSHOT_BYTES */
#include "base/clock.h"
#include "base/memory.h"

#include <netinet/in.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

enum { TICKS = 50, REPLY_BYTES = 20, MOST_BYTES = 1200, PLAYERS_A_BATCH = 128, MAC_BYTES = 16 };

static const uint8_t key[crypto_aead_chacha20poly1305_ietf_KEYBYTES];
static const uint8_t nonce[crypto_aead_chacha20poly1305_ietf_NPUBBYTES];

typedef struct endpoint {
    int socket;
    struct sockaddr_in place;
} endpoint;

static endpoint open_endpoint(void)
{
    endpoint opened = {socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK, 0),
                       {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}}};
    socklen_t size = sizeof opened.place;
    if (bind(opened.socket, (struct sockaddr *)&opened.place, size) ||
        getsockname(opened.socket, (struct sockaddr *)&opened.place, &size)) {
        perror("packet_floor");
        exit(EXIT_FAILURE);
    }
    return opened;
}

static void seal_and_send(const endpoint *from, const endpoint *to, size_t size)
{
    static const uint8_t plain[MOST_BYTES];
    uint8_t sealed[MOST_BYTES + MAC_BYTES];
    crypto_aead_chacha20poly1305_ietf_encrypt(sealed, NULL, plain, size, NULL, 0, NULL, nonce, key);
    sendto(from->socket, sealed, size + MAC_BYTES, 0, (const struct sockaddr *)&to->place,
           sizeof to->place);
}

static void receive_and_open(const endpoint *at)
{
    uint8_t packet[MOST_BYTES + MAC_BYTES];
    ssize_t size = recv(at->socket, packet, sizeof packet, 0);
    if (size < 0 || crypto_aead_chacha20poly1305_ietf_decrypt(packet, NULL, NULL, packet, size,
                                                              NULL, 0, nonce, key)) {
        fputs("packet_floor: a packet was lost\n", stderr);
        exit(EXIT_FAILURE);
    }
}

int main(int argc, char **argv)
{
    long count = argc == 3 ? strtol(argv[1], NULL, 10) : 0;
    long snapshot_bytes = argc == 3 ? strtol(argv[2], NULL, 10) : 0;
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    if (count < 1 || snapshot_bytes < 1 || snapshot_bytes > MOST_BYTES || sodium_init() < 0 ||
        setrlimit(RLIMIT_NOFILE, &files))
        return 2;
    endpoint server = open_endpoint();
    endpoint *players = memory_new(count, sizeof *players);
    for (long index = 0; index < count; index++)
        players[index] = open_endpoint();

    double seconds = 0;
    for (int tick = 0; tick < TICKS; tick++) {
        for (long first = 0; first < count; first += PLAYERS_A_BATCH) {
            long end = first + PLAYERS_A_BATCH < count ? first + PLAYERS_A_BATCH : count;
            for (long index = first; index < end; index++)
                seal_and_send(&players[index], &server, REPLY_BYTES);
            double began = clock_thread_cpu_seconds();
            for (long index = first; index < end; index++) {
                receive_and_open(&server);
                seal_and_send(&server, &players[index], snapshot_bytes);
            }
            seconds += clock_thread_cpu_seconds() - began;
            for (long index = first; index < end; index++)
                receive_and_open(&players[index]);
        }
    }
    printf("%f\n", seconds * 1e6 / TICKS / (double)count);
    free(players);
    return 0;
}
