#include "server/data/world_data.h"

#include "base/error.h"
#include "cluster/keeper/identity.h"
#include "server/data/log_files.h"
#include "server/data/salvage.h"
#include "server/data/witness.h"

#include <glib/gstdio.h>

/* For a director that is stopping to let go, or one that is starting to write its layout. */
enum { PATIENCE_MS = 3000, LOOK_MS = 100 };

static bool check_keys(const world_data *data, const stored_world *stored, throng_error *error)
{
    const data_options *options = &data->options;
    if (options->new_keys || !stored->exists || (data->keys_text && !stored->has_other_keys))
        return true;
    return error_set(error, THRONG_INVALID,
                     "%s/keys.json %s; check --data, or put the world's own back. With --new-keys "
                     "it starts, and no player's credential works",
                     options->folder,
                     data->keys_text ? "is not what this world has run with"
                                     : "is missing, and this world has run before");
}

static bool check_witness(const world_data *data, const stored_world *stored, throng_error *error)
{
    const data_options *options = &data->options;
    witness seen;
    if (!witness_read(data->witness_path, &seen, error))
        return false;
    if (!seen.identity || (stored->exists && options->from_save))
        return true;
    if (!stored->exists)
        return error_set(error, THRONG_INVALID,
                         "%s has run from %s, but this store does not hold it; check --store, or "
                         "use 'throng admin restore'. To begin afresh, delete world.db* there",
                         options->game->name, options->folder);
    /* One with no identity is a backup from before there were any. */
    if (stored->identity && stored->identity != seen.identity)
        return error_set(error, THRONG_INVALID,
                         "this store holds another %s than has run from %s; check --store and "
                         "--data, or start with --from-save to take up this one",
                         options->game->name, options->folder);
    return stored->commits >= seen.commits ||
           error_set(error, THRONG_INVALID,
                     "the store of %s has gone back to an earlier state, as after a restore or a "
                     "failover; put the newer store back, or start with --from-save to take the "
                     "whole world back to this one",
                     options->game->name);
}

/* Worlds of one game may share a store, but not a data folder: that is a change of name. */
static bool check_name(const world_data *data, throng_error *error)
{
    const data_options *options = &data->options;
    g_auto(GStrv) others = stored_world_find_namesakes(data->kept, options->game);
    for (char **other = others; *other; other++) {
        g_autofree char *path = witness_path(options->folder, *other);
        if (!options->store_url || g_file_test(path, G_FILE_TEST_EXISTS))
            return error_set(error, THRONG_INVALID,
                             "this game has been saved as '%s', and is now named '%s'; put 'name: "
                             "%s' in world.yaml, or give a new world its own --data",
                             *other, options->game->name, *other);
    }
    return true;
}

static bool check_log(const world_data *data, const stored_world *stored, const layout *in_log,
                      throng_error *error)
{
    const char *name = data->options.game->name;
    if (strncmp(in_log->name, name, sizeof in_log->name - 1) != 0)
        return error_set(error, THRONG_INVALID,
                         "the log holds the world '%s', not '%s'; give each world a Redis database "
                         "of its own",
                         in_log->name, name);
    if (in_log->identity != stored->identity)
        return error_set(
            error, THRONG_INVALID,
            "the log holds a world that is not this store's; check --data and --store, "
            "which directors must share. To discard the log's world, start with "
            "--from-save");
    if (in_log->run != stored->run && in_log->basis != stored->saves)
        return error_set(error, THRONG_INVALID,
                         "the store and the log hold different times of %s, as after a restore; "
                         "check --log, or start with --from-save to take up the store's",
                         name);
    return memcmp(in_log->key_digest, data->keys.digest, SIGNING_KEY_BYTES) == 0 ||
           error_set(error, THRONG_INVALID,
                     "the world in the log has other keys than %s/keys.json; copy the director's "
                     "there, or start with --from-save",
                     data->options.folder);
}

static bool check_against(const world_data *data, const stored_world *stored, const layout *in_log,
                          throng_error *error)
{
    return check_witness(data, stored, error) && check_keys(data, stored, error) &&
           (!in_log || check_log(data, stored, in_log, error));
}

/* Ends the store's transaction, which counts only if all agree. */
static bool check_and_commit(const world_data *data, const layout *in_log, throng_error *error)
{
    stored_world stored =
        stored_world_read(data->kept, data->options.game->name, data->keys.digest);
    if (store_has_failed(data->kept) ||
        (check_against(data, &stored, in_log, error) && (stored.exists || check_name(data, error))))
        return store_commit(data->kept, error);
    store_abandon(data->kept);
    return false;
}

bool world_data_check(world_data *data, const layout *in_log, throng_error *error)
{
    store_begin(data->kept, STORE_READ);
    return check_and_commit(data, in_log, error);
}

store *world_data_connect(const char *folder, const char *store_url)
{
    return store_open_as_it_is(
        &(store_options){.url = store_url, .folder = folder, .component = "world"});
}

/* Leaves what is not there for later, so that a refusal makes nothing in a wrong folder. */
static bool open_what_exists(world_data *data, throng_error *error)
{
    const data_options *options = &data->options;
    data->keys_text = keys_read_text(options->folder);
    if (data->keys_text && !keys_load(options->folder, true, &data->keys, error))
        return false;
    g_autofree char *path = g_build_filename(options->folder, "world.db", NULL);
    GStatBuf facts;
    if (!options->store_url && g_stat(path, &facts) != 0)
        return true;
    if (!options->store_url && facts.st_size == 0 && data->keys_text)
        return error_set(error, THRONG_INVALID,
                         "%s is empty; use 'throng admin restore', or delete world.db* there to "
                         "begin afresh",
                         path);
    data->kept = world_data_connect(options->folder, options->store_url);
    return true;
}

/* Only a director that finds the world in its own log may share it with others. */
static bool try_to_use(world_data *data, const layout *in_log)
{
    bool may_share = data->options.may_stand_by && in_log->shards.count;
    return store_use(data->kept, data->options.game->name,
                     may_share ? STORE_WITH_OTHERS : STORE_ONLY_IF_FIRST);
}

static bool look_at_log(const world_data *data, layout *in_log, throng_error *error)
{
    const data_options *options = &data->options;
    return !options->log || options->from_save ||
           redis_log_read_layout(options->log, in_log, error);
}

static bool await_turn(world_data *data, layout *in_log, throng_error *error)
{
    const data_options *options = &data->options;
    for (int waited_ms = 0; !try_to_use(data, in_log); waited_ms += LOOK_MS) {
        if (waited_ms >= PATIENCE_MS)
            return error_set(error, THRONG_INVALID, "%s is already running on %s; %s",
                             options->game->name,
                             options->store_url ? "this store" : options->folder,
                             options->from_save && options->may_stand_by
                                 ? "stop its directors, or leave out --from-save to stand by"
                                 : "stop it, or give this one a store of its own");
        g_usleep(LOOK_MS * G_TIME_SPAN_MILLISECOND);
        if (!look_at_log(data, in_log, error))
            return false;
    }
    return true;
}

/* An earlier release's tables are migrated only if the world is then to start. */
static bool check_all(world_data *data, layout *in_log, throng_error *error)
{
    if (!look_at_log(data, in_log, error) || !open_what_exists(data, error))
        return false;
    if (!data->kept) {
        if (!check_against(data, &(stored_world){0}, in_log->shards.count ? in_log : NULL, error))
            return false;
        data->kept = world_data_connect(data->options.folder, data->options.store_url);
    }
    if (!await_turn(data, in_log, error))
        return false;
    store_begin_migrating(data->kept, keeper_migrations);
    return check_and_commit(data, in_log->shards.count ? in_log : NULL, error);
}

/* Does what the flags ask, once, so that they hold for a director that is started again. */
static bool settle(world_data *data, throng_error *error)
{
    data_options *options = &data->options;
    if (options->from_save && options->log && !redis_log_forget(options->log, error))
        return false;
    if (options->from_save && log_files_remove(options->folder, options->game->name))
        g_printerr("throng: %s did not stop cleanly; --from-save discards what came after its last "
                   "save\n",
                   options->game->name);
    if (options->from_save)
        g_remove(data->witness_path);
    if (options->new_keys && !stored_world_forget_keys(data->kept, options->game->name, error))
        return false;
    options->from_save = false;
    options->new_keys = false;
    if (!keys_load(options->folder, true, &data->keys, error))
        return false;
    g_free(data->keys_text);
    data->keys_text = keys_read_text(options->folder);
    return true;
}

world_data *world_data_open(const data_options *options, throng_error *error)
{
    world_data *data = g_new(world_data, 1);
    *data = (world_data){.options = *options,
                         .witness_path = witness_path(options->folder, options->game->name)};
    layout in_log = {0};
    bool ok = check_all(data, &in_log, error) && settle(data, error);
    /* Beside a world in Redis, other directors may be using the store. */
    if (ok && !in_log.shards.count) {
        ok = salvage_log(options->folder, options->game->name, data->kept, error);
        if (ok)
            log_files_remove(options->folder, options->game->name);
    }
    data->logged = in_log.releases;
    layout_release(&in_log);
    if (ok)
        return data;
    world_data_close(data);
    return NULL;
}

void world_data_close(world_data *data)
{
    if (!data)
        return;
    store_close(data->kept);
    g_free(data->keys_text);
    g_free(data->witness_path);
    g_free(data);
}

bool world_data_renew(world_data *data)
{
    store_begin(data->kept, STORE_READ);
    return store_commit(data->kept, NULL);
}

bool world_data_is_shared(world_data *data)
{
    return !world_data_renew(data) ||
           !store_use(data->kept, data->options.game->name, STORE_ONLY_IF_FIRST);
}

void world_data_note(world_data *data, const keeper_status *status)
{
    if (!status->ready || status->commits == data->witnessed_commits)
        return;
    data->witnessed_commits = status->commits;
    const char *folder = data->options.folder;
    g_autofree char *keys = keys_read_text(folder);
    if (!keys && keys_write_text(folder, data->keys_text, NULL))
        g_printerr("throng: %s/keys.json was deleted while in use, and has been written again\n",
                   folder);
    witness_write(data->witness_path,
                  (witness){.identity = status->identity, .commits = status->commits});
}
