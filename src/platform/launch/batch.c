#include "platform/launch/batch.h"

#include "base/clock.h"
#include "base/error.h"
#include "platform/launch/local.h"
#include "platform/launch/scheduler.h"

#include <glib/gstdio.h>
#include <signal.h>

#define DIGITS "0123456789"

const char *const batch_systems[] = {"local", "slurm", "htcondor", NULL};

enum { LIST_EVERY_S = 60, LIST_AGAIN_AFTER_FAILURE_S = 20 };
/* A job that has ended counts against the site's limits until the scheduler has cleaned up. */
enum { CLEAN_UP_S = 6, SUBMIT_AGAIN_S = 2 };

typedef struct scheduled_job {
    batch_state state;
    char *events_path;
} scheduled_job;

struct batch {
    const scheduler *system; /* NULL for local processes. */
    batch_settings settings;
    GHashTable *jobs; /* By id: a local_process, or a scheduled_job. */
    uint64_t next_listing_us, cleaned_up_us;
    bool has_checked_memory;
    throng_error listing_error; /* Its code is 0 if the last listing worked. */
};

static uint64_t seconds_from_now_us(uint64_t seconds)
{
    return clock_monotonic_us() + seconds * 1000000;
}

static void free_scheduled(void *job)
{
    g_free(((scheduled_job *)job)->events_path);
    g_free(job);
}

static void end_process(void *job)
{
    local_process *process = job;
    if (process->pid)
        kill(process->pid, SIGKILL);
    local_stop(process);
    g_free(process);
}

batch *batch_open(const char *system, const char *name, const char *const *extras)
{
    batch *jobs = g_new0(batch, 1);
    if (strcmp(system, "slurm") == 0)
        jobs->system = &slurm_scheduler;
    else if (strcmp(system, "htcondor") == 0)
        jobs->system = &htcondor_scheduler;
    jobs->settings = (batch_settings){.name = name, .extras = extras, .memory_mb = BATCH_MEMORY_MB};
    jobs->jobs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                       jobs->system ? free_scheduled : end_process);
    return jobs;
}

void batch_close(batch *jobs)
{
    if (jobs)
        g_hash_table_unref(jobs->jobs);
    g_free(jobs);
}

/* A user's SQUEUE_PARTITION would hide our jobs, and SQUEUE_STATES show those that have ended. */
static GStrv environment_without_filters(void)
{
    g_auto(GStrv) own = g_get_environ();
    g_autoptr(GStrvBuilder) kept = g_strv_builder_new();
    for (char **each = own; *each; each++) {
        if (!g_str_has_prefix(*each, "SQUEUE_") && !g_str_has_prefix(*each, "SCANCEL_") &&
            !g_str_has_prefix(*each, "SINFO_"))
            g_strv_builder_add(kept, *each);
    }
    return g_strv_builder_end(kept);
}

/* Returns what the command printed, or NULL on failure. */
static char *run(GStrvBuilder *builder, throng_error *error)
{
    g_auto(GStrv) words = g_strv_builder_end(builder);
    g_auto(GStrv) environment = environment_without_filters();
    g_autofree char *output = NULL;
    g_autofree char *complaint = NULL;
    local_command command = {.words = (const char *const *)words,
                             .folder = NULL,
                             .environment = environment,
                             .output = &output,
                             .complaint = &complaint};
    throng_error problem;
    if (!local_run(&command, &problem))
        error_set(error, THRONG_FAILED, "%s; is it installed, and on the PATH?", problem.message);
    else if (command.wait_status != 0)
        error_set(error, THRONG_FAILED, "%s failed: %s", words[0], g_strstrip(complaint));
    else
        return g_steal_pointer(&output);
    return NULL;
}

char *batch_describe(const batch *jobs, const batch_job *job, throng_error *error)
{
    if (!jobs->system)
        return g_strdup("");
    if (strpbrk(job->stem, "\r\n")) {
        error_set(error, THRONG_INVALID, "a job's path cannot hold a line break");
        return NULL;
    }
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *path = g_strconcat(job->stem, jobs->system->suffix, NULL);
    g_autoptr(GString) file = g_string_new(NULL);
    g_autoptr(GError) problem = NULL;
    jobs->system->describe(file, program, job, &jobs->settings);
    if (g_file_set_contents(path, file->str, -1, &problem))
        return g_steal_pointer(&path);
    error_set(error, THRONG_FAILED, "%s", problem->message);
    return NULL;
}

static char *start_process(batch *jobs, const batch_job *job, throng_error *error)
{
    local_process *process = g_new0(local_process, 1);
    process->arguments = g_strdupv((char **)job->arguments);
    if (!local_start(process, error)) {
        end_process(process);
        return NULL;
    }
    char *id = g_strdup_printf("%d", process->pid);
    g_hash_table_insert(jobs->jobs, g_strdup(id), process);
    return id;
}

static void note_job(batch *jobs, const char *id, batch_state state, const char *folder)
{
    scheduled_job *job = g_new(scheduled_job, 1);
    job->state = state;
    job->events_path = g_strdup_printf("%s/%s.%s.events", folder, jobs->settings.name, id);
    g_hash_table_insert(jobs->jobs, g_strdup(id), job);
}

/* Returns what the command printed, or NULL on failure. */
static char *run_submit(batch *jobs, const char *path, const batch_job *job, throng_error *error)
{
    for (;;) {
        g_autoptr(GStrvBuilder) command = g_strv_builder_new();
        jobs->system->submit(command, path, job, &jobs->settings);
        char *output = run(command, error);
        if (output || clock_monotonic_us() >= jobs->cleaned_up_us)
            return output;
        g_usleep((gulong)SUBMIT_AGAIN_S * G_USEC_PER_SEC);
    }
}

/* A cluster that was never told its machines' memory takes it for 1 MB, and would not run a job
   that asks for more. */
static void check_memory(batch *jobs)
{
    if (jobs->has_checked_memory || !jobs->system->list_memory)
        return;
    jobs->has_checked_memory = true;
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    jobs->system->list_memory(command);
    g_autofree char *output = run(command, NULL);
    g_auto(GStrv) lines = g_strsplit(output ? output : "", "\n", -1);
    uint64_t most_mb = 0;
    for (char **line = lines; *line; line++)
        most_mb = MAX(most_mb, g_ascii_strtoull(*line, NULL, 10));
    if (most_mb > 0 && most_mb < jobs->settings.memory_mb)
        jobs->settings.memory_mb = 0;
}

char *batch_submit(batch *jobs, const batch_job *job, throng_error *error)
{
    if (!jobs->system)
        return start_process(jobs, job, error);
    check_memory(jobs);
    g_autofree char *path = batch_describe(jobs, job, error);
    g_autofree char *output = path ? run_submit(jobs, path, job, error) : NULL;
    if (!output)
        return NULL;
    g_strstrip(output);
    char *id = g_strndup(output, strspn(output, DIGITS));
    if (!*id) {
        error_set(error, THRONG_FAILED, "the job got no id, but this: %.200s", output);
        g_free(id);
        return NULL;
    }
    g_autofree char *folder = g_path_get_dirname(job->stem);
    note_job(jobs, id, BATCH_QUEUED, folder);
    return id;
}

static gboolean has_ended(void *id, void *process, void *unused)
{
    (void)id, (void)unused;
    return local_has_ended(process, NULL);
}

static gboolean forget_unless_listed(void *id, void *job, void *listed)
{
    if (g_hash_table_contains(listed, id))
        return false;
    g_unlink(((scheduled_job *)job)->events_path);
    return true;
}

static bool list_queue(batch *jobs, throng_error *error)
{
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    jobs->system->list(command, jobs->settings.name);
    g_autofree char *output = run(command, error);
    if (!output)
        return false;
    g_autoptr(GHashTable) listed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_auto(GStrv) lines = g_strsplit(output, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) words = g_strsplit(g_strchug(*line), " ", 3);
        if (g_strv_length(words) < 2 || words[0][strspn(words[0], DIGITS)])
            continue;
        g_hash_table_add(listed, g_strdup(words[0]));
        batch_state state = jobs->system->read_state(words[1]);
        scheduled_job *known = g_hash_table_lookup(jobs->jobs, words[0]);
        if (!known)
            note_job(jobs, words[0], state, words[2] ? words[2] : ".");
        else if (known->state != BATCH_GONE)
            known->state = state;
    }
    g_hash_table_foreach_remove(jobs->jobs, forget_unless_listed, listed);
    return true;
}

static void read_events(void *id, void *scheduled, void *owner)
{
    (void)id;
    scheduled_job *job = scheduled;
    batch *jobs = owner;
    g_autofree char *text = NULL;
    if (job->state == BATCH_GONE || !g_file_get_contents(job->events_path, &text, NULL, NULL))
        return;
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++)
        job->state = jobs->system->read_event(*line, job->state);
    if (job->state == BATCH_GONE) {
        g_unlink(job->events_path);
        jobs->cleaned_up_us = seconds_from_now_us(CLEAN_UP_S);
    }
}

bool batch_poll(batch *jobs, throng_error *error)
{
    if (!jobs->system) {
        g_hash_table_foreach_remove(jobs->jobs, has_ended, NULL);
        return true;
    }
    if (clock_monotonic_us() >= jobs->next_listing_us) {
        jobs->listing_error = (throng_error){0};
        bool is_listed = list_queue(jobs, &jobs->listing_error);
        jobs->next_listing_us =
            seconds_from_now_us(is_listed ? LIST_EVERY_S : LIST_AGAIN_AFTER_FAILURE_S);
    }
    if (jobs->listing_error.code)
        return error_set(error, jobs->listing_error.code, "%s", jobs->listing_error.message);
    g_hash_table_foreach(jobs->jobs, read_events, jobs);
    return true;
}

batch_state batch_state_of(const batch *jobs, const char *id)
{
    const void *job = g_hash_table_lookup(jobs->jobs, id);
    if (!job)
        return BATCH_GONE;
    return jobs->system ? ((const scheduled_job *)job)->state : BATCH_RUNNING;
}

void batch_cancel(batch *jobs, const char *id)
{
    if (!jobs->system) {
        g_hash_table_remove(jobs->jobs, id);
        return;
    }
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_strv_builder_add_many(command, jobs->system->cancel, id, NULL);
    g_free(run(command, NULL));
    scheduled_job *job = g_hash_table_lookup(jobs->jobs, id);
    if (job) {
        job->state = BATCH_GONE;
        g_unlink(job->events_path);
    }
}
