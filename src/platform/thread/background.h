/* Work that would hold up a loop: it runs on a worker, one run at a time, and then reports back. */
#pragma once

#include "platform/thread/worker.h"

typedef struct background_task background_task;

/* From a run's start until `finish`, the loop's thread must leave alone whatever `work` touches. */
typedef struct background_options {
    void (*work)(void *context);   /* On the worker's thread. */
    void (*finish)(void *context); /* Then on the loop's. */
    void (*end)(void *context);    /* The last thing that the worker's thread does. May be NULL. */
    void *context;
} background_options;

background_task *background_open(uv_loop_t *loop, const background_options *options);
bool background_is_running(const background_task *task);
void background_start(background_task *task);
/* Waits for a run that is under way, and finishes it. */
void background_close(background_task *task);
