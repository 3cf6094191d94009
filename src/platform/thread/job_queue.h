/* Hands jobs from any thread to the thread of one libuv loop, in order. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <uv.h>

typedef struct job_queue job_queue;

typedef struct job_queue_options {
    /* Called on the loop's thread with one job or more, which it then owns. */
    void (*run)(void *context, void **jobs, uint32_t count);
    void *context;
    uint32_t capacity;      /* The most that may wait. 0 where the senders bound them. */
    uint32_t largest_batch; /* 0 means 1. */
} job_queue_options;

job_queue *job_queue_open(uv_loop_t *loop, const job_queue_options *options);
/* From any thread. False if the queue is full or closed; the job is then still the caller's. */
bool job_queue_push(job_queue *queue, void *job);
/* On the loop's thread. Runs the jobs that wait. The queue is freed at the loop's next turn. */
void job_queue_close(job_queue *queue);

/* A sender that may outlast the queue holds a reference, and its pushes then fail. */
job_queue *job_queue_ref(job_queue *queue);
void job_queue_unref(job_queue *queue);
