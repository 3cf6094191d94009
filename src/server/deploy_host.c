#include "server/deploy_host.h"

#include "base/clock.h"
#include "base/error.h"
#include "cluster/keeper/survey.h"
#include "cluster/tables/tables.h"
#include "model/schema/convert.h"
#include "model/schema/lineage.h"
#include "server/data/world_data.h"
#include "server/director_host.h"
#include "server/release/release.h"
#include "server/release_host.h"

#include <fcntl.h>
#include <unistd.h>

enum { SAVE_PATIENCE_US = 60000000, MOST_REMEMBERED = 16 };

typedef enum deploy_phase {
    IDLE,
    PREPARING, /* In the background, as is SURVEYING. */
    SAVING,
    SURVEYING,
    LOADING,
    SWITCHING,
} deploy_phase;

typedef struct deploy_job {
    deploy_wish wish;
    char *folder;
    bool is_of_start;
    world_releases before;
    loaded_game *from, *game;
    release_order order;
    uint64_t cut, since_us;
    json_t *changes;
    throng_error error;
} deploy_job;

struct deploy_host {
    throng_host *host;
    char *shelf;
    background_task *task;
    deploy_phase phase;
    deploy_job job;
    json_t *history; /* The newest first. */
    uint32_t count;
    bool must_ship;   /* The folder that it was started with. */
    uint64_t doubted; /* The last release that it tried to roll back by itself. */

    GHashTable *uploads; /* GByteArrays, by hash. */
    size_t upload_bytes;
};

/* In the background ---------------------------------------------------------------------------- */

static schema *copy_lineage(const schema *present)
{
    buffer bytes = {0};
    lineage_write(present, &bytes);
    schema *copy = lineage_read(cursor_over(bytes.items, bytes.count), 0);
    free(bytes.items);
    return copy;
}

static bool check_succession(const deploy_job *job, throng_error *error)
{
    const loaded_game *from = job->from;
    const loaded_game *game = job->game;
    if (strcmp(from->name, game->name) != 0)
        return error_set(error, THRONG_INVALID, "that is the game '%s', and this world is '%s'",
                         game->name, from->name);
    const char *fixed = from->tick_us != game->tick_us ? "tick_rate" : NULL;
    if (fixed || tables_differ(from->schema, game->schema))
        return error_set(error, THRONG_INVALID,
                         "%s cannot change while the world runs; stop it, and start it from the "
                         "new folder, with --from-save if it has a Redis",
                         fixed ? fixed : "a table");
    if (!providers_check(&game->accounts, error))
        return false;
    if (convert_type(&(conversion){from->schema, game->schema}, from->avatar) != game->avatar)
        return error_set(error, THRONG_INVALID,
                         "avatars are of the type %s, and would be of %s; say 'renamed: {%s: %s}'",
                         from->avatar->root.name, game->avatar->root.name, from->avatar->root.name,
                         game->avatar->root.name);
    return !job->wish.is_rollback || job->wish.is_forced ||
           game->schema->game_version >= from->schema->game_version ||
           error_set(error, THRONG_INVALID,
                     "going back would leave what has been migrated to game_version %u as it is",
                     from->schema->game_version);
}

/* The store is about to name this release, so a power cut must not take its files. */
static void sync_shelf(const char *shelf)
{
    int folder = open(shelf, O_RDONLY | O_CLOEXEC);
    if (folder < 0)
        return;
    g_autoptr(GDir) entries = g_dir_open(shelf, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        int file = openat(folder, name, O_RDONLY | O_CLOEXEC);
        if (file >= 0 && fsync(file) <= 0)
            close(file);
    }
    fsync(folder);
    close(folder);
}

static void prepare(const deploy_host *self, deploy_job *job)
{
    g_auto(GStrv) missing = release_list_missing(self->shelf, job->wish.files);
    if (*missing) {
        error_set(&job->error, THRONG_INVALID,
                  "this director does not have all of release %s; deploy its folder",
                  release_name_of(job->wish.files).text);
        return;
    }
    const release_draft draft = {.shelf = self->shelf,
                                 .files = job->wish.files,
                                 .cluster_key = self->host->options.keys.signing,
                                 .known = copy_lineage(job->from->schema),
                                 .follows = job->before.running.number,
                                 .undoes = job->wish.is_rollback,
                                 .drops_all = job->wish.is_forced};
    job->game = release_prepare(draft, &job->order, &job->error);
    if (!job->game || !check_succession(job, &job->error) || job->wish.is_dry)
        return;
    g_free(job->game->source);
    job->game->source = g_strdup(job->folder ? job->folder : job->from->source);
    world_releases kept = job->before;
    kept.next = job->order;
    release_prune(self->shelf, &kept);
    sync_shelf(self->shelf);
}

static void work(void *context)
{
    deploy_host *self = context;
    deploy_job *job = &self->job;
    if (self->phase == PREPARING) {
        prepare(self, job);
        return;
    }
    const host_options *options = &self->host->options;
    store *kept = world_data_connect(options->data_folder, options->store_url);
    job->changes = survey_store(kept, job->game, job->from->schema->generation, &job->error);
    store_close(kept);
}

/* On the host's loop --------------------------------------------------------------------------- */

static json_t *record_of(const deploy_host *self)
{
    return json_array_get(self->history, 0);
}

static void enter(deploy_host *self, deploy_phase phase, const char *state)
{
    self->phase = phase;
    self->job.since_us = clock_monotonic_us();
    json_object_set_new(record_of(self), "state", json_string(state));
}

static void release_job(deploy_job *job)
{
    game_free(job->from);
    game_free(job->game);
    json_decref(job->changes);
    g_free(job->folder);
    *job = (deploy_job){0};
}

static void end(deploy_host *self, const char *state)
{
    deploy_job *job = &self->job;
    const release_name name = release_name_of(job->wish.files);
    enter(self, IDLE, state);
    g_autofree char *why = g_utf8_make_valid(job->error.message, -1);
    if (job->error.code)
        json_object_set_new(record_of(self), "reason", json_string(why));
    if (job->changes)
        json_object_set(record_of(self), "changes", job->changes);
    if (job->error.code && job->is_of_start)
        self->host->error = job->error;
    else if (job->error.code && !job->wish.is_dry)
        g_printerr("throng: release %s is refused, and the world goes on as it was: %s\n",
                   name.text, why);
    else if (g_str_equal(state, "live"))
        g_printerr("throng: release %s is running\n", name.text);
    self->must_ship &= !job->is_of_start || job->error.code;
    release_job(job);
}

static void order_switch(deploy_host *self)
{
    deploy_job *job = &self->job;
    const throng_host *host = self->host;
    const deploy_request request = {.order = job->order,
                                    .is_rollback = job->wish.is_rollback,
                                    .is_of_own_folder =
                                        g_strcmp0(job->folder, host->options.game->source) == 0};
    if (job->wish.is_dry) {
        end(self, "checked");
    } else if (host->game != job->from || !host->director->role) {
        error_set(&job->error, THRONG_FAILED, "the world has changed its release meanwhile");
        end(self, "refused");
    } else if (director_deploy(host->director->role, &request, &job->error)) {
        release_host_offer(host->releases, game_share(job->game));
        enter(self, LOADING, "loading");
    } else {
        end(self, "refused");
    }
}

static bool needs_survey(const deploy_job *job)
{
    const game_areas *areas = &job->from->areas;
    for (uint32_t index = 0; index < areas->all.count; index++) {
        if (!areas_find(&job->game->areas, areas->all.items[index].key))
            return true;
    }
    return job->game->schema->generation != job->from->schema->generation;
}

static void finish(void *context)
{
    deploy_host *self = context;
    if (!self->host->director)
        return;
    if (self->job.error.code)
        end(self, "refused");
    else if (self->phase == PREPARING && needs_survey(&self->job))
        enter(self, SAVING, "checking");
    else
        order_switch(self);
}

/* What the world holds now is what must fit. */
static void await_save(deploy_host *self)
{
    deploy_job *job = &self->job;
    keeper_thread *keeper = self->host->director->keeper;
    const keeper_status status = keeper_thread_status(keeper);
    if (keeper && (!job->cut || status.cuts_begun + 1 < job->cut))
        job->cut = keeper_thread_save_soon(keeper);
    bool is_saved = job->cut && status.cut_finished >= job->cut;
    if (status.problem.code || clock_monotonic_us() > job->since_us + SAVE_PATIENCE_US) {
        error_set(&job->error, THRONG_FAILED, "the world must be saved first, and cannot be: %s",
                  status.problem.code ? status.problem.message
                                      : "its log or store is not answering");
        end(self, "refused");
    } else if (is_saved || status.awaits_first_tick) {
        enter(self, SURVEYING, "checking");
        background_start(self->task);
    }
}

static void await_switch(deploy_host *self, const throng_director *director)
{
    deploy_job *job = &self->job;
    const world_releases *releases = &director_get_layout(director)->releases;
    bool is_running = releases->running.number == job->order.number;
    if (is_running && self->phase == LOADING) {
        enter(self, SWITCHING, "switching");
    } else if (is_running && director_release_is_everywhere(director)) {
        end(self, "live");
    } else if (!is_running && releases->next.number != job->order.number) {
        const char *why = director_deploy_refusal(director);
        error_set(&job->error, THRONG_INVALID, "%s",
                  *why ? why : "this director is no longer the active one");
        end(self, "refused");
    }
}

static bool check_wish(const deploy_host *self, const deploy_wish *wish, throng_error *error)
{
    const throng_director *director = self->host->director->role;
    if (!director_can_act(director))
        return error_set(error, THRONG_FAILED,
                         "this director is standing by, or cannot hear the log or the store");
    if (self->phase != IDLE)
        return error_set(error, THRONG_FAILED, "another deploy is under way; try again after it");
    return !wish->is_rollback || director_get_layout(director)->releases.previous.number ||
           error_set(error, THRONG_INVALID,
                     "there is no earlier release to go back to; deploy the one that you want");
}

uint32_t deploy_host_begin(deploy_host *self, const deploy_wish *wish, throng_error *error)
{
    if (!check_wish(self, wish, error))
        return 0;
    deploy_job *job = &self->job;
    *job = (deploy_job){.wish = *wish,
                        .folder = g_strdup(wish->folder),
                        .before = host_layout(self->host)->releases,
                        .from = game_share(self->host->game)};
    if (wish->is_rollback)
        memcpy(job->wish.files, job->before.previous.files, DIGEST_BYTES);
    self->count++;
    json_array_insert_new(self->history, 0,
                          json_pack("{si ss ss sb ss ss}", "deploy", self->count, "kind",
                                    wish->is_rollback ? "rollback" : "deploy", "release",
                                    release_name_of(job->wish.files).text, "dry_run", wish->is_dry,
                                    "author", wish->author, "replaces",
                                    release_name_of(job->before.running.files).text));
    json_array_remove(self->history, MOST_REMEMBERED);
    g_hash_table_remove_all(self->uploads);
    self->upload_bytes = 0;
    if (memcmp(job->wish.files, job->before.running.files, DIGEST_BYTES) == 0) {
        end(self, "unchanged");
    } else {
        enter(self, PREPARING, "checking");
        background_start(self->task);
    }
    return self->count;
}

/* A standby's folder may be of any age, so only a director that found no other ships its own. */
static void ship_own_folder(deploy_host *self, const throng_director *director)
{
    const host_options *options = &self->host->options;
    const world_releases *releases = &director_get_layout(director)->releases;
    const uint8_t *files = options->releases.folder;
    self->must_ship = memcmp(files, releases->folder, DIGEST_BYTES) != 0 &&
                      memcmp(files, releases->running.files, DIGEST_BYTES) != 0;
    if (self->must_ship && self->host->director->has_company) {
        g_printerr("throng: the world runs release %s, and %s is another; to run that, use 'throng "
                   "admin deploy'\n",
                   release_name_of(releases->running.files).text, options->game->source);
        self->must_ship = false;
    }
    deploy_wish wish = {.folder = options->game->source, .author = "start"};
    memcpy(wish.files, files, DIGEST_BYTES);
    if (self->must_ship && deploy_host_begin(self, &wish, NULL))
        self->job.is_of_start = true;
}

static void roll_back_if_failing(deploy_host *self, const throng_director *director)
{
    const release_order *running = &director_get_layout(director)->releases.running;
    if (self->doubted == running->number || !director_release_is_failing(director) ||
        !deploy_host_begin(self, &(deploy_wish){.author = "faults", .is_rollback = true}, NULL))
        return;
    self->doubted = running->number;
    g_printerr("throng: faults have risen under release %s; rolling it back\n",
               release_name_of(running->files).text);
}

bool deploy_host_update(deploy_host *self)
{
    const throng_director *director = self->host->director->role;
    if (self->phase == SAVING)
        await_save(self);
    else if (self->phase >= LOADING)
        await_switch(self, director);
    if (self->host->error.code && self->must_ship)
        return false;
    if (self->phase != IDLE || !host_layout(self->host))
        return true;
    if (self->must_ship)
        ship_own_folder(self, director);
    else
        roll_back_if_failing(self, director);
    return true;
}

bool deploy_host_is_starting(const deploy_host *self)
{
    return self->must_ship;
}

json_t *deploy_host_describe(const deploy_host *self)
{
    return json_deep_copy(self->history);
}

/* Uploads -------------------------------------------------------------------------------------- */

bool deploy_host_take_piece(deploy_host *self, const char *digest, size_t size, size_t offset,
                            cursor bytes, throng_error *error)
{
    if (!offset)
        g_hash_table_insert(self->uploads, g_strdup(digest), g_byte_array_new());
    GByteArray *file = g_hash_table_lookup(self->uploads, digest);
    self->upload_bytes += bytes.left + strlen(digest);
    if (self->upload_bytes > (size_t)2 * MOST_RELEASE_BYTES) {
        g_hash_table_remove_all(self->uploads);
        self->upload_bytes = 0;
        file = NULL;
    }
    if (!file || offset != file->len || offset + bytes.left > size)
        return error_set(error, THRONG_INVALID,
                         "that piece does not follow the last; is another deploy under way?");
    g_byte_array_append(file, bytes.at, bytes.left);
    if (file->len < size)
        return true;
    g_autoptr(GBytes) whole = g_bytes_new(file->data, file->len);
    g_hash_table_remove(self->uploads, digest);
    if (!g_str_equal(digest_of(whole).text, digest))
        return error_set(error, THRONG_INVALID, "those bytes do not have that hash");
    return shelf_put(self->shelf, whole, NULL, error);
}

const char *deploy_host_shelf(const deploy_host *self)
{
    return self->shelf;
}

deploy_host *deploy_host_open(throng_host *host)
{
    deploy_host *self = g_new(deploy_host, 1);
    *self = (deploy_host){
        .host = host,
        .shelf = shelf_folder(host->options.data_folder, host->options.game->name),
        .task = background_open(
            host->loop, &(background_options){.work = work, .finish = finish, .context = self}),
        .history = json_array(),
        .must_ship = true,
        .uploads = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                         (GDestroyNotify)g_byte_array_unref)};
    return self;
}

void deploy_host_close(deploy_host *self)
{
    background_close(self->task);
    release_job(&self->job);
    json_decref(self->history);
    g_hash_table_unref(self->uploads);
    g_free(self->shelf);
    g_free(self);
}
