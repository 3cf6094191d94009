/* What differs between Slurm and HTCondor, both driven through their commands. */
#pragma once

#include "platform/launch/batch.h"

typedef struct scheduler {
    const char *suffix; /* Of a submit file. */
    void (*describe)(GString *file, const char *program, const batch_job *job, const char *name,
                     const char *const *extras);
    /* Each adds a command's words. Submitting prints the id first. */
    void (*submit)(GStrvBuilder *command, const char *path, const batch_job *job, const char *name,
                   const char *const *extras);
    /* Prints a line for each job: its id, a space and its state. */
    void (*list)(GStrvBuilder *command, const char *name);
    batch_state (*read_state)(const char *word);
    const char *cancel;
} scheduler;

extern const scheduler slurm_scheduler, htcondor_scheduler;
