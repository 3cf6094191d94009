#include "content/catalog/stocker.h"

#include "content/catalog/campaign.h"
#include "content/catalog/outlook.h"

#include <poll.h>
#include <pthread.h>
#include <sys/eventfd.h>

enum { BUSY_MS = 20, IDLE_MS = 1000, AFTER_FAILURE_MS = 60000, HORIZON_S = 600 };
/* Small, so that the plan is soon made afresh. */
enum { TASK_S = 3, TASK_PUZZLES = 4000, TASKS_A_LEVEL = 2, OVERDUE_S = 60 };

struct stocker {
    catalog_options options;
    uint32_t most_workers;
    pthread_t thread;
    int stop; /* An eventfd. */
    catalog *books;
    campaign *tasks;
    kind_watch *watches[CATALOG_MAX_KINDS];
};

static bool plan_kind(stocker *self, uint32_t index, throng_error *error)
{
    catalog_kind *kind = &self->books->kinds[index];
    catalog_begin(self->books, STORE_READ);
    bool has_stock = watch_has_stock(self->books, kind);
    if (!catalog_commit(self->books, error))
        return false;
    if (!has_stock)
        return true;
    if (!self->watches[index]) {
        stock_outlook *outlook = &(self->watches[index] = watch_new(kind, HORIZON_S))->outlook;
        outlook->task_s = TASK_S;
        outlook->task_puzzles = TASK_PUZZLES;
        outlook->most_tasks_a_level = TASKS_A_LEVEL * self->most_workers;
        outlook->most_workers = self->most_workers;
    }
    stock_plan plan;
    bool ordered = watch_plan(self->books, self->watches[index], &plan, error) &&
                   campaign_order(self->tasks, kind, &plan, error);
    free(plan.orders.items);
    return ordered;
}

static bool work(stocker *self, throng_error *error)
{
    static const campaign_options options = {"local", "serve", NULL, 2 * TASK_S, OVERDUE_S};
    if (!self->books && !(self->books = catalog_open(&self->options, error)))
        return false;
    if (!self->tasks && !(self->tasks = campaign_open(self->books, &options, error)))
        return false;
    if (campaign_count(self->tasks).pending)
        return campaign_step(self->tasks, error);
    bool planned = campaign_finish(self->tasks, error);
    for (uint32_t index = 0; planned && index < self->books->kind_count; index++)
        planned = plan_kind(self, index, error);
    return planned;
}

static void *run(void *context)
{
    stocker *self = context;
    uint32_t failed = 0;
    for (int wait_ms = 0; poll(&(struct pollfd){self->stop, POLLIN}, 1, wait_ms) <= 0;) {
        throng_error error;
        if (!work(self, &error)) {
            g_printerr("throng: cannot stock puzzles: %s\n", error.message);
            wait_ms = AFTER_FAILURE_MS;
            continue;
        }
        campaign_tally tally = campaign_count(self->tasks);
        wait_ms = tally.pending ? BUSY_MS : tally.failed > failed ? AFTER_FAILURE_MS : IDLE_MS;
        failed = tally.pending ? failed : tally.failed;
    }
    campaign_close(self->tasks);
    for (uint32_t index = 0; index < CATALOG_MAX_KINDS; index++)
        watch_free(self->watches[index]);
    catalog_close(self->books);
    return NULL;
}

stocker *stocker_start(const catalog_options *options, uint32_t most_workers)
{
    stocker *self = g_new0(stocker, 1);
    *self = (stocker){*options, most_workers, .stop = eventfd(0, EFD_CLOEXEC)};
    if (pthread_create(&self->thread, NULL, run, self))
        abort();
    return self;
}

void stocker_stop(stocker *self)
{
    if (!self)
        return;
    eventfd_write(self->stop, 1);
    pthread_join(self->thread, NULL);
    close(self->stop);
    g_free(self);
}
