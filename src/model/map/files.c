/* The files that a page needs to draw a map. */
#include "model/map/loaded_map.h"
#include "model/tiled/public.h"

#include <pthread.h>

bool map_has_ending(const char *path, const char *const *endings)
{
    const char *ending = path ? strrchr(path, '.') : NULL;
    g_autofree char *lower = g_ascii_strdown(ending ? ending : "", -1);
    return g_strv_contains(endings, lower);
}

/* A map may name any file as an image, and a link may lead anywhere. */
static bool is_image(const char *path)
{
    static const char *const endings[] = {".avif", ".bmp", ".gif",  ".jpeg", ".jpg",
                                          ".png",  ".svg", ".webp", NULL};
    g_autofree char *real = realpath(path, NULL);
    return map_has_ending(real, endings);
}

static size_t shorten_root(const throng_map *map, size_t length, GHashTable *paths, bool are_images)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, paths);
    for (void *path; g_hash_table_iter_next(&each, &path, NULL);) {
        if (are_images && !is_image(path))
            continue;
        while (map->file[length - 1] != '/' || strncmp(map->file, path, length) != 0)
            length--;
    }
    return length;
}

static void release_contents(void *contents)
{
    if (contents)
        g_bytes_unref(contents);
}

void map_name_files(throng_map *map)
{
    if (!map->art.documents)
        return;
    size_t length = shorten_root(map, strlen(map->file), map->art.documents, false);
    map->public_name = map->file + shorten_root(map, length, map->art.images, true);
    map->published = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, release_contents);
}

void map_name_files_together(throng_map *const *maps, uint32_t count)
{
    const throng_map *first = NULL;
    size_t length = SIZE_MAX;
    for (uint32_t index = 0; index < count; index++) {
        const throng_map *map = maps[index];
        if (!map->public_name)
            continue;
        first = first ? first : map;
        length = MIN(length, (size_t)(map->public_name - map->file));
        while (map->file[length - 1] != '/' || strncmp(map->file, first->file, length) != 0)
            length--;
    }
    for (uint32_t index = 0; index < count; index++) {
        if (maps[index]->public_name)
            maps[index]->public_name = maps[index]->file + length;
    }
}

bool map_is_read_from(const throng_map *map, const char *path)
{
    return map->art.documents ? g_hash_table_contains(map->art.documents, path)
                              : map->scale && g_str_equal(map->file, path);
}

/* Most processes that load a map never serve it. */
static GHashTable *list_published(const throng_map *map)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    if (g_hash_table_size(map->published) == 0)
        tiled_publish(&map->art, map->file, map->published);
    pthread_mutex_unlock(&lock);
    return map->published;
}

char *map_find_file(const throng_map *map, const char *name, GBytes **contents)
{
    if (!map->public_name)
        return NULL;
    g_autofree char *path =
        g_strdup_printf("%.*s%s", (int)(map->public_name - map->file), map->file, name);
    void *found = NULL;
    bool is_public = g_hash_table_lookup_extended(list_published(map), path, NULL, &found);
    *contents = found;
    return is_public && (found || is_image(path)) ? g_steal_pointer(&path) : NULL;
}

GPtrArray *map_list_files(const throng_map *map)
{
    GPtrArray *paths = g_ptr_array_new();
    if (map->file)
        g_ptr_array_add(paths, map->file);
    GHashTable *const sets[] = {map->art.documents, map->art.images};
    for (size_t which = 0; map->art.documents && which < COUNT_OF(sets); which++) {
        GHashTableIter each;
        g_hash_table_iter_init(&each, sets[which]);
        for (void *path; g_hash_table_iter_next(&each, &path, NULL);) {
            if (sets[which] == map->art.documents || is_image(path))
                g_ptr_array_add(paths, path);
        }
    }
    return paths;
}
