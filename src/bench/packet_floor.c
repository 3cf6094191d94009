#include "bench/packet_floor.h"

#include "base/clock.h"
#include "base/memory.h"

#include <math.h>
#include <netinet/in.h>
#include <sodium.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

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
    if (bind(opened.socket, (struct sockaddr *)&opened.place, size) == 0)
        getsockname(opened.socket, (struct sockaddr *)&opened.place, &size);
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

static bool receive_and_open(const endpoint *at)
{
    uint8_t packet[MOST_BYTES + MAC_BYTES];
    ssize_t size = recv(at->socket, packet, sizeof packet, 0);
    return size >= 0 && !crypto_aead_chacha20poly1305_ietf_decrypt(packet, NULL, NULL, packet, size,
                                                                   NULL, 0, nonce, key);
}

/* Returns the server's seconds. */
static double serve_batch(const endpoint *server, const endpoint *players, uint32_t count,
                          size_t size)
{
    bool ok = true;
    for (uint32_t index = 0; index < count; index++)
        seal_and_send(&players[index], server, REPLY_BYTES);
    double began = clock_thread_cpu_seconds();
    for (uint32_t index = 0; index < count; index++) {
        ok &= receive_and_open(server);
        seal_and_send(server, &players[index], size);
    }
    double seconds = clock_thread_cpu_seconds() - began;
    for (uint32_t index = 0; index < count; index++)
        ok &= receive_and_open(&players[index]);
    return ok ? seconds : NAN;
}

double packet_floor_us(uint32_t players, uint32_t snapshot_bytes)
{
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    if (snapshot_bytes > MOST_BYTES || sodium_init() < 0 || setrlimit(RLIMIT_NOFILE, &files))
        return NAN;
    endpoint server = open_endpoint();
    endpoint *ends = memory_new(players, sizeof *ends);
    for (uint32_t index = 0; index < players; index++)
        ends[index] = open_endpoint();
    double seconds = 0;
    for (int tick = 0; tick < TICKS; tick++) {
        for (uint32_t first = 0; first < players; first += PLAYERS_A_BATCH) {
            uint32_t count = players - first < PLAYERS_A_BATCH ? players - first : PLAYERS_A_BATCH;
            seconds += serve_batch(&server, ends + first, count, snapshot_bytes);
        }
    }
    for (uint32_t index = 0; index < players; index++)
        close(ends[index].socket);
    close(server.socket);
    free(ends);
    return seconds * 1e6 / TICKS / players;
}
