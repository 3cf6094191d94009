/* Opening a game's module, and what it can ask for while it loads. */
#include "model/game/loader.h"

#include "base/error.h"
#include "base/file.h"
#include "base/options.h"

#include <dlfcn.h>
#include <link.h>

enum { MOST_FILE_BYTES = 1 << 30 };

void *module_open(const char *path, const char *symbol, void *own, size_t own_size,
                  throng_error *error)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        error_set(error, THRONG_INVALID, "%s; build the module first", dlerror());
        return NULL;
    }
    const void *exported = dlsym(library, symbol);
    if (exported ? options_copy(own, own_size, exported, error)
                 : error_set(error, THRONG_INVALID, "it does not define %s", symbol))
        return library;
    error_prefix(error, "%s", path);
    dlclose(library);
    return NULL;
}

/* Whatever it brought with it was loaded after it. */
bool module_mentions(void *library, const char *symbol)
{
    struct link_map *loaded = NULL;
    for (dlinfo(library, RTLD_DI_LINKMAP, &loaded); loaded; loaded = loaded->l_next) {
        g_autoptr(GMappedFile) file = g_mapped_file_new(loaded->l_name, FALSE, NULL);
        if (!file || memmem(g_mapped_file_get_contents(file), g_mapped_file_get_length(file),
                            symbol, strlen(symbol) + 1))
            return true;
    }
    return false;
}

bool module_load_assets(loaded_game *game, throng_error *error)
{
    throng_loader loader = {game};
    if (game->callbacks.load)
        game->assets = game->callbacks.load(&loader);
    if (loader.error.code && error)
        *error = loader.error;
    return !loader.error.code;
}

void throng_loader_fail(throng_loader *loader, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!loader->error.code)
        error_set(&loader->error, THRONG_INVALID, "%s", message);
}

char *loader_path(throng_loader *loader, const char *path)
{
    return game_locate(loader->game, path);
}

const char *throng_loader_read(throng_loader *loader, const char *path, size_t *size)
{
    g_autofree char *full = loader_path(loader, path);
    throng_error problem;
    size_t read;
    char *contents = file_read(full, MOST_FILE_BYTES, size ? size : &read, &problem);
    if (contents)
        g_ptr_array_add(loader->game->allocations, contents);
    else
        throng_loader_fail(loader, "%s", problem.message);
    return contents;
}

void *throng_loader_allocate(throng_loader *loader, size_t size)
{
    void *memory = memory_new(1, size);
    g_ptr_array_add(loader->game->allocations, memory);
    return memory;
}

const throng_map *throng_loader_map(throng_loader *loader)
{
    return loader->game->map;
}

const char *throng_loader_area(throng_loader *loader, uint32_t index)
{
    const game_areas *areas = &loader->game->areas;
    return index < areas->all.count ? areas->all.items[index].name : NULL;
}

const throng_map *throng_loader_area_map(throng_loader *loader, const char *area)
{
    const game_area *found = areas_find_name(&loader->game->areas, area);
    return found ? found->map : NULL;
}

double throng_loader_setting(throng_loader *loader, const char *name, double fallback)
{
    const yaml_value *value = yaml_find(loader->game->overrides, name);
    if (!value)
        value = yaml_find(yaml_find(loader->game->file, "settings"), name);
    throng_error error;
    if (!yaml_to_number(value, -1e300, 1e300, &fallback, &error))
        throng_loader_fail(loader, "%s", error.message);
    return fallback;
}
