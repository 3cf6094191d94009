#include "cluster/record/set_aside.h"

#include "base/error.h"

#include <glib.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static char *find_free_name(const char *path, int64_t written_unix_s)
{
    const char *dot = strrchr(path, '.');
    const char *ending = dot && !strchr(dot, '/') ? dot : path + strlen(path);
    g_autofree char *stem = g_strndup(path, ending - path);
    g_autoptr(GDateTime) written = g_date_time_new_from_unix_utc(written_unix_s);
    g_autofree char *stamp = g_date_time_format(written, "%Y%m%d-%H%M%S");
    char *name = g_strdup_printf("%s.%s%s", stem, stamp, ending);
    for (int copy = 2; g_file_test(name, G_FILE_TEST_EXISTS); copy++) {
        g_free(name);
        name = g_strdup_printf("%s.%s-%d%s", stem, stamp, copy, ending);
    }
    return name;
}

bool set_aside(const char *path, throng_error *error)
{
    struct stat facts;
    if (stat(path, &facts) != 0 || !S_ISREG(facts.st_mode) || facts.st_size == 0)
        return true;
    g_autofree char *name = find_free_name(path, facts.st_mtime);
    if (rename(path, name) != 0)
        return error_set(error, THRONG_FAILED, "cannot keep the earlier %s as %s: %m", path, name);
    g_printerr("throng: the earlier %s is now %s\n", path, name);
    return true;
}
