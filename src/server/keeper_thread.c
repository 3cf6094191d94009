#include "server/keeper_thread.h"

#include "base/clock.h"
#include "base/error.h"

#include <pthread.h>

enum { UPDATE_MS = 10, JOB_PATIENCE_US = 15000000, LAST_SAVE_PATIENCE_US = 4000000 };
enum { MOST_JOBS = 10000 };

struct keeper_thread {
    const host_options *options;
    pthread_t thread;
    uv_loop_t loop;
    uv_timer_t timer;
    log_service *log;
    throng_keeper *keeper;
    request_sender *requests;
    GQueue waiting; /* Of keeper_job. */
    uint64_t last_cut, last_save_by_us;

    pthread_mutex_t lock; /* Of the rest. */
    GQueue asked;
    uint32_t taken; /* How many were waiting, when last they were taken from `asked`. */
    keeper_status status;
    bool stopping, save_first;
};

static http_response fall_back(keeper_job *job)
{
    json_decref(job->asked);
    return job->fallback.body ? job->fallback
                              : http_error(503, "the world is starting, its log or store is not "
                                                "answering, or this director is standing by");
}

static void give_up(void *job)
{
    http_answer(((keeper_job *)job)->deferred, fall_back(job));
    g_free(job);
}

static void run_jobs(keeper_thread *thread, uint64_t now_us)
{
    bool ready = keeper_get_status(thread->keeper)->ready;
    for (guint left = thread->waiting.length; left; left--) {
        keeper_job *job = g_queue_pop_head(&thread->waiting);
        http_response response =
            ready ? job->work(thread->keeper, thread->options->game, job) : HTTP_DEFERRED;
        if (response.body) {
            g_bytes_unref(job->fallback.body);
            job->fallback = response;
        }
        if (job->fallback.body || now_us > job->since_us + JOB_PATIENCE_US)
            give_up(job);
        else
            g_queue_push_tail(&thread->waiting, job);
    }
}

static void report_change(const keeper_status *before, const keeper_status *now)
{
    if (now->problem.code && !now->superseded &&
        (!before->problem.code || strcmp(before->problem.message, now->problem.message) != 0))
        g_printerr("throng: cannot save: %s. The last save is whole; trying again\n",
                   now->problem.message);
    if (before->problem.code && !now->problem.code)
        g_printerr("throng: saving works again\n");
}

static bool has_finished(keeper_thread *thread, const keeper_status *status, uint64_t now_us)
{
    if (!thread->save_first || !status->ready || status->lost)
        return true;
    if (!thread->last_cut) {
        thread->last_cut = keeper_save_soon(thread->keeper);
        thread->last_save_by_us = now_us + LAST_SAVE_PATIENCE_US;
    }
    if (status->cut_finished >= thread->last_cut)
        return true;
    if (now_us < thread->last_save_by_us)
        return false;
    g_printerr("throng: the log is not answering; stopping without a last save\n");
    return true;
}

static void on_timer(uv_timer_t *timer)
{
    keeper_thread *thread = timer->data;
    uint64_t now_us = clock_monotonic_us();
    keeper_update(thread->keeper, now_us, clock_unix_us());
    const keeper_status *status = keeper_get_status(thread->keeper);
    report_change(&thread->status, status);

    pthread_mutex_lock(&thread->lock);
    thread->status = *status;
    while (thread->asked.length)
        g_queue_push_tail(&thread->waiting, g_queue_pop_head(&thread->asked));
    thread->taken = thread->waiting.length;
    bool stopping = thread->stopping;
    pthread_mutex_unlock(&thread->lock);

    run_jobs(thread, now_us);
    if (!stopping) {
        requests_update(thread->requests, thread->keeper);
    } else if (has_finished(thread, status, clock_monotonic_us())) {
        keeper_destroy(thread->keeper);
        if (thread->log != thread->options->memory_log)
            thread->log->destroy(thread->log);
        uv_close((uv_handle_t *)timer, NULL);
    }
}

static void *run(void *started)
{
    uv_run(&((keeper_thread *)started)->loop, UV_RUN_DEFAULT);
    return NULL;
}

keeper_thread *keeper_thread_start(const host_options *options, store *kept, const char *own_url)
{
    keeper_thread *thread = g_new0(keeper_thread, 1);
    thread->options = options;
    pthread_mutex_init(&thread->lock, NULL);
    uv_loop_init(&thread->loop);
    thread->log = options->memory_log ? options->memory_log
                                      : redis_log_create(&thread->loop, &options->redis);
    thread->keeper =
        keeper_create(options->game, thread->log->open(thread->log, (log_waker){0}), kept);
    thread->requests = requests_create(options, own_url);
    uv_timer_init(&thread->loop, &thread->timer);
    thread->timer.data = thread;
    uv_timer_start(&thread->timer, on_timer, 0, UPDATE_MS);
    pthread_create(&thread->thread, NULL, run, thread);
    return thread;
}

bool keeper_thread_stop(keeper_thread *thread, bool save_first, throng_error *error)
{
    if (!thread)
        return true;
    pthread_mutex_lock(&thread->lock);
    thread->stopping = true;
    thread->save_first = save_first;
    pthread_mutex_unlock(&thread->lock);
    pthread_join(thread->thread, NULL);
    uv_loop_close(&thread->loop);
    g_queue_clear_full(&thread->waiting, give_up);
    g_queue_clear_full(&thread->asked, give_up);
    requests_destroy(thread->requests);
    pthread_mutex_destroy(&thread->lock);
    bool ok = !save_first || !thread->status.problem.code ||
              error_set(error, THRONG_FAILED,
                        "stopped without saving: %s. The world will come back from its last save",
                        thread->status.problem.message);
    g_free(thread);
    return ok;
}

keeper_status keeper_thread_status(keeper_thread *thread)
{
    if (!thread)
        return (keeper_status){0};
    pthread_mutex_lock(&thread->lock);
    keeper_status status = thread->status;
    pthread_mutex_unlock(&thread->lock);
    return status;
}

http_response keeper_thread_ask(keeper_thread *thread, const http_request *request, keeper_job job)
{
    if (!thread)
        return fall_back(&job);
    job.since_us = clock_monotonic_us();
    pthread_mutex_lock(&thread->lock);
    bool has_room = thread->asked.length + thread->taken < MOST_JOBS;
    if (has_room) {
        job.deferred = http_defer(request);
        g_queue_push_tail(&thread->asked, g_memdup2(&job, sizeof job));
    }
    pthread_mutex_unlock(&thread->lock);
    return has_room ? HTTP_DEFERRED : fall_back(&job);
}
