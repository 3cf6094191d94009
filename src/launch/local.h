/* More processes on this machine, which end when this one does. */
#pragma once

#include <throng/base.h>

#include <glib.h>

typedef struct local_process {
    char **arguments;    /* After the program's name. Set this, and leave the rest zero. */
    GPid pid;            /* 0 while it is not running. */
    const char *program; /* Set this for another program than this one. */
} local_process;

/* Call from a thread that outlives the process: it ends when that thread does. */
bool local_start(local_process *process, throng_error *error);
/* True once, when it has ended, with what wait() gave. */
bool local_has_ended(local_process *process, int *wait_status);
/* Asks it to stop, and ends it if it does not. Frees the arguments. */
void local_stop(local_process *process);
