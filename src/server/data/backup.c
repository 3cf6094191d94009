#include "server/data/backup.h"

#include "base/error.h"
#include "cluster/accounts/tables.h"
#include "cluster/keeper/identity.h"
#include "cluster/keeper/keeper.h"
#include "content/catalog/catalog.h"
#include "platform/store/backup.h"
#include "server/data/keys.h"
#include "server/data/log_files.h"
#include "server/data/salvage.h"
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

/* What a killed world had done since its last save is in no table yet. */
static bool salvage_logs(const store_options *worlds, throng_error *error)
{
    g_autofree char *file = g_build_filename(worlds->folder, "world.db", NULL);
    if (!worlds->url && !g_file_test(file, G_FILE_TEST_EXISTS))
        return true;
    g_auto(GStrv) names = log_files_list_worlds(worlds->folder);
    bool ok = true;
    for (char **name = names; ok && *name; name++) {
        store *kept = store_open_as_it_is(worlds);
        bool is_stopped = !store_has_failed(kept) && store_use(kept, *name, STORE_ONLY_IF_FIRST);
        ok = !is_stopped || salvage_log(worlds->folder, *name, kept, error);
        store_close(kept);
    }
    return ok;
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
    if ((store_url && !check_keys(&components[0], error)) || !salvage_logs(&components[0], error))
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
    g_auto(GStrv) killed = log_files_list_worlds(folder);
    for (char **world = killed; *world; world++)
        log_files_remove(folder, *world);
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
    /* For the copy of what is replaced. A store that cannot take it may be why it is restored. */
    if (!salvage_logs(&components[0], NULL))
        g_printerr("throng: the copy of what is replaced will end at its last save, since the log "
                   "on disk cannot be saved\n");
    opened_backup *backup = backup_open(file, whole, error);
    if (!backup)
        return NULL;
    json_t *result = restore(backup, whole, folder, error);
    backup_close(backup);
    return result;
}
