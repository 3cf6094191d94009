/* What Nomad answers, and what the commands of Slurm and HTCondor print. This file stands in for
   local.c, so none is run. An input is the replies in their order, parted by zeroes. */
#include "fuzz/fuzz.h"
#include "fuzz/mock_web.h"
#include "platform/launch/batch.h"
#include "platform/launch/local.h"
#include "platform/launch/nomad.h"

#include <glib/gstdio.h>

static cursor outputs;

/* A listing ends each line with a folder, whose files are then read. */
static char *confine_listing(const char *listing)
{
    g_auto(GStrv) lines = g_strsplit(listing, "\n", -1);
    GString *confined = g_string_new(NULL);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) words = g_strsplit(g_strchug(*line), " ", 3);
        if (g_strv_length(words) < 2)
            g_string_append_printf(confined, "%s\n", *line);
        else
            g_string_append_printf(confined, "%s %s %s\n", words[0], words[1], fuzz_folder());
    }
    return g_string_free(confined, FALSE);
}

bool local_run(local_command *command, G_GNUC_UNUSED throng_error *error)
{
    g_autofree char *output = fuzz_take_text(&outputs);
    bool lists = g_strv_contains((const char *[]){"squeue", "condor_q", NULL}, *command->words);
    *command->output = lists ? confine_listing(output) : g_strdup(output);
    *command->complaint = g_strdup(output);
    command->wait_status = *output == '!';
    return true;
}

bool local_start(G_GNUC_UNUSED local_process *process, G_GNUC_UNUSED throng_error *error)
{
    return false;
}

bool local_has_ended(G_GNUC_UNUSED local_process *process, int *wait_status)
{
    *wait_status = 0;
    return true;
}

bool local_stop(G_GNUC_UNUSED local_process *process)
{
    return true;
}

/* The first text is the file of events of job 17. */
static void run_batch(const char *system, cursor in)
{
    g_autofree char *events = fuzz_take_text(&in);
    g_autofree char *stem = g_build_filename(fuzz_folder(), "task", NULL);
    const batch_job job = {(const char *[]){"puzzle", NULL}, stem, 60};
    outputs = in;
    fuzz_write("stock.17.events", cursor_over(events, strlen(events)));
    throng_error error;
    batch *jobs = batch_open(system, "stock", NULL);
    g_autofree char *id = batch_submit(jobs, &job, &error);
    batch_poll(jobs, &error);
    if (id && batch_state_of(jobs, id) != BATCH_GONE)
        batch_cancel(jobs, id);
    batch_close(jobs);
    g_autofree char *script = g_strconcat(stem, *system == 's' ? ".sh" : ".sub", NULL);
    g_remove(script);
}

static void slurm(cursor in)
{
    run_batch("slurm", in);
}

static void htcondor(cursor in)
{
    run_batch("htcondor", in);
}

static void note_job(G_GNUC_UNUSED void *user, const char *id, const char *failure)
{
    g_free(g_strconcat(id, failure, NULL));
}

static void nomad(cursor in)
{
    static const char url[] = "http://nomad.example";
    throng_error error;
    double cpu_mhz;
    mock_web_answer_with(in);
    nomad_list(url, "throng.", note_job, NULL, &error);
    nomad_measure_others(url, "dc*", NULL, "throng.", &cpu_mhz, &error);
    nomad_stop(url, "throng.a", &error);
}

fuzz_parser *const fuzz_parsers[] = {slurm, htcondor, nomad, NULL};

void fuzz_prepare(void)
{
    static const char from_slurm[] = "started\nended\n\0"
                                     "512\n64000\n\0"
                                     "17;cluster\n\0"
                                     "17 RUNNING /a\n 18 PENDING /b c\n";
    static const char from_htcondor[] = "001 (17.000.000)\n...\n004 (17.000.000)\n\0"
                                        "17.0 - 17.0\n\0"
                                        "17 2 /a\n18 5 /b\n19 4 /c\n";
    static const char from_nomad[] =
        "[{\"ID\":\"throng.a\",\"Status\":\"dead\",\"JobSummary\":{\"Summary\":{\"server\":"
        "{\"Failed\":0,\"Lost\":0,\"Complete\":1}}}}]\0"
        "[{\"ID\":\"n\",\"Datacenter\":\"dc1\",\"NodePool\":\"default\"}]\0"
        "[{\"NodeID\":\"n\",\"JobID\":\"other\",\"AllocatedResources\":{\"Tasks\":{\"t\":"
        "{\"Cpu\":{\"CpuShares\":500}}}}}]\0{}";
    fuzz_seed(slurm, cursor_over(from_slurm, sizeof from_slurm));
    fuzz_seed(htcondor, cursor_over(from_htcondor, sizeof from_htcondor));
    fuzz_seed(nomad, cursor_over(from_nomad, sizeof from_nomad));
}
