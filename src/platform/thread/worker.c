#include "platform/thread/worker.h"

#include "base/clock.h"

#include <glib.h>
#include <pthread.h>
#include <stdatomic.h>

struct worker {
    worker_options options;
    uv_loop_t loop;
    uv_async_t stop;
    job_queue *jobs;
    pthread_t thread;
    bool has_started, is_stopping;
    atomic_bool has_ended;
};

static void on_stop(uv_async_t *stop)
{
    worker *self = stop->data;
    job_queue_close(self->jobs);
    if (self->options.end)
        self->options.end(self->options.jobs.context);
    uv_close((uv_handle_t *)stop, NULL);
}

worker *worker_create(const worker_options *options)
{
    worker *self = g_new0(worker, 1);
    self->options = *options;
    if (uv_loop_init(&self->loop))
        g_error("cannot make an event loop");
    uv_async_init(&self->loop, &self->stop, on_stop);
    self->stop.data = self;
    self->jobs = job_queue_ref(job_queue_open(&self->loop, &options->jobs));
    return self;
}

uv_loop_t *worker_loop(worker *self)
{
    return &self->loop;
}

static void *run(void *started)
{
    worker *self = started;
    if (self->options.begin)
        self->options.begin(self->options.jobs.context);
    uv_run(&self->loop, UV_RUN_DEFAULT);
    self->has_ended = true;
    return NULL;
}

void worker_start(worker *self)
{
    self->has_started = true;
    if (pthread_create(&self->thread, NULL, run, self))
        g_error("cannot start a thread");
}

bool worker_submit(worker *self, void *job)
{
    return job_queue_push(self->jobs, job);
}

static void ask_to_stop(worker *self)
{
    if (!self->is_stopping)
        uv_async_send(&self->stop);
    self->is_stopping = true;
}

void worker_stop(worker *self)
{
    if (!self)
        return;
    ask_to_stop(self);
    if (self->has_started)
        pthread_join(self->thread, NULL);
    else
        uv_run(&self->loop, UV_RUN_DEFAULT);
    uv_loop_close(&self->loop);
    job_queue_unref(self->jobs);
    g_free(self);
}

bool worker_stop_within(worker *self, uint64_t patience_ms)
{
    ask_to_stop(self);
    uint64_t limit_us = clock_monotonic_us() + patience_ms * 1000;
    while (self->has_started && !self->has_ended) {
        if (clock_monotonic_us() > limit_us)
            return false;
        uv_sleep(1);
    }
    worker_stop(self);
    return true;
}
