#include "base/parallel.h"

#include <glib.h>
#include <pthread.h>
#include <stdatomic.h>

typedef struct loop {
    parallel_task *run;
    void *context;
    uint64_t count;
    _Atomic uint64_t next_task;
    _Atomic uint32_t next_worker;
} loop;

static void take_tasks(loop *work, uint32_t worker)
{
    for (uint64_t task = work->next_task++; task < work->count; task = work->next_task++)
        work->run(work->context, worker, task);
}

static void *help(void *context)
{
    loop *work = context;
    take_tasks(work, work->next_worker++);
    return NULL;
}

uint32_t parallel_threads(uint32_t wanted)
{
    return MIN(wanted ? wanted : g_get_num_processors(), PARALLEL_MAX_THREADS);
}

void parallel_run(uint32_t threads, uint64_t count, parallel_task *run, void *context)
{
    loop work = {.run = run, .context = context, .count = count, .next_worker = 1};
    pthread_t helpers[PARALLEL_MAX_THREADS];
    uint32_t started = 0;
    /* A thread that cannot start leaves its share to the others. */
    while (started + 1 < MIN(threads, count) &&
           pthread_create(&helpers[started], NULL, help, &work) == 0)
        started++;
    take_tasks(&work, 0);
    for (uint32_t helper = 0; helper < started; helper++)
        pthread_join(helpers[helper], NULL);
}
