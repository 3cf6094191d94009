#include "server/data/witness.h"

#include "base/error.h"

#include <fcntl.h>
#include <glib.h>
#include <jansson.h>
#include <unistd.h>

#define PREFIX "world.db-"
#define SUFFIX ".json"
enum { WITNESS_VERSION = 1 };

char *witness_path(const char *folder, const char *world)
{
    g_autofree char *name = g_uri_escape_string(world, NULL, TRUE);
    return g_strdup_printf("%s/" PREFIX "%s" SUFFIX, folder, name);
}

bool witness_read(const char *path, witness *seen, throng_error *error)
{
    *seen = (witness){0};
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    json_error_t problem;
    json_auto_t *file = json_load_file(path, 0, &problem);
    json_int_t version = json_integer_value(json_object_get(file, "version"));
    if (version > WITNESS_VERSION)
        return error_set(error, THRONG_INVALID,
                         "%s is of version %lld, and this release reads %d; upgrade Throng", path,
                         version, WITNESS_VERSION);
    json_int_t identity;
    json_int_t commits;
    if (!file ||
        json_unpack_ex(file, &problem, 0, "{sI sI}", "identity", &identity, "commits", &commits))
        return error_set(error, THRONG_INVALID, "%s: %s; delete it, which loses nothing", path,
                         problem.text);
    *seen = (witness){.identity = identity, .commits = commits};
    return true;
}

/* The text has one length and fits in a sector, so a power cut leaves the old or the new. */
void witness_write(const char *path, witness seen)
{
    g_autofree char *text =
        g_strdup_printf("{\"version\": %d, \"identity\": %19lu, \"commits\": %19lu}\n",
                        WITNESS_VERSION, seen.identity, seen.commits);
    int file = open(path, O_WRONLY | O_CLOEXEC);
    if (file < 0 || write(file, text, strlen(text)) < 0)
        g_file_set_contents_full(path, text, -1,
                                 G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE, 0600,
                                 NULL);
    if (file >= 0)
        close(file);
}

void witness_remove_all(const char *folder)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (g_str_has_prefix(name, PREFIX) && g_str_has_suffix(name, SUFFIX))
            unlink(path);
    }
}
