#include "base/parallel.h"

#include <glib.h>
#include <stdatomic.h>

static void take_tasks(parallel_loop *work, uint32_t worker)
{
    for (uint64_t task = work->next_task++; task < work->count; task = work->next_task++)
        work->run(work->context, worker, task);
}

static void *help(void *context)
{
    parallel_loop *work = context;
    take_tasks(work, work->next_worker++);
    return NULL;
}

uint32_t parallel_threads(uint32_t wanted)
{
    return MIN(wanted ? wanted : g_get_num_processors(), PARALLEL_MAX_THREADS);
}

static void start_helpers(parallel_loop *work, uint64_t helpers, uint64_t count, parallel_task *run,
                          void *context)
{
    *work = (parallel_loop){.run = run, .context = context, .count = count, .next_worker = 1};
    /* A thread that cannot start leaves its share to the others. */
    while (work->started < helpers &&
           pthread_create(&work->helpers[work->started], NULL, help, work) == 0)
        work->started++;
}

void parallel_start(parallel_loop *work, uint32_t threads, uint64_t count, parallel_task *run,
                    void *context)
{
    start_helpers(work, MIN(MAX(threads, 1) - 1, count), count, run, context);
}

void parallel_finish(parallel_loop *work)
{
    take_tasks(work, 0);
    for (uint32_t helper = 0; helper < work->started; helper++)
        pthread_join(work->helpers[helper], NULL);
    work->started = 0;
}

void parallel_run(uint32_t threads, uint64_t count, parallel_task *run, void *context)
{
    parallel_loop work;
    uint64_t workers = MIN(threads, count);
    start_helpers(&work, workers ? workers - 1 : 0, count, run, context);
    parallel_finish(&work);
}
