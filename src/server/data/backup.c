#include "server/data/backup.h"

#include "base/error.h"
#include "cluster/accounts/tables.h"
#include "cluster/keeper/identity.h"
#include "cluster/keeper/keeper.h"
#include "content/catalog/catalog.h"
#include "platform/store/backup.h"
#include "server/data/keys.h"
#include "server/data/log_files.h"
#include "server/data/steering_store.h"
#include "server/data/witness.h"
#include "server/release/shelf.h"

enum { COMPONENTS = 3 };

static whole_store list_components(const char *folder, const char *url,
                                   store_options components[COMPONENTS])
{
    static const char *const lasting[] = {LASTING_ACCOUNT_TABLES, NULL};
    const char *const names[] = {"world", "catalog", "steering"};
    const char *const *const steps[] = {keeper_migrations, catalog_migrations, steering_migrations};
    for (int index = 0; index < COMPONENTS; index++)
        components[index] = (store_options){
            .url = url, .folder = folder, .component = names[index], .migrations = steps[index]};
    return (whole_store){.components = components,
                         .count = COMPONENTS,
                         .lasting_tables = lasting,
                         .list_files = shelves_list,
                         .restore_file = shelves_restore};
}

/* With PostgreSQL, nothing else would show that --data is some other world's. */
static bool check_keys(const store_options *worlds, throng_error *error)
{
    world_keys keys;
    if (!keys_load(worlds->folder, true, &keys, error))
        return false;
    store *kept = store_open_as_it_is(worlds);
    bool has_others = stored_worlds_have_other_keys(kept, keys.digest);
    store_close(kept);
    return !has_others || error_set(error, THRONG_INVALID,
                                    "no world in this database has run with %s/keys.json; give "
                                    "the world's --data",
                                    worlds->folder);
}

json_t *data_back_up(const char *folder, const char *store_url, const char *file,
                     throng_error *error)
{
    g_autofree char *keys = keys_read_text(folder);
    if (!keys) {
        error_set(error, THRONG_INVALID, "%s has no keys.json; give the world's --data", folder);
        return NULL;
    }
    store_options components[COMPONENTS];
    whole_store whole = list_components(folder, store_url, components);
    if (store_url && !check_keys(&components[0], error))
        return NULL;
    int64_t rows = backup_write(whole, keys, file, error);
    if (rows == 0)
        error_set(error, THRONG_INVALID, "%s holds nothing to back up; check --data and --store",
                  store_url ? "this database" : folder);
    return rows > 0 ? json_pack("{ss sI}", "file", file, "rows", (json_int_t)rows) : NULL;
}

/* In the data folder, and like no other there. */
static char *name_safety_copy(const char *folder)
{
    char *path = NULL;
    for (int number = 1; !path || g_file_test(path, G_FILE_TEST_EXISTS); number++) {
        g_free(path);
        path = g_strdup_printf("%s/before-restore-%d.backup", folder, number);
    }
    return path;
}

static json_t *restore(opened_backup *backup, whole_store whole, const char *folder,
                       throng_error *error)
{
    g_autofree char *safety_copy = name_safety_copy(folder);
    g_autofree char *keys = keys_read_text(folder);
    int64_t replaced = backup_write(whole, keys, safety_copy, error);
    if (replaced < 0) {
        error_prefix(error, "cannot keep what would be replaced; if it is damaged, move it away");
        return NULL;
    }
    /* Keys that are there have no store to be kept with, and may be the only ones. */
    if (!replaced && keys && backup_keys(backup) && strcmp(keys, backup_keys(backup)) != 0) {
        error_set(error, THRONG_INVALID,
                  "%s/keys.json is not the backup's; check --data, or move that file away", folder);
        return NULL;
    }
    int64_t rows = backup_restore(backup, error);
    if (rows < 0 || (backup_keys(backup) && !keys_write_text(folder, backup_keys(backup), error)))
        return NULL;
    log_files_remove_all(folder);
    witness_remove_all(folder);
    return json_pack("{ss sI ss?}", "restored_to", whole.components->url ? "PostgreSQL" : folder,
                     "rows", (json_int_t)rows, "replaced_is_kept_in",
                     replaced ? safety_copy : NULL);
}

json_t *data_restore(const char *folder, const char *store_url, const char *file,
                     throng_error *error)
{
    store_options components[COMPONENTS];
    whole_store whole = list_components(folder, store_url, components);
    opened_backup *backup = backup_open(file, whole, error);
    if (!backup)
        return NULL;
    json_t *result = restore(backup, whole, folder, error);
    backup_close(backup);
    return result;
}
