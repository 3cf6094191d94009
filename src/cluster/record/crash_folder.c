#include "cluster/record/crash_folder.h"

#include "cluster/record/set_aside.h"

#include <glib.h>
#include <sys/stat.h>
#include <unistd.h>

/* A file that someone has given another name is theirs to keep. */
static const char own_names[] = "^shard-\\d+(\\.\\d{8}-\\d{6}(-\\d+)?)?\\.crash$";

static int64_t written_us(const char *path)
{
    struct stat facts = {0};
    stat(path, &facts);
    return facts.st_mtim.tv_sec * G_USEC_PER_SEC + facts.st_mtim.tv_nsec / 1000;
}

static int compare_newest_first(const void *first, const void *second)
{
    int64_t first_us = written_us(*(char *const *)first);
    int64_t second_us = written_us(*(char *const *)second);
    return (first_us < second_us) - (first_us > second_us);
}

static void delete_oldest(const char *folder, guint to_keep)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    if (!listing)
        return;
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; (name = g_dir_read_name(listing));) {
        if (g_regex_match_simple(own_names, name, 0, 0))
            g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    }
    g_ptr_array_sort(paths, compare_newest_first);
    for (guint index = to_keep; index < paths->len; index++)
        unlink(paths->pdata[index]);
}

char *crash_folder_make_room(const char *folder, uint32_t shard, throng_error *error)
{
    g_mkdir_with_parents(folder, 0700);
    g_autofree char *path = g_strdup_printf("%s/shard-%u.crash", folder, shard);
    if (!set_aside(path, error))
        return NULL;
    delete_oldest(folder, CRASH_FILES_KEPT - 1);
    return g_steal_pointer(&path);
}
