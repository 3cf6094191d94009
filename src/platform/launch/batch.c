#include "platform/launch/batch.h"

#include "base/error.h"
#include "platform/launch/local.h"
#include "platform/launch/scheduler.h"

#include <signal.h>

#define DIGITS "0123456789"

const char *const batch_systems[] = {"local", "slurm", "htcondor", NULL};

struct batch {
    const scheduler *system; /* NULL for local processes. */
    const char *name;
    const char *const *extras;
    GHashTable *jobs; /* By id: a local_process, or a batch_state. */
};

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
    batch *jobs = g_new(batch, 1);
    *jobs = (batch){strcmp(system, "slurm") == 0      ? &slurm_scheduler
                    : strcmp(system, "htcondor") == 0 ? &htcondor_scheduler
                                                      : NULL,
                    name, extras};
    jobs->jobs =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, jobs->system ? NULL : end_process);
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
        if (!g_str_has_prefix(*each, "SQUEUE_") && !g_str_has_prefix(*each, "SCANCEL_"))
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
    local_command command = {(const char *const *)words, NULL, environment, &output, &complaint};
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
    jobs->system->describe(file, program, job, jobs->name, jobs->extras);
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

char *batch_submit(batch *jobs, const batch_job *job, throng_error *error)
{
    if (!jobs->system)
        return start_process(jobs, job, error);
    g_autofree char *path = batch_describe(jobs, job, error);
    if (!path)
        return NULL;
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    jobs->system->submit(command, path, job, jobs->name, jobs->extras);
    g_autofree char *output = run(command, error);
    if (!output)
        return NULL;
    char *id = g_strndup(output, strspn(g_strstrip(output), DIGITS));
    if (!*id) {
        error_set(error, THRONG_FAILED, "the job got no id, but this: %.200s", output);
        g_free(id);
        return NULL;
    }
    g_hash_table_insert(jobs->jobs, g_strdup(id), GINT_TO_POINTER(BATCH_QUEUED));
    return id;
}

static gboolean has_ended(void *id, void *process, void *unused)
{
    (void)id, (void)unused;
    return local_has_ended(process, NULL);
}

bool batch_poll(batch *jobs, throng_error *error)
{
    if (!jobs->system) {
        g_hash_table_foreach_remove(jobs->jobs, has_ended, NULL);
        return true;
    }
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    jobs->system->list(command, jobs->name);
    g_autofree char *output = run(command, error);
    if (!output)
        return false;
    g_hash_table_remove_all(jobs->jobs);
    g_auto(GStrv) lines = g_strsplit(output, "\n", -1);
    for (char **line = lines; *line; line++) {
        size_t digits = strspn(g_strstrip(*line), DIGITS);
        if (digits && (*line)[digits] == ' ')
            g_hash_table_insert(jobs->jobs, g_strndup(*line, digits),
                                GINT_TO_POINTER(jobs->system->read_state(*line + digits + 1)));
    }
    return true;
}

batch_state batch_state_of(const batch *jobs, const char *id)
{
    void *job = g_hash_table_lookup(jobs->jobs, id);
    if (jobs->system)
        return GPOINTER_TO_INT(job);
    return job ? BATCH_RUNNING : BATCH_GONE;
}

void batch_cancel(batch *jobs, const char *id)
{
    if (jobs->system) {
        g_autoptr(GStrvBuilder) command = g_strv_builder_new();
        g_strv_builder_add_many(command, jobs->system->cancel, id, NULL);
        g_free(run(command, NULL));
    }
    g_hash_table_remove(jobs->jobs, id);
}
