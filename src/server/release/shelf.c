#include "server/release/shelf.h"

#include "base/error.h"
#include "base/file.h"

#include <glib/gstdio.h>
#include <sodium.h>
#include <utime.h>

/* Longer than a deploy takes to come to use what it has put here. */
enum { SPARED_SECONDS = 900 };

#define SHELVES "releases"

digest_text digest_format(const uint8_t *digest)
{
    digest_text written;
    sodium_bin2hex(written.text, sizeof written.text, digest, DIGEST_BYTES);
    return written;
}

bool digest_parse(const char *text, uint8_t *digest)
{
    return text && strlen(text) == (size_t)2 * DIGEST_BYTES &&
           strspn(text, "0123456789abcdef") == strlen(text) &&
           sodium_hex2bin(digest, DIGEST_BYTES, text, strlen(text), NULL, NULL, NULL) == 0;
}

digest_text digest_of(GBytes *bytes)
{
    uint8_t digest[DIGEST_BYTES];
    crypto_generichash(digest, sizeof digest, g_bytes_get_data(bytes, NULL),
                       g_bytes_get_size(bytes), NULL, 0);
    return digest_format(digest);
}

char *shelf_folder(const char *data_folder, const char *world)
{
    g_autofree char *name = g_strndup(world, 64);
    g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-", '_');
    g_autofree char *folder = g_build_filename(data_folder, SHELVES, name, NULL);
    return g_canonicalize_filename(folder, NULL);
}

char *shelf_path(const char *shelf, const char *digest)
{
    return g_build_filename(shelf, digest, NULL);
}

bool shelf_has(const char *shelf, const char *digest)
{
    g_autofree char *path = shelf_path(shelf, digest);
    return g_utime(path, NULL) == 0;
}

GBytes *shelf_map(const char *shelf, const char *digest)
{
    g_autofree char *path = shelf_path(shelf, digest);
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    return file ? g_mapped_file_get_bytes(file) : NULL;
}

GBytes *shelf_get(const char *shelf, const char *digest)
{
    g_autoptr(GBytes) bytes = shelf_map(shelf, digest);
    if (!bytes || g_str_equal(digest_of(bytes).text, digest))
        return g_steal_pointer(&bytes);
    g_autofree char *path = shelf_path(shelf, digest);
    g_remove(path);
    return NULL;
}

bool shelf_put(const char *shelf, GBytes *bytes, digest_text *digest, throng_error *error)
{
    const digest_text name = digest_of(bytes);
    if (digest)
        *digest = name;
    g_autoptr(GBytes) known = shelf_get(shelf, name.text);
    if (known && shelf_has(shelf, name.text))
        return true;
    g_autofree char *path = shelf_path(shelf, name.text);
    g_autoptr(GError) problem = NULL;
    g_mkdir_with_parents(shelf, 0700);
    return g_file_set_contents_full(path, g_bytes_get_data(bytes, NULL),
                                    (gssize)g_bytes_get_size(bytes), G_FILE_SET_CONTENTS_CONSISTENT,
                                    0600, &problem) ||
           error_set(error, THRONG_FAILED, "%s; give --data a folder that can be written",
                     problem->message);
}

GStrv shelves_list(const char *data_folder)
{
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    g_autofree char *all = g_build_filename(data_folder, SHELVES, NULL);
    g_autoptr(GDir) worlds = g_dir_open(all, 0, NULL);
    for (const char *world; worlds && (world = g_dir_read_name(worlds));) {
        g_autofree char *shelf = g_build_filename(all, world, NULL);
        g_autoptr(GDir) entries = g_dir_open(shelf, 0, NULL);
        for (const char *name; entries && (name = g_dir_read_name(entries));) {
            g_autofree char *path = g_build_filename(SHELVES, world, name, NULL);
            if (digest_parse(name, (uint8_t[DIGEST_BYTES]){0}))
                g_strv_builder_add(paths, path);
        }
    }
    return g_strv_builder_end(paths);
}

bool shelves_restore(const char *data_folder, const char *path, cursor bytes, throng_error *error)
{
    g_autofree char *parent = g_path_get_dirname(path);
    g_autofree char *world = g_path_get_basename(parent);
    g_autofree char *shelf = shelf_folder(data_folder, world);
    g_autoptr(GBytes) contents = g_bytes_new_static(bytes.at, bytes.left);
    return shelf_put(shelf, contents, NULL, error);
}

void shelf_prune(const char *shelf, GHashTable *kept)
{
    g_autoptr(GDir) entries = g_dir_open(shelf, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = shelf_path(shelf, name);
        GStatBuf facts;
        if (!g_hash_table_contains(kept, name) && g_lstat(path, &facts) == 0 &&
            facts.st_mtime + SPARED_SECONDS < g_get_real_time() / G_USEC_PER_SEC)
            file_remove_folder(path);
    }
}
