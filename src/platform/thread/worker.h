/* A thread with a libuv loop of its own, which runs the jobs that are submitted to it. */
#pragma once

#include "platform/thread/job_queue.h"

typedef struct worker worker;

typedef struct worker_options {
    job_queue_options jobs; /* Its context goes to the next two as well. */
    /* Both run on the thread, and may be NULL. `end` follows the last job. It must see to it that
       every handle that was put on the loop is closed, at once or later. */
    void (*begin)(void *context);
    void (*end)(void *context);
} worker_options;

/* Until it is started, the caller may put handles on its loop. */
worker *worker_create(const worker_options *options);
uv_loop_t *worker_loop(worker *self);
void worker_start(worker *self);

/* From any thread. False if too many wait or it is stopping; the job is then still the caller's. */
bool worker_submit(worker *self, void *job);

/* Runs the jobs that wait and `end`, waits for the thread, and frees it. If it was never started,
   they run on the caller's. Accepts NULL. */
void worker_stop(worker *self);
/* The same, unless the thread is stuck: then it returns false, and the process should exit. */
bool worker_stop_within(worker *self, uint64_t patience_ms);
