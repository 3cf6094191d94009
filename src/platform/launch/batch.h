/* Jobs that run this program to its end: here, on Slurm or on HTCondor. The program and the job's
   files must be at the same paths wherever it runs. Use from one thread. */
#pragma once

#include <throng/base.h>

#include <glib.h>

/* What each job asks a scheduler for, unless the extras say otherwise. */
enum { BATCH_MEMORY_MB = 1024 };

typedef struct batch batch;

typedef enum batch_state { BATCH_GONE, BATCH_QUEUED, BATCH_RUNNING } batch_state;

typedef struct batch_job {
    const char *const *arguments; /* After the program's name. Ends with NULL. */
    const char *stem;             /* An absolute path. Its submit file and its log begin with it. */
    uint32_t time_limit_s;        /* For the system to enforce, should nobody cancel the job. */
} batch_job;

/* "local", "slurm" and "htcondor". */
extern const char *const batch_systems[];

/* `name` tells these jobs from the user's others. `extras`, which may be NULL, are further flags of
   sbatch or lines of a submit file. Both must outlive it. */
batch *batch_open(const char *system, const char *name, const char *const *extras);
/* Ends local jobs. Others go on, and a batch of the same name finds them again. */
void batch_close(batch *jobs);

/* Writes the file that batch_submit would submit, if the system takes one, and returns its path. */
char *batch_describe(const batch *jobs, const batch_job *job, throng_error *error);
/* Returns the job's id, to release with g_free, or NULL on failure. */
char *batch_submit(batch *jobs, const batch_job *job, throng_error *error);
/* Learns the state of all jobs. Call it often: it asks a scheduler only once a minute. */
bool batch_poll(batch *jobs, throng_error *error);
/* As of the last poll. A job is gone when it has ended, for whatever cause. */
batch_state batch_state_of(const batch *jobs, const char *id);
void batch_cancel(batch *jobs, const char *id);
