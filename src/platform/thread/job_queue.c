#include "platform/thread/job_queue.h"

#include <glib.h>
#include <pthread.h>
#include <stdatomic.h>

struct job_queue {
    job_queue_options options;
    uv_async_t wake;
    atomic_uint references;
    void **batch;

    pthread_mutex_t lock; /* Of the rest. */
    GQueue waiting;
    bool is_closed;
};

/* Returns how many it ran. */
static uint32_t run_batch(job_queue *queue)
{
    uint32_t count = 0;
    pthread_mutex_lock(&queue->lock);
    while (queue->waiting.length && count < queue->options.largest_batch)
        queue->batch[count++] = g_queue_pop_head(&queue->waiting);
    pthread_mutex_unlock(&queue->lock);
    if (count)
        queue->options.run(queue->options.context, queue->batch, count);
    return count;
}

/* Jobs that come meanwhile wake it again, so a steady flow cannot starve the loop's other work. */
static void on_wake(uv_async_t *wake)
{
    job_queue *queue = wake->data;
    pthread_mutex_lock(&queue->lock);
    int64_t left = queue->waiting.length;
    pthread_mutex_unlock(&queue->lock);
    while (left > 0)
        left -= MAX(run_batch(queue), 1);
}

job_queue *job_queue_open(uv_loop_t *loop, const job_queue_options *options)
{
    job_queue *queue = g_new(job_queue, 1);
    *queue = (job_queue){.options = *options, .references = 1, .lock = PTHREAD_MUTEX_INITIALIZER};
    queue->options.largest_batch = MAX(options->largest_batch, 1);
    queue->batch = g_new(void *, queue->options.largest_batch);
    uv_async_init(loop, &queue->wake, on_wake);
    queue->wake.data = queue;
    return queue;
}

bool job_queue_push(job_queue *queue, void *job)
{
    pthread_mutex_lock(&queue->lock);
    bool is_full = queue->options.capacity && queue->waiting.length >= queue->options.capacity;
    bool is_taken = !is_full && !queue->is_closed;
    if (is_taken) {
        g_queue_push_tail(&queue->waiting, job);
        uv_async_send(&queue->wake);
    }
    pthread_mutex_unlock(&queue->lock);
    return is_taken;
}

static void on_closed(uv_handle_t *wake)
{
    job_queue_unref(wake->data);
}

void job_queue_close(job_queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    queue->is_closed = true;
    pthread_mutex_unlock(&queue->lock);
    on_wake(&queue->wake);
    uv_close((uv_handle_t *)&queue->wake, on_closed);
}

job_queue *job_queue_ref(job_queue *queue)
{
    queue->references++;
    return queue;
}

void job_queue_unref(job_queue *queue)
{
    if (--queue->references)
        return;
    pthread_mutex_destroy(&queue->lock);
    g_free(queue->batch);
    g_free(queue);
}
