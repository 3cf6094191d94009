#include "platform/thread/background.h"

#include "test.h"

#include <glib.h>

typedef struct tally {
    uintptr_t last;
    uint32_t largest_batch, out_of_order;
    uintptr_t last_at_end;
} tally;

static void count_jobs(void *context, void **jobs, uint32_t count)
{
    tally *seen = context;
    seen->largest_batch = MAX(seen->largest_batch, count);
    for (uint32_t index = 0; index < count; index++) {
        seen->last++;
        seen->out_of_order += GPOINTER_TO_SIZE(jobs[index]) != seen->last;
    }
}

static void note_end(void *context)
{
    tally *seen = context;
    seen->last_at_end = seen->last;
}

TEST(a_worker_runs_every_job_that_it_took_in_order_before_it_ends)
{
    enum { CAPACITY = 10, BATCH = 4, JOBS = 2000 };
    tally seen = {0};
    worker *thread = worker_create(&(worker_options){
        .jobs = {.run = count_jobs, .context = &seen, .capacity = CAPACITY, .largest_batch = BATCH},
        .end = note_end});
    size_t next = 1;
    while (worker_submit(thread, GSIZE_TO_POINTER(next)))
        next++;
    assert_int_equal(next, CAPACITY + 1);
    worker_start(thread);
    while (next <= JOBS) {
        if (worker_submit(thread, GSIZE_TO_POINTER(next)))
            next++;
        else
            g_usleep(100);
    }
    worker_stop(thread);
    assert_int_equal(seen.last_at_end, JOBS);
    assert_int_equal(seen.largest_batch, BATCH);
    assert_int_equal(seen.out_of_order, 0);
}

TEST(a_sender_may_outlast_the_queue)
{
    uv_loop_t loop;
    uv_loop_init(&loop);
    job_queue *queue = job_queue_ref(job_queue_open(&loop, &(job_queue_options){0}));
    job_queue_close(queue);
    uv_run(&loop, UV_RUN_DEFAULT);
    assert_int_equal(uv_loop_close(&loop), 0);
    assert_false(job_queue_push(queue, queue));
    job_queue_unref(queue);
}

static void add_one(void *number)
{
    *(int *)number += 1;
}

static void double_it(void *number)
{
    *(int *)number *= 2;
}

TEST(closing_a_background_task_finishes_its_run)
{
    uv_loop_t loop;
    uv_loop_init(&loop);
    int number = 1;
    background_task *task = background_open(
        &loop, &(background_options){.work = add_one, .finish = double_it, .context = &number});
    background_start(task);
    while (background_is_running(task))
        uv_run(&loop, UV_RUN_ONCE);
    assert_int_equal(number, 4);
    background_start(task);
    background_close(task);
    assert_int_equal(number, 10);
    uv_run(&loop, UV_RUN_DEFAULT);
    assert_int_equal(uv_loop_close(&loop), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_worker_runs_every_job_that_it_took_in_order_before_it_ends),
        cmocka_unit_test(a_sender_may_outlast_the_queue),
        cmocka_unit_test(closing_a_background_task_finishes_its_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
