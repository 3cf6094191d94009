/* What differs between Slurm and HTCondor, both driven through their commands.

   Their manuals ask programs not to list the queue in a loop. So each job has a file of events,
   NAME.ID.events in the folder of its stem, which tells when it starts and ends. The queue is
   listed only now and then, for the jobs that die without a word. */
#pragma once

#include "platform/launch/batch.h"

/* What all jobs of a batch have in common. */
typedef struct batch_settings {
    const char *name;
    const char *const *extras; /* May be NULL. */
    uint32_t memory_mb;        /* 0 leaves it to the site. */
} batch_settings;

typedef struct scheduler {
    const char *suffix; /* Of a submit file. */
    void (*describe)(GString *file, const char *program, const batch_job *job,
                     const batch_settings *settings);
    /* Each adds a command's words. Submitting prints the id first. */
    void (*submit)(GStrvBuilder *command, const char *path, const batch_job *job,
                   const batch_settings *settings);
    /* Prints a line for each job: its id, its state and its folder, parted by spaces. */
    void (*list)(GStrvBuilder *command, const char *name);
    batch_state (*read_state)(const char *word);
    /* The state after one line of a file of events. */
    batch_state (*read_event)(const char *line, batch_state before);
    const char *cancel;
    /* Prints the megabytes of each kind of machine, a line for each. May be NULL. */
    void (*list_memory)(GStrvBuilder *command);
} scheduler;

extern const scheduler slurm_scheduler, htcondor_scheduler;
