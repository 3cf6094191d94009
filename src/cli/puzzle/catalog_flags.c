#include "cli/puzzle/catalog_flags.h"

#include "base/error.h"
#include "cli/serving.h"

void catalog_flags_clear(catalog_flags *flags)
{
    catalog_close(flags->library);
    g_free(flags->data);
    g_free(flags->store);
    g_free(flags->plugin);
    g_free(flags->kind);
}

bool catalog_flags_open(catalog_flags *flags, bool may_create, throng_error *error)
{
    catalog_options options = {.folder = flags->data ? flags->data : DEFAULT_DATA,
                               .store_url = flags->store ? flags->store : getenv("THRONG_STORE"),
                               .plugin = flags->plugin,
                               .seed = flags->seed};
    g_autofree char *file = g_build_filename(options.folder, "catalog.db", NULL);
    if (!may_create && !options.store_url && !g_file_test(file, G_FILE_TEST_EXISTS))
        return error_set(error, THRONG_INVALID, "%s holds no catalog; check --data",
                         options.folder);
    flags->library = catalog_open(&options, error);
    return flags->library &&
           (!flags->kind || catalog_find_kind(flags->library, flags->kind, error));
}

bool catalog_flags_select(const catalog_flags *flags, const catalog_kind *kind)
{
    return !flags->kind || g_ascii_strcasecmp(flags->kind, kind->rules->name) == 0;
}
