#include "server/release_host.h"

#include "base/clock.h"
#include "base/error.h"
#include "platform/thread/background.h"
#include "platform/thread/timer.h"
#include "server/director_host.h"
#include "server/release/courier.h"
#include "server/release/release.h"

#include <sodium.h>

enum { ANSWER_MS = 20, FETCH_POLL_MS = 2, INSPECT_US = 1000000 };

/* One run in the background. */
typedef struct release_loading {
    world_releases releases;
    release_order order;
    loaded_game *game;
    throng_error error;
    bool was_unanswered;
} release_loading;

struct release_host {
    throng_host *host;
    char *shelf, *source; /* The first is NULL until it knows the world's name. */
    world_releases releases, settled;
    loaded_game *ready; /* The next one, or the running one until the host has that. */
    release_status status;
    bool has_complained;
    uint64_t refused; /* The last order that it found superseded. */

    background_task *task;
    release_loading loading;
    atomic_bool is_closing;

    log_link *link; /* For others' questions; or NULL. */
    uv_timer_t *timer;
    GPtrArray *mapped; /* A director's, of the running release. */
    uint64_t inspected_us;
};

/* In the background ---------------------------------------------------------------------------- */

static GStrv list_missing(const char *shelf, const release_order *order)
{
    g_auto(GStrv) files = release_list_missing(shelf, order->files);
    const digest_text lineage = digest_format(order->lineage);
    g_autoptr(GBytes) known = shelf_get(shelf, lineage.text);
    g_autoptr(GStrvBuilder) all = g_strv_builder_new();
    g_strv_builder_addv(all, (const char **)files);
    if (!known)
        g_strv_builder_add(all, lineage.text);
    return g_strv_builder_end(all);
}

/* Twice, since the manifest names the rest. */
static bool fetch_with(release_host *self, courier *fetcher, uv_loop_t *loop)
{
    release_loading *loading = &self->loading;
    for (int round = 0; round < 2; round++) {
        g_auto(GStrv) missing = list_missing(self->shelf, &loading->order);
        courier_begin(fetcher, missing, clock_monotonic_us());
        while (fetcher->errands.count) {
            uv_run(loop, UV_RUN_NOWAIT);
            if (self->is_closing || !courier_update(fetcher, clock_monotonic_us(), &loading->error))
                return false;
            uv_sleep(FETCH_POLL_MS);
        }
    }
    return true;
}

static bool fetch(release_host *self)
{
    g_auto(GStrv) missing = list_missing(self->shelf, &self->loading.order);
    if (!*missing)
        return true;
    const host_options *options = &self->host->options;
    uv_loop_t loop;
    uv_loop_init(&loop);
    log_service *log = host_open_log(options, &loop);
    courier fetcher = {log->open(log, (log_waker){0}), self->shelf, options->director};
    bool ok = fetch_with(self, &fetcher, &loop);
    self->loading.was_unanswered = fetcher.has_given_up;
    fetcher.link->log->close(fetcher.link);
    courier_release(&fetcher);
    host_close_log(options, log);
    uv_run(&loop, UV_RUN_DEFAULT);
    uv_loop_close(&loop);
    return ok;
}

/* A keeper has no key, and neither runs nor serves anything of a release. */
static bool check_signature(const release_host *self, release_loading *loading)
{
    const uint8_t *key = self->host->options.keys.release;
    return sodium_is_zero(key, RELEASE_KEY_BYTES) ||
           release_is_genuine(&loading->order, self->shelf, key) ||
           error_set(&loading->error, THRONG_INVALID,
                     "the director has not signed it, or this process has another world's key; see "
                     "release_key in 'throng admin status'");
}

static void load(void *context)
{
    release_host *self = context;
    release_loading *loading = &self->loading;
    const host_options *options = &self->host->options;
    bool is_next = loading->order.number == loading->releases.next.number;
    release_use use = is_next ? USE_CHECKED_CODE : USE_CODE;
    if (!check_signature(self, loading) || !fetch(self))
        return;
    loading->game = release_load(self->shelf, &loading->order, options->node ? use : USE_FILES,
                                 &loading->error);
    release_prune(self->shelf, &loading->releases);
}

/* On the host's loop --------------------------------------------------------------------------- */

static bool has_running(const release_host *self)
{
    return self->host->game && self->host->game->release == self->releases.running.number;
}

static void note_settled(release_host *self)
{
    bool is_new = !self->mapped || self->settled.running.number != self->releases.running.number;
    self->settled = self->releases;
    if (!self->host->director || !is_new)
        return;
    g_clear_pointer(&self->mapped, g_ptr_array_unref);
    self->mapped = release_map(self->shelf, &self->settled.running);
}

static void advance(release_host *self)
{
    const world_releases *releases = &self->releases;
    if (self->ready && self->ready->release == releases->running.number)
        host_take_release(self->host, g_steal_pointer(&self->ready));
    if (self->host->has_failed)
        return;
    if (self->ready && self->ready->release != releases->next.number)
        g_clear_pointer(&self->ready, game_free);
    if (has_running(self))
        note_settled(self);
    bool wants_next = releases->next.number && releases->next.number != self->status.next;
    if (background_is_running(self->task) || (has_running(self) && !wants_next))
        return;
    self->loading = (release_loading){
        .releases = *releases, .order = has_running(self) ? releases->next : releases->running};
    background_start(self->task);
}

/* A node or mirror waits for a director to come back. */
static bool can_go_on_without(release_host *self, const release_loading *failed)
{
    throng_host *host = self->host;
    const release_name name = release_name_of(failed->order.files);
    if (failed->was_unanswered && !host->director) {
        if (!self->has_complained)
            g_printerr("throng: waiting for the director to send release %s\n", name.text);
        self->has_complained = true;
        return true;
    }
    return error_set(&host->error, failed->error.code, "cannot load release %s: %s%s", name.text,
                     failed->error.message,
                     failed->was_unanswered ? "; start from its folder, with --from-save" : "");
}

static void finish(void *context)
{
    release_host *self = context;
    release_loading *loading = &self->loading;
    uint64_t number = loading->order.number;
    if (self->is_closing || self->host->has_failed) {
        game_free(loading->game);
        return;
    }
    if (number == self->releases.running.number && !loading->game &&
        !can_go_on_without(self, loading)) {
        host_fail(self->host);
        return;
    }
    if (number == self->releases.next.number) {
        self->status = (release_status){.next = number};
        g_strlcpy(self->status.refusal, loading->game ? "" : loading->error.message,
                  sizeof self->status.refusal);
    }
    if (loading->game) {
        g_free(loading->game->source);
        loading->game->source = g_strdup(self->source);
        game_free(self->ready);
        self->ready = loading->game;
    }
    if (self->releases.running.number)
        advance(self);
}

/* It waits, and does not fail: a process that was paused may only be behind with the layout. */
static bool may_take(release_host *self, const release_order *order, const release_order *known)
{
    if (!order->number || memcmp(order, known, sizeof *order) == 0)
        return true;
    if (order->number == self->refused)
        return false;
    if (!release_is_superseded(order, self->shelf, self->host->options.keys.release))
        return true;
    self->refused = order->number;
    g_autofree char *path = release_newest_path(self->shelf);
    g_printerr("throng: not running release %s, which the log names, since a later one has run "
               "here. If a director did order it, delete %s and start this process again\n",
               release_name_of(order->files).text, path);
    return false;
}

void release_host_review(release_host *self, const layout *plan)
{
    if (!self->shelf)
        self->shelf = shelf_folder(self->host->options.data_folder, plan->name);
    if (g_strcmp0(self->source, plan->folder) != 0) {
        g_free(self->source);
        self->source = g_strdup(plan->folder);
    }
    const world_releases *named = &plan->releases;
    if (!may_take(self, &named->running, &self->releases.running) ||
        !may_take(self, &named->next, &self->releases.next))
        return;
    if (named->running.number != self->releases.running.number)
        release_note_running(&named->running, self->shelf, self->host->options.keys.release);
    self->releases = *named;
    advance(self);
}

void release_host_offer(release_host *self, loaded_game *game)
{
    game_free(self->ready);
    self->ready = game;
    self->status = (release_status){.next = game->release};
}

/* Its data folder may be deleted while it runs. */
static void inspect_shelf(release_host *self)
{
    self->inspected_us = clock_monotonic_us();
    if (!self->mapped || g_file_test(self->host->game->folder, G_FILE_TEST_IS_DIR))
        return;
    for (guint index = 0; index < self->mapped->len; index++)
        shelf_put(self->shelf, self->mapped->pdata[index], NULL, NULL);
    release_unpack(self->shelf, self->settled.running.files, NULL);
}

static void answer(uv_timer_t *timer)
{
    release_host *self = timer->data;
    const director_host *director = self->host->director;
    bool stands_by = director && director_get_state(director->role) != DIRECTOR_ACTIVE;
    courier_answer(self->link, stands_by ? NULL : self->shelf);
    if (clock_monotonic_us() > self->inspected_us + INSPECT_US)
        inspect_shelf(self);
}

void release_host_begin(release_host *self)
{
    const throng_host *host = self->host;
    if (!host->director && !host->options.node)
        return;
    self->link = host->log->open(host->log, (log_waker){0});
    self->link->log->listen(self->link, host->director ? DIRECTOR_SHELF : NODES_SHELF);
    uv_timer_start(self->timer, answer, ANSWER_MS, host->director ? ANSWER_MS : 5 * ANSWER_MS);
}

void release_host_end(release_host *self)
{
    uv_timer_stop(self->timer);
    if (self->link)
        self->link->log->close(self->link);
    self->link = NULL;
    self->releases = (world_releases){0};
}

release_host *release_host_open(throng_host *host)
{
    release_host *self = g_new0(release_host, 1);
    self->host = host;
    self->settled = host->options.releases;
    self->timer = timer_new(host->loop, self);
    self->task = background_open(
        host->loop, &(background_options){.work = load, .finish = finish, .context = self});
    return self;
}

void release_host_close(release_host *self)
{
    self->is_closing = true;
    background_close(self->task);
    handle_destroy(self->timer);
    game_free(self->ready);
    g_clear_pointer(&self->mapped, g_ptr_array_unref);
    g_free(self->shelf);
    g_free(self->source);
    g_free(self);
}

static const loaded_game *find(void *user, uint64_t release)
{
    const release_host *self = user;
    if (self->ready && self->ready->release == release)
        return self->ready;
    return self->host->game && self->host->game->release == release ? self->host->game : NULL;
}

game_finder release_host_finder(release_host *self)
{
    return (game_finder){find, self};
}

release_status release_host_status(const release_host *self)
{
    return self->status;
}

const world_releases *release_host_settled(const release_host *self)
{
    return &self->settled;
}
