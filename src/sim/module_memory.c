#include "sim/module_memory.h"

#include <dlfcn.h>
#include <link.h>
#include <malloc.h>

typedef struct region {
    const volatile uint8_t *start;
    size_t size;
    uint8_t *copy;
} region;

struct module_memory {
    const struct link_map *module;
    ARRAY(region) regions;
};

/* A sanitizer would object to a reading of the gaps between variables, or to memcpy's. */
#define READS_GAPS __attribute__((no_sanitize("address"), noinline))

static READS_GAPS void add_region(module_memory *all, const volatile uint8_t *start, size_t size)
{
    uint8_t *copy = g_malloc(size);
    for (size_t index = 0; index < size; index++)
        copy[index] = start[index];
    *ARRAY_PUSH(all->regions) = (region){start, size, copy};
}

static int add_segments(struct dl_phdr_info *library, size_t size, void *memory)
{
    (void)size;
    module_memory *all = memory;
    if (library->dlpi_addr != all->module->l_addr)
        return 0;
    for (int index = 0; index < library->dlpi_phnum; index++) {
        const ElfW(Phdr) *segment = &library->dlpi_phdr[index];
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_W)
            add_region(all, GSIZE_TO_POINTER(library->dlpi_addr + segment->p_vaddr),
                       segment->p_memsz);
    }
    return 1;
}

module_memory *module_memory_copy(const loaded_game *game)
{
    module_memory *all = g_new0(module_memory, 1);
    if (dlinfo(game->module, RTLD_DI_LINKMAP, &all->module) == 0)
        dl_iterate_phdr(add_segments, all);
    for (guint index = 0; index < game->allocations->len; index++) {
        void *asset = game->allocations->pdata[index];
        add_region(all, asset, malloc_usable_size(asset));
    }
    return all;
}

READS_GAPS const void *module_memory_find_change(const module_memory *copy)
{
    for (uint32_t index = 0; index < copy->regions.count; index++) {
        const region *each = &copy->regions.items[index];
        for (size_t at = 0; at < each->size; at++) {
            if (each->start[at] != each->copy[at])
                return (const void *)&each->start[at];
        }
    }
    return NULL;
}

void module_memory_free(module_memory *copy)
{
    for (uint32_t index = 0; index < copy->regions.count; index++)
        g_free(copy->regions.items[index].copy);
    free(copy->regions.items);
    g_free(copy);
}
