#include "overlay/host/key_file.h"

#include "base/error.h"

#include <errno.h>
#include <glib.h>
#include <sodium.h>
#include <stdio.h>
#include <unistd.h>

#define KEY_NAME "throng-overlay-key-"
static const char prefix[] = KEY_NAME "1:";

bool key_file_ensure(const char *path, throng_error *error)
{
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    uint8_t key[THRONG_OVERLAY_KEY_BYTES];
    char digits[2 * sizeof key + 1];
    randombytes_buf(key, sizeof key);
    sodium_bin2hex(digits, sizeof digits, key, sizeof key);
    g_autofree char *text = g_strconcat(prefix, digits, "\n", NULL);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *draft = g_strdup_printf("%s.%d", path, getpid());
    g_mkdir_with_parents(folder, 0700);
    g_autoptr(GError) problem = NULL;
    if (!g_file_set_contents_full(draft, text, -1, G_FILE_SET_CONTENTS_DURABLE, 0600, &problem))
        return error_set(error, THRONG_FAILED, "cannot make the key: %s", problem->message);
    /* Unlike a rename, a link never replaces a key that another peer has just made. */
    int failure = link(draft, path) == 0 ? 0 : errno;
    unlink(draft);
    return failure == 0 || failure == EEXIST ||
           error_set(error, THRONG_FAILED, "cannot make %s: %s", path, g_strerror(failure));
}

bool key_file_read(const char *path, uint8_t key[THRONG_OVERLAY_KEY_BYTES], throng_error *error)
{
    FILE *file = fopen(path, "r");
    if (!file)
        return error_set(error, THRONG_INVALID,
                         "%s: %s; to join a world, copy its key file from a member", path,
                         g_strerror(errno));
    char text[256] = {0};
    size_t size = fread(text, 1, sizeof text - 1, file);
    fclose(file);
    const char *named = strstr(text, KEY_NAME);
    guint64 version = named ? g_ascii_strtoull(named + strlen(KEY_NAME), NULL, 10) : 0;
    if (version > 1)
        return error_set(error, THRONG_INVALID,
                         "%s is of version %lu, and this release reads 1; upgrade Throng", path,
                         version);
    const char *start = size > 0 ? strstr(text, prefix) : NULL;
    const char *digits = start ? start + strlen(prefix) : "";
    if (sodium_hex2bin(key, THRONG_OVERLAY_KEY_BYTES, digits, strlen(digits), " \t\r\n", &size,
                       NULL) != 0 ||
        size != THRONG_OVERLAY_KEY_BYTES)
        return error_set(error, THRONG_INVALID,
                         "%s is not a key file; it should hold '%s' and 64 hexadecimal digits",
                         path, prefix);
    return true;
}
