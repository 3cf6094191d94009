#include "content/catalog/stock/campaign.h"

#include "base/clock.h"
#include "base/error.h"
#include "content/catalog/puzzles.h"
#include "content/catalog/stock/task.h"
#include "platform/launch/batch.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <math.h>
#include <sys/file.h>

enum { MOST_TRIES = 3, SCHEDULER_PATIENCE_S = 120 };

typedef struct pending_task {
    int64_t number;
    catalog_kind *kind;
    json_t *work;
    char *stem, *path;
    char *job;    /* NULL while it waits for a worker. */
    bool is_ours; /* This process submitted the job. */
    uint32_t failures;
    uint64_t running_since_us;
} pending_task;

struct campaign {
    catalog *library;
    campaign_options options;
    char *folder, *place, *batch_name;
    int lock;
    batch *jobs;
    int64_t number; /* 0 before the first order. */
    uint32_t workers;
    uint32_t refused_at; /* This many jobs were out when the scheduler refused another, or 0. */
    GPtrArray *tasks;
    campaign_tally tally;
    uint64_t polled_us;
};

static void free_task(void *pending)
{
    pending_task *task = pending;
    json_decref(task->work);
    g_free(task->stem);
    g_free(task->path);
    g_free(task->job);
    g_free(task);
}

/* Takes the reference to `work`. */
static pending_task *new_task(const campaign *self, int64_t number, json_t *work)
{
    pending_task *task = g_new0(pending_task, 1);
    const char *kind = json_string_value(json_object_get(work, "kind"));
    *task = (pending_task){.number = number,
                           .kind = catalog_find_kind(self->library, kind ? kind : "", NULL),
                           .work = work};
    json_object_set_new(work, "task", json_integer(number));
    task->stem =
        g_strdup_printf("%s/%s%lld", self->folder, number < 0 ? "dry-run" : "", (long long)number);
    task->path = g_strconcat(task->stem, ".json", NULL);
    return task;
}

static bool resume(campaign *self, throng_error *error)
{
    store *kept = self->library->kept;
    catalog_begin(self->library, STORE_READ);
    store_rows *last = STORE_QUERY(
        kept, "SELECT number, workers FROM catalog_campaigns WHERE place = $1 AND ended_ms IS NULL",
        sql_text(self->place));
    if (store_next(last)) {
        self->number = store_integer(last, 0);
        self->workers = store_integer(last, 1);
    }
    store_rows *rows = STORE_QUERY(kept,
                                   "SELECT number, work, job, failures FROM catalog_tasks"
                                   " WHERE campaign = $1 AND state <= $2 ORDER BY number",
                                   sql_integer(self->number), sql_integer(TASK_SUBMITTED));
    bool knows_kinds = true;
    while (store_next(rows)) {
        pending_task *task =
            new_task(self, store_integer(rows, 0), json_loads(store_text(rows, 1), 0, NULL));
        task->job = store_is_null(rows, 2) ? NULL : g_strdup(store_text(rows, 2));
        task->failures = store_integer(rows, 3);
        knows_kinds &= task->kind != NULL;
        g_ptr_array_add(self->tasks, task);
    }
    self->tally.resumed = self->tasks->len;
    return catalog_commit(self->library, error) &&
           (knows_kinds ||
            error_set(error, THRONG_INVALID,
                      "the unfinished campaign needs the --plugin that it began with"));
}

static bool take_lock(campaign *self, const char *path, throng_error *error)
{
    g_mkdir_with_parents(self->folder, 0700);
    self->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (self->lock >= 0 && flock(self->lock, LOCK_EX | LOCK_NB) == 0)
        return true;
    return error_set(error, THRONG_FAILED, "%s: %s", path,
                     errno == EWOULDBLOCK ? "another process is running this campaign"
                                          : g_strerror(errno));
}

campaign *campaign_open(catalog *library, const campaign_options *options, throng_error *error)
{
    campaign *self = g_new0(campaign, 1);
    *self = (campaign){.library = library,
                       .options = *options,
                       .tasks = g_ptr_array_new_with_free_func(free_task)};
    g_autofree char *data = g_canonicalize_filename(library->options.folder, NULL);
    self->folder = g_build_filename(data, "tasks", NULL);
    g_autofree char *lock =
        g_strdup_printf("%s/%s-%s.lock", self->folder, options->role, options->system);
    g_autofree char *place = g_strconcat(g_get_host_name(), ":", lock, NULL);
    self->place = g_utf8_make_valid(place, -1);
    self->batch_name = g_strdup_printf("throng-%08x", g_str_hash(self->place));
    self->jobs = batch_open(options->system, self->batch_name, options->extras);
    self->polled_us = clock_monotonic_us();
    if (take_lock(self, lock, error) && resume(self, error))
        return self;
    campaign_close(self);
    return NULL;
}

void campaign_close(campaign *self)
{
    if (!self)
        return;
    batch_close(self->jobs);
    if (self->lock >= 0)
        close(self->lock);
    g_ptr_array_unref(self->tasks);
    g_free(self->folder);
    g_free(self->place);
    g_free(self->batch_name);
    g_free(self);
}

bool campaign_order(campaign *self, const catalog_kind *kind, const stock_plan *plan,
                    throng_error *error)
{
    if (plan->orders.count == 0)
        return true;
    store *kept = self->library->kept;
    uint32_t workers = MAX(plan->workers, self->tasks->len ? self->workers : 1);
    catalog_begin(self->library, STORE_WRITE);
    int64_t number = self->number;
    if (!number)
        number =
            catalog_read_number(STORE_QUERY(kept,
                                            "INSERT INTO catalog_campaigns (place, system, workers,"
                                            " started_ms) VALUES ($1, $2, 0, $3) RETURNING number",
                                            sql_text(self->place), sql_text(self->options.system),
                                            sql_integer(self->library->now_ms)));
    STORE_RUN(kept, "UPDATE catalog_campaigns SET workers = $2 WHERE number = $1 AND workers < $2",
              sql_integer(number), sql_integer(workers));
    uint32_t earlier = self->tasks->len;
    for (uint32_t index = 0; index < plan->orders.count; index++) {
        const stock_order *order = &plan->orders.items[index];
        json_t *work = task_describe(self->library, kind, order, self->options.time_limit_s);
        g_autofree char *text = json_dumps(work, JSON_COMPACT);
        store_rows *row = STORE_QUERY(
            kept,
            "INSERT INTO catalog_tasks (campaign, kind, recipe, level, work)"
            " VALUES ($1, $2, $3, $4, $5) RETURNING number",
            sql_integer(number), sql_text(kind->rules->name),
            sql_text(recipe_name(&order->method).text), sql_integer(order->level), sql_text(text));
        g_ptr_array_add(self->tasks, new_task(self, catalog_read_number(row), work));
    }
    if (!catalog_commit(self->library, error)) {
        g_ptr_array_set_size(self->tasks, (int)earlier);
        return false;
    }
    self->number = number;
    self->workers = workers;
    return true;
}

/* Writes the task's file, and hands its job to batch_submit or batch_describe. */
static char *launch(campaign *self, const pending_task *task, bool for_real, throng_error *error)
{
    g_autofree char *text = json_dumps(task->work, JSON_INDENT(2));
    g_autoptr(GError) problem = NULL;
    if (!g_file_set_contents_full(task->path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600,
                                  &problem)) {
        error_set(error, THRONG_FAILED, "%s", problem->message);
        return NULL;
    }
    batch_job job = {(const char *[]){"puzzle", "task", task->path, NULL}, task->stem,
                     (uint32_t)ceil(self->options.overdue_s) + 60};
    return for_real ? batch_submit(self->jobs, &job, error)
                    : batch_describe(self->jobs, &job, error);
}

char *campaign_rehearse(campaign *self, const catalog_kind *kind, const stock_order *order,
                        uint32_t index, throng_error *error)
{
    pending_task *task =
        new_task(self, -1 - (int64_t)index,
                 task_describe(self->library, kind, order, self->options.time_limit_s));
    char *path = launch(self, task, false, error);
    free_task(task);
    return path;
}

/* After a crash between these two steps the task runs twice, to the same result. */
static bool submit(campaign *self, pending_task *task, throng_error *error)
{
    int64_t submitted_ms = (int64_t)(clock_unix_us() / 1000);
    task->job = launch(self, task, true, error);
    if (!task->job)
        return false;
    task->is_ours = true;
    task->running_since_us = 0;
    catalog_begin(self->library, STORE_WRITE);
    STORE_RUN(self->library->kept,
              "UPDATE catalog_tasks SET state = $2, job = $3, submitted_ms = $4 WHERE number = $1",
              sql_integer(task->number), sql_integer(TASK_SUBMITTED), sql_text(task->job),
              sql_integer(submitted_ms));
    return catalog_commit(self->library, error);
}

static void remove_files(const pending_task *task, const char *const *suffixes)
{
    for (; *suffixes; suffixes++) {
        g_autofree char *path = g_strconcat(task->stem, *suffixes, NULL);
        g_unlink(path);
    }
}

/* Ids are unique, so storing a result again after a crash adds only what was missing. */
static bool store_result(campaign *self, pending_task *task, const task_result *result,
                         throng_error *error)
{
    if (!catalog_add_all(self->library, task->kind, result->cards, task->number, &self->tally.added,
                         error))
        return false;
    catalog_begin(self->library, STORE_WRITE);
    STORE_RUN(self->library->kept,
              "UPDATE catalog_tasks SET state = $2, started_ms = $3, ended_ms = $4, cpu_s = $5,"
              " explored = $6, found = $7 WHERE number = $1",
              sql_integer(task->number), sql_integer(TASK_STORED), sql_integer(result->started_ms),
              sql_integer(result->ended_ms), sql_real(result->cpu_s), sql_integer(result->explored),
              sql_integer(result->cards->len));
    if (!catalog_commit(self->library, error))
        return false;
    remove_files(task, (const char *[]){".json", ".json.result", ".log", ".sh", ".sub", NULL});
    self->tally.stored++;
    g_ptr_array_remove(self->tasks, task);
    return true;
}

static bool note_failure(campaign *self, pending_task *task, bool is_overdue, const char *cause,
                         throng_error *error)
{
    bool gives_up = task->failures + 1 >= MOST_TRIES;
    catalog_begin(self->library, STORE_WRITE);
    STORE_RUN(self->library->kept,
              "UPDATE catalog_tasks SET state = $2, job = NULL, failures = failures + 1,"
              " overdue = overdue + $3 WHERE number = $1",
              sql_integer(task->number), sql_integer(gives_up ? TASK_FAILED : TASK_WAITING),
              sql_integer(is_overdue));
    if (!catalog_commit(self->library, error))
        return false;
    g_printerr("throng: task %s: %s; %s\n", task->path, cause,
               gives_up ? "giving it up" : "trying again");
    remove_files(task, (const char *[]){".json.result", NULL});
    g_clear_pointer(&task->job, g_free);
    task->failures++;
    self->tally.overdue += is_overdue;
    self->tally.retries += !gives_up;
    self->tally.failed += gives_up;
    if (gives_up)
        g_ptr_array_remove(self->tasks, task);
    return true;
}

static bool collect(campaign *self, pending_task *task, throng_error *error)
{
    task_result result = {0};
    throng_error flaw;
    if (task_verify(task->kind, task->path, task->work, &result, &flaw)) {
        bool stored = store_result(self, task, &result, error);
        g_array_unref(result.cards);
        return stored;
    }
    /* A job that was cut off together with its campaign is not to blame. */
    if (!task->is_ours && flaw.code == THRONG_FAILED) {
        g_clear_pointer(&task->job, g_free);
        return true;
    }
    return note_failure(self, task, false, flaw.message, error);
}

/* May remove the task. */
static bool watch_task(campaign *self, pending_task *task, throng_error *error)
{
    batch_state state = batch_state_of(self->jobs, task->job);
    if (state == BATCH_GONE)
        return collect(self, task, error);
    if (state == BATCH_QUEUED || !task->running_since_us)
        task->running_since_us = self->polled_us;
    if ((double)(self->polled_us - task->running_since_us) < self->options.overdue_s * 1e6)
        return true;
    batch_cancel(self->jobs, task->job);
    return note_failure(self, task, true, "it is overdue", error);
}

/* Sites limit each user's jobs, so a refusal ends the campaign only if it has none to wait for. */
static bool fill_workers(campaign *self, uint32_t busy, throng_error *error)
{
    for (uint32_t index = 0; index < self->tasks->len && busy < self->workers; index++) {
        pending_task *task = self->tasks->pdata[index];
        throng_error problem;
        if (task->job)
            continue;
        if (submit(self, task, &problem)) {
            busy++;
            continue;
        }
        if (task->job || !busy)
            return error_set(error, problem.code, "%s", problem.message);
        if (!self->refused_at)
            g_printerr("throng: %s; waiting for a job to end\n", problem.message);
        self->refused_at = busy;
        return true;
    }
    self->refused_at = 0;
    return true;
}

bool campaign_step(campaign *self, throng_error *error)
{
    bool has_jobs = false;
    for (uint32_t index = 0; index < self->tasks->len; index++)
        has_jobs |= ((pending_task *)self->tasks->pdata[index])->job != NULL;
    /* A scheduler that is restarting is no reason to stop. */
    if (has_jobs && !batch_poll(self->jobs, error))
        return clock_monotonic_us() - self->polled_us < SCHEDULER_PATIENCE_S * 1000000ULL;
    self->polled_us = clock_monotonic_us();
    uint32_t busy = 0;
    for (uint32_t index = self->tasks->len; index-- > 0;) {
        pending_task *task = self->tasks->pdata[index];
        if (task->job && !watch_task(self, task, error))
            return false;
    }
    for (uint32_t index = 0; index < self->tasks->len; index++)
        busy += ((pending_task *)self->tasks->pdata[index])->job != NULL;
    return (self->refused_at && busy >= self->refused_at) || fill_workers(self, busy, error);
}

bool campaign_finish(campaign *self, throng_error *error)
{
    if (!self->number)
        return true;
    catalog_begin(self->library, STORE_WRITE);
    STORE_RUN(self->library->kept, "UPDATE catalog_campaigns SET ended_ms = $2 WHERE number = $1",
              sql_integer(self->number), sql_integer(self->library->now_ms));
    if (!catalog_commit(self->library, error))
        return false;
    self->number = 0;
    return true;
}

campaign_tally campaign_count(const campaign *self)
{
    campaign_tally tally = self->tally;
    tally.pending = self->tasks->len;
    return tally;
}
