#include "platform/launch/scheduler.h"

static void append_word(GString *script, const char *word)
{
    g_autofree char *quoted = g_shell_quote(word);
    g_string_append_printf(script, " %s", quoted);
}

/* The script opens its own log, because sbatch reads patterns in the name of one. */
static void describe(GString *script, const char *program, const batch_job *job,
                     const batch_settings *settings)
{
    g_autofree char *log = g_strconcat(job->stem, ".log", NULL);
    g_autofree char *folder = g_path_get_dirname(job->stem);
    g_autofree char *prefix = g_strdup_printf("%s/%s.", folder, settings->name);
    g_autofree char *quoted = g_shell_quote(prefix);
    g_string_append_printf(script, "#!/bin/sh\nevents=%s\"$SLURM_JOB_ID\".events\n", quoted);
    g_string_append(script, "echo started >\"$events\"\n");
    append_word(script, program);
    for (const char *const *argument = job->arguments; *argument; argument++)
        append_word(script, *argument);
    g_string_append(script, " 2>");
    append_word(script, log);
    g_string_append(script, "\nstatus=$?\necho ended >>\"$events\"\nexit $status\n");
}

/* sbatch refuses to be told in two ways. */
static bool user_states_memory(const char *const *extras)
{
    for (const char *const *flag = extras; flag && *flag; flag++) {
        if (g_str_has_prefix(*flag, "--mem") && !g_str_has_prefix(*flag, "--mem-bind"))
            return true;
    }
    return getenv("SBATCH_MEM_PER_NODE") || getenv("SBATCH_MEM_PER_CPU") ||
           getenv("SBATCH_MEM_PER_GPU");
}

static void submit(GStrvBuilder *command, const char *path, const batch_job *job,
                   const batch_settings *settings)
{
    g_autofree char *minutes = g_strdup_printf("%u", job->time_limit_s / 60 + 1);
    g_autofree char *memory = g_strdup_printf("--mem=%uM", settings->memory_mb);
    g_autofree char *folder = g_path_get_dirname(job->stem);
    g_strv_builder_add_many(command, "sbatch", "--parsable", "--no-requeue", "--ntasks=1",
                            "--output=/dev/null", "--time", minutes, "--chdir", folder, NULL);
    if (settings->memory_mb && !user_states_memory(settings->extras))
        g_strv_builder_add(command, memory);
    if (settings->extras)
        g_strv_builder_addv(command, (const char **)settings->extras);
    g_strv_builder_add_many(command, "--job-name", settings->name, path, NULL);
}

static void list(GStrvBuilder *command, const char *name)
{
    g_strv_builder_add_many(command, "squeue", "--noheader", "--all", "--format=%i %T %Z", "--name",
                            name, NULL);
}

static void list_memory(GStrvBuilder *command)
{
    g_strv_builder_add_many(command, "sinfo", "--noheader", "--all", "--exact", "--format=%m",
                            NULL);
}

/* Unless asked, squeue leaves out the jobs that have ended. */
static batch_state read_state(const char *word)
{
    return strcmp(word, "RUNNING") == 0 || strcmp(word, "COMPLETING") == 0 ? BATCH_RUNNING
                                                                           : BATCH_QUEUED;
}

static batch_state read_event(const char *line, batch_state before)
{
    if (strcmp(line, "started") == 0)
        return BATCH_RUNNING;
    return strcmp(line, "ended") == 0 ? BATCH_GONE : before;
}

const scheduler slurm_scheduler = {
    .suffix = ".sh",
    .describe = describe,
    .submit = submit,
    .list = list,
    .read_state = read_state,
    .read_event = read_event,
    .cancel = "scancel",
    .list_memory = list_memory,
};
