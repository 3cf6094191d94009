#include "platform/launch/scheduler.h"

/* Values of JobStatus. */
enum { IDLE = 1, RUNNING = 2, HELD = 5, TRANSFERRING_OUTPUT = 6, SUSPENDED = 7 };

static void append_value(GString *file, const char *key, const char *text)
{
    g_autoptr(GString) value = g_string_new(text);
    g_string_replace(value, "$", "$(DOLLAR)", 0);
    g_string_append_printf(file, "%s = %s\n", key, value->str);
}

/* The list is in double quotes and each word in single ones. A quote within is written twice. */
static char *join_arguments(const char *const *arguments)
{
    GString *list = g_string_new("\"");
    for (const char *const *argument = arguments; *argument; argument++) {
        g_autoptr(GString) word = g_string_new(*argument);
        g_string_replace(word, "'", "''", 0);
        g_string_replace(word, "\"", "\"\"", 0);
        g_string_append_printf(list, "%s'%s'", argument == arguments ? "" : " ", word->str);
    }
    return g_string_free(g_string_append_c(list, '"'), FALSE);
}

static void describe(GString *file, const char *program, const batch_job *job,
                     const batch_settings *settings)
{
    g_autofree char *arguments = join_arguments(job->arguments);
    g_autofree char *log = g_strconcat(job->stem, ".log", NULL);
    /* By default it starts in our own folder, and is held if its machine has no such. */
    g_autofree char *folder = g_path_get_dirname(job->stem);
    append_value(file, "initialdir", folder);
    append_value(file, "executable", program);
    append_value(file, "arguments", arguments);
    append_value(file, "error", log);
    g_string_append_printf(file, "log = %s.$(Cluster).events\n", settings->name);
    /* A held job would wait for a person. Removed, it counts as failed, and is tried again. */
    g_string_append_printf(file,
                           "universe = vanilla\nshould_transfer_files = NO\n"
                           "transfer_executable = false\nrequest_cpus = 1\nrequest_memory = %u\n"
                           "periodic_remove = JobStatus == %d || "
                           "(JobStatus == %d && time() - EnteredCurrentStatus > %u)\n",
                           settings->memory_mb, HELD, RUNNING, job->time_limit_s);
    for (const char *const *line = settings->extras; line && *line; line++)
        g_string_append_printf(file, "%s\n", *line);
    g_string_append_printf(file, "+ThrongBatch = \"%s\"\nqueue\n", settings->name);
}

/* -terse prints the first and the last job, as in "17.0 - 17.0". */
static void submit(GStrvBuilder *command, const char *path, const batch_job *job,
                   const batch_settings *settings)
{
    (void)job, (void)settings;
    g_strv_builder_add_many(command, "condor_submit", "-terse", path, NULL);
}

static void list(GStrvBuilder *command, const char *name)
{
    g_autofree char *constraint = g_strdup_printf("ThrongBatch == \"%s\"", name);
    g_strv_builder_add_many(command, "condor_q", "-constraint", constraint, "-autoformat",
                            "ClusterId", "JobStatus", "Iwd", NULL);
}

static batch_state read_state(const char *word)
{
    switch (g_ascii_strtoll(word, NULL, 10)) {
    case IDLE:
    case HELD:
        return BATCH_QUEUED;
    case RUNNING:
    case TRANSFERRING_OUTPUT:
    case SUSPENDED:
        return BATCH_RUNNING;
    default:
        return BATCH_GONE;
    }
}

/* In a job's event log, each event begins with a line such as "005 (17.000.000) ...". */
static batch_state read_event(const char *line, batch_state before)
{
    static const struct {
        const char *start;
        batch_state state;
    } events[] = {
        {"001 (", BATCH_RUNNING}, /* Executing. */
        {"004 (", BATCH_QUEUED},  /* Evicted. */
        {"005 (", BATCH_GONE},    /* Terminated. */
        {"009 (", BATCH_GONE},    /* Aborted. */
    };
    for (size_t index = 0; index < G_N_ELEMENTS(events); index++) {
        if (g_str_has_prefix(line, events[index].start))
            return events[index].state;
    }
    return before;
}

const scheduler htcondor_scheduler = {
    .suffix = ".sub",
    .describe = describe,
    .submit = submit,
    .list = list,
    .read_state = read_state,
    .read_event = read_event,
    .cancel = "condor_rm",
};
