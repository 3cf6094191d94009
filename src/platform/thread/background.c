#include "platform/thread/background.h"

#include <assert.h>
#include <glib.h>

struct background_task {
    background_options options;
    worker *thread;
    job_queue *done;
    bool is_running;
};

static void run_work(void *context, void **jobs, uint32_t count)
{
    (void)jobs;
    (void)count;
    background_task *task = context;
    task->options.work(task->options.context);
    job_queue_push(task->done, task);
}

static void run_finish(void *context, void **jobs, uint32_t count)
{
    (void)jobs;
    (void)count;
    background_task *task = context;
    task->is_running = false;
    task->options.finish(task->options.context);
}

static void run_end(void *context)
{
    const background_task *task = context;
    if (task->options.end)
        task->options.end(task->options.context);
}

background_task *background_open(uv_loop_t *loop, const background_options *options)
{
    background_task *task = g_new0(background_task, 1);
    task->options = *options;
    task->done = job_queue_open(loop, &(job_queue_options){.run = run_finish, .context = task});
    task->thread = worker_create(
        &(worker_options){.jobs = {.run = run_work, .context = task}, .end = run_end});
    worker_start(task->thread);
    return task;
}

bool background_is_running(const background_task *task)
{
    return task->is_running;
}

void background_start(background_task *task)
{
    assert(!task->is_running);
    task->is_running = true;
    worker_submit(task->thread, task);
}

void background_close(background_task *task)
{
    worker_stop(task->thread);
    job_queue_close(task->done);
    g_free(task);
}
