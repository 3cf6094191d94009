#include "server/release/signing.h"

#include <fcntl.h>
#include <glib.h>
#include <sodium.h>
#include <unistd.h>

/* A number is the Unix time in milliseconds, and then so many bits that tell directors apart. The
   time keeps it rising when a world is restored on another machine. */
enum { RANDOM_BITS = 20 };

typedef struct signed_text {
    uint8_t order[offsetof(release_order, signature)];
    char world[128]; /* As its shelf has it. */
} signed_text;

static signed_text text_of(const release_order *order, const char *shelf)
{
    signed_text text = {0};
    memcpy(text.order, order, sizeof text.order);
    g_autofree char *world = g_path_get_basename(shelf);
    g_strlcpy(text.world, world, sizeof text.world);
    return text;
}

static void derive_pair(const uint8_t *cluster_key, uint8_t *public_key, uint8_t *secret_key)
{
    uint8_t seed[crypto_sign_SEEDBYTES];
    crypto_kdf_derive_from_key(seed, sizeof seed, 1, "throng r", cluster_key);
    crypto_sign_seed_keypair(public_key, secret_key, seed);
}

void release_derive_key(const uint8_t *cluster_key, uint8_t *public_key)
{
    derive_pair(cluster_key, public_key, (uint8_t[crypto_sign_SECRETKEYBYTES]){0});
}

bool release_is_genuine(const release_order *order, const char *shelf, const uint8_t *public_key)
{
    const signed_text text = text_of(order, shelf);
    return crypto_sign_verify_detached(order->signature, (const uint8_t *)&text, sizeof text,
                                       public_key) == 0;
}

char *release_newest_path(const char *shelf)
{
    return g_strconcat(shelf, ".newest", NULL);
}

/* None, if the file is damaged or from before new keys. */
static release_order read_newest(const char *shelf, const uint8_t *public_key)
{
    g_autofree char *path = release_newest_path(shelf);
    g_autofree char *bytes = NULL;
    size_t size = 0;
    release_order newest = {0};
    if (g_file_get_contents(path, &bytes, &size, NULL) && size == sizeof newest)
        memcpy(&newest, bytes, size);
    return release_is_genuine(&newest, shelf, public_key) ? newest : (release_order){0};
}

void release_sign(release_order *order, const char *shelf, uint64_t follows,
                  const uint8_t *cluster_key)
{
    uint8_t public_key[RELEASE_KEY_BYTES];
    uint8_t secret_key[crypto_sign_SECRETKEYBYTES];
    derive_pair(cluster_key, public_key, secret_key);
    const release_order newest = read_newest(shelf, public_key);
    uint64_t last_ms = MAX(follows, newest.number) >> RANDOM_BITS;
    uint64_t now_ms = g_get_real_time() / 1000;
    order->number = MAX(now_ms, last_ms + 1) << RANDOM_BITS | randombytes_uniform(1 << RANDOM_BITS);
    const signed_text text = text_of(order, shelf);
    crypto_sign_detached(order->signature, NULL, (const uint8_t *)&text, sizeof text, secret_key);
}

bool release_is_superseded(const release_order *order, const char *shelf, const uint8_t *public_key)
{
    const release_order newest = read_newest(shelf, public_key);
    return order->number < newest.number && memcmp(order->files, newest.files, DIGEST_BYTES) != 0;
}

/* In place, so that a node's ticks wait for no disk. */
void release_note_running(const release_order *order, const char *shelf, const uint8_t *public_key)
{
    if (!release_is_genuine(order, shelf, public_key) ||
        order->number <= read_newest(shelf, public_key).number)
        return;
    g_autofree char *folder = g_path_get_dirname(shelf);
    g_autofree char *path = release_newest_path(shelf);
    g_mkdir_with_parents(folder, 0700);
    int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (file < 0 || write(file, order, sizeof *order) < 0)
        g_printerr("throng: cannot write %s: %s\n", path, g_strerror(errno));
    if (file >= 0)
        close(file);
}
