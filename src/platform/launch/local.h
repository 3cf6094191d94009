/* More processes on this machine, which end when this one does. */
#pragma once

#include <throng/base.h>

#include <glib.h>

typedef struct local_process {
    char **arguments;    /* After the program's name. Set this, and leave the rest zero. */
    GPid pid;            /* 0 while it is not running. */
    const char *program; /* Set this for another program than this one. */
    char **environment;  /* Set this for another than this process's. */
} local_process;

/* Call from a thread that outlives the process: it ends when that thread does. */
bool local_start(local_process *process, throng_error *error);
/* True once, when it has ended, with what wait() gave. */
bool local_has_ended(local_process *process, int *wait_status);
/* Asks it to stop, and ends it if it does not. Frees the arguments and the environment. False if it
   was running, and did not exit with 0. */
bool local_stop(local_process *process);
/* The processor time that a process has used, or 0 once it is gone. */
double local_cpu_seconds(GPid pid);

/* Another program, to wait for. Ctrl-C reaches it. */
typedef struct local_command {
    const char *const *words; /* The first is looked for on the PATH. */
    const char *folder;       /* NULL for this process's, as is `environment`. */
    char **environment;
    char **output, **complaint; /* Get what it prints, for g_free. NULL lets that through. */
    int wait_status;            /* Set when it has ended. */
} local_command;

/* False only if it could not be started. */
bool local_run(local_command *command, throng_error *error);
