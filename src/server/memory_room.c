#include "server/memory_room.h"

#include <glib.h>
#include <string.h>

/* Where a version of control groups says what a group may have, and has. Caches do not count, since
   the kernel drops those first. */
typedef struct group_files {
    const char *membership; /* A pattern for /proc/self/cgroup. */
    const char *root, *limit, *used;
} group_files;

static const group_files versions[] = {
    {"^\\d+:memory:(/.*)", "/sys/fs/cgroup/memory", "memory.limit_in_bytes", "^total_rss (\\d+)"},
    {"^0::(/.*)", "/sys/fs/cgroup", "memory.max", "^anon (\\d+)"},
};

/* The pattern's group, or NULL. */
static char *find_text(const char *folder, const char *name, const char *pattern)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *text = NULL;
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) && g_regex_match(regex, text, 0, &match)
               ? g_match_info_fetch(match, 1)
               : NULL;
}

static int64_t find_number(const char *folder, const char *name, const char *pattern,
                           int64_t fallback)
{
    g_autofree char *digits = find_text(folder, name, pattern);
    return digits ? g_ascii_strtoll(digits, NULL, 10) : fallback;
}

static int64_t find_room_in_groups(const group_files *files)
{
    int64_t least = INT64_MAX;
    g_autofree char *group = find_text("/proc/self", "cgroup", files->membership);
    while (group) {
        g_autofree char *folder = g_strconcat(files->root, group, NULL);
        int64_t limit = find_number(folder, files->limit, "^(\\d+)", INT64_MAX);
        int64_t used = find_number(folder, "memory.stat", files->used, 0);
        least = MIN(least, limit - used);
        char *slash = strrchr(group, '/');
        if (!slash)
            break;
        *slash = 0;
    }
    return least;
}

int64_t memory_room_kb(void)
{
    int64_t least_kb = find_number("/proc", "meminfo", "^MemAvailable: *(\\d+)", INT64_MAX);
    for (size_t index = 0; index < G_N_ELEMENTS(versions); index++) {
        int64_t room_kb = find_room_in_groups(&versions[index]) / 1024;
        least_kb = MIN(least_kb, room_kb);
    }
    return least_kb;
}
