#include "server/data/keys.h"

#include "base/error.h"
#include "base/file.h"
#include "server/release/release.h"

#include <glib.h>
#include <jansson.h>
#include <sodium.h>

enum { KEYS_VERSION = 1 };

static json_t *random_hex(void)
{
    uint8_t bytes[SIGNING_KEY_BYTES];
    char hex[2 * sizeof bytes + 1];
    randombytes_buf(bytes, sizeof bytes);
    return json_string(sodium_bin2hex(hex, sizeof hex, bytes, sizeof bytes));
}

static char *path_in(const char *data_folder)
{
    return g_build_filename(data_folder, "keys.json", NULL);
}

char *keys_read_text(const char *data_folder)
{
    g_autofree char *path = path_in(data_folder);
    char *text = NULL;
    g_file_get_contents(path, &text, NULL, NULL);
    return text;
}

static bool write_secret(const char *data_folder, const char *path, const char *text,
                         throng_error *error)
{
    g_autoptr(GError) problem = NULL;
    g_mkdir_with_parents(data_folder, 0700);
    return g_file_set_contents_full(path, text, -1,
                                    G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE,
                                    0600, &problem) ||
           error_set(error, THRONG_FAILED, "%s; give --data a folder that can be written",
                     problem->message);
}

bool keys_write_text(const char *data_folder, const char *text, throng_error *error)
{
    g_autofree char *path = path_in(data_folder);
    return write_secret(data_folder, path, text, error);
}

char *keys_load_webhook_key(const char *data_folder, throng_error *error)
{
    g_autofree char *path = g_build_filename(data_folder, WEBHOOK_KEY_FILE, NULL);
    json_auto_t *made = g_file_test(path, G_FILE_TEST_EXISTS) ? NULL : random_hex();
    if (made && !write_secret(data_folder, path, json_string_value(made), error))
        return NULL;
    g_autofree char *key = file_read(path, 1 << 20, &(size_t){0}, error);
    if (key && !*g_strstrip(key)) {
        error_set(error, THRONG_INVALID, "%s is empty; remove it to have a key made", path);
        return NULL;
    }
    return g_steal_pointer(&key);
}

static bool create(const char *data_folder, throng_error *error)
{
    json_auto_t *keys = json_pack("{si so so}", "version", KEYS_VERSION, "admin_key", random_hex(),
                                  "signing_key", random_hex());
    g_autofree char *text = json_dumps(keys, JSON_INDENT(2));
    return keys_write_text(data_folder, text, error);
}

/* An editor or a copy from keys.json may have left white space, quotes or a byte order mark. */
static bool take_cluster_key(const char *digits, world_keys *keys)
{
    size_t size = 0;
    if (sodium_hex2bin(keys->signing, sizeof keys->signing, digits, strlen(digits),
                       " \t\r\n\"'\xEF\xBB\xBF", &size, NULL) != 0)
        return false;
    crypto_generichash(keys->digest, sizeof keys->digest, keys->signing, size, NULL, 0);
    release_derive_key(keys->signing, keys->release);
    return size == sizeof keys->signing;
}

static bool read_file(const char *path, world_keys *keys, throng_error *error)
{
    json_error_t problem;
    json_t *file = json_load_file(path, 0, &problem);
    int version = 0;
    const char *admin = "";
    const char *signing = "";
    bool read = file && !json_unpack_ex(file, &problem, 0, "{si ss ss}", "version", &version,
                                        "admin_key", &admin, "signing_key", &signing);
    bool sound = read && version == KEYS_VERSION && *admin &&
                 g_strlcpy(keys->admin, admin, sizeof keys->admin) < sizeof keys->admin &&
                 take_cluster_key(signing, keys);
    json_int_t claimed = json_integer_value(json_object_get(file, "version"));
    json_decref(file);
    if (claimed > KEYS_VERSION)
        return error_set(error, THRONG_INVALID,
                         "%s is of version %lld, and this release reads %d; upgrade Throng", path,
                         claimed, KEYS_VERSION);
    return sound || error_set(error, THRONG_INVALID, "%s: %s; check --data, or restore the file",
                              path, read ? "these keys are damaged" : problem.text);
}

bool keys_load(const char *data_folder, bool may_create, world_keys *keys, throng_error *error)
{
    g_autofree char *path = path_in(data_folder);
    const char *given = getenv("THRONG_ADMIN_KEY");
    bool overridden = given && *given;
    if (may_create && !g_file_test(path, G_FILE_TEST_EXISTS) && !create(data_folder, error))
        return false;
    if ((may_create || !overridden) && !read_file(path, keys, error))
        return false;
    return !overridden || g_strlcpy(keys->admin, given, sizeof keys->admin) < sizeof keys->admin ||
           error_set(error, THRONG_INVALID, "THRONG_ADMIN_KEY is too long; use at most 255 bytes");
}

static bool parse_cluster_key(const char *digits, const char *source, world_keys *keys,
                              throng_error *error)
{
    return take_cluster_key(digits, keys) ||
           error_set(error, THRONG_INVALID,
                     "%s holds no cluster key; give it the %d hexadecimal digits of signing_key in "
                     "the director's keys.json",
                     source, 2 * SIGNING_KEY_BYTES);
}

/* The file is a keys.json, or holds the key alone. */
static bool read_cluster_key(const char *path, world_keys *keys, throng_error *error)
{
    g_autofree char *text = NULL;
    g_autoptr(GError) problem = NULL;
    if (!g_file_get_contents(path, &text, NULL, &problem))
        return error_set(error, THRONG_INVALID, "cannot read the cluster key: %s",
                         problem->message);
    json_auto_t *all = json_loads(text, 0, NULL);
    const char *signing = json_string_value(json_object_get(all, "signing_key"));
    return parse_cluster_key(signing ? signing : text, path, keys, error);
}

bool keys_find_cluster_key(const char *file, const char *data_folder, world_keys *keys,
                           throng_error *error)
{
    if (file)
        return read_cluster_key(file, keys, error);
    const char *given = getenv(CLUSTER_KEY_VARIABLE);
    if (given && *given)
        return parse_cluster_key(given, CLUSTER_KEY_VARIABLE, keys, error);
    g_autofree char *path = path_in(data_folder);
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return read_cluster_key(path, keys, error);
    return error_set(error, THRONG_INVALID,
                     "a mirror needs the cluster key, which is signing_key in the director's "
                     "keys.json; put it in " CLUSTER_KEY_VARIABLE ", or give --cluster-key-file");
}

bool keys_find_release_key(const char *given, const char *data_folder, world_keys *keys,
                           throng_error *error)
{
    g_autofree char *digits = g_strdup(given ? given : getenv(RELEASE_KEY_VARIABLE));
    world_keys all = {0};
    bool is_found = digits && *digits ? digest_parse(g_strstrip(digits), all.release)
                                      : keys_find_cluster_key(NULL, data_folder, &all, NULL);
    memcpy(keys->release, all.release, sizeof keys->release);
    sodium_memzero(&all, sizeof all);
    return (is_found && !sodium_is_zero(keys->release, sizeof keys->release)) ||
           error_set(
               error, THRONG_INVALID,
               "a node runs only code that its director has signed; give --release-key the %d "
               "digits of release_key in 'throng admin status', or set " RELEASE_KEY_VARIABLE,
               2 * RELEASE_KEY_BYTES);
}

char *keys_format_for(const world_keys *keys, bool is_mirror, const char **variable)
{
    *variable = is_mirror ? CLUSTER_KEY_VARIABLE : RELEASE_KEY_VARIABLE;
    return g_strdup(digest_format(is_mirror ? keys->signing : keys->release).text);
}
