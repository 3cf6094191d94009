#include "platform/launch/scheduler.h"

static void append_word(GString *script, const char *word)
{
    g_autofree char *quoted = g_shell_quote(word);
    g_string_append_printf(script, " %s", quoted);
}

/* The script opens its own log, because sbatch reads patterns in the name of one. */
static void describe(GString *script, const char *program, const batch_job *job, const char *name,
                     const char *const *extras)
{
    (void)name, (void)extras;
    g_autofree char *log = g_strconcat(job->stem, ".log", NULL);
    g_string_append(script, "#!/bin/sh\nexec");
    append_word(script, program);
    for (const char *const *argument = job->arguments; *argument; argument++)
        append_word(script, *argument);
    g_string_append(script, " 2>");
    append_word(script, log);
    g_string_append_c(script, '\n');
}

static void submit(GStrvBuilder *command, const char *path, const batch_job *job, const char *name,
                   const char *const *extras)
{
    g_autofree char *minutes = g_strdup_printf("%u", job->time_limit_s / 60 + 1);
    g_strv_builder_add_many(command, "sbatch", "--parsable", "--no-requeue", "--ntasks=1",
                            "--output=/dev/null", "--time", minutes, NULL);
    if (extras)
        g_strv_builder_addv(command, (const char **)extras);
    g_strv_builder_add_many(command, "--job-name", name, path, NULL);
}

static void list(GStrvBuilder *command, const char *name)
{
    g_strv_builder_add_many(command, "squeue", "--noheader", "--all", "--format=%i %T", "--name",
                            name, NULL);
}

/* Unless asked, squeue leaves out the jobs that have ended. */
static batch_state read_state(const char *word)
{
    return strcmp(word, "RUNNING") == 0 || strcmp(word, "COMPLETING") == 0 ? BATCH_RUNNING
                                                                           : BATCH_QUEUED;
}

const scheduler slurm_scheduler = {".sh", describe, submit, list, read_state, "scancel"};
