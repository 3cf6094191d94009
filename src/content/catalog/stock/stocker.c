#include "content/catalog/stock/stocker.h"

#include "content/catalog/stock/campaign.h"
#include "content/catalog/stock/survey.h"
#include "platform/thread/worker.h"

enum { BUSY_MS = 20, IDLE_MS = 1000, AFTER_FAILURE_MS = 60000, HORIZON_S = 600 };
/* Small, so that the plan is soon made afresh. */
enum { TASK_S = 3, TASK_PUZZLES = 4000, TASKS_A_LEVEL = 2, OVERDUE_S = 60 };

struct stocker {
    catalog_options options;
    uint32_t most_workers;
    worker *thread;
    uv_timer_t timer;
    uint32_t failed; /* Tasks, as of when none was last pending. */
    catalog *library;
    campaign *tasks;
    stock_survey *surveys[CATALOG_MAX_KINDS];
};

static bool plan_kind(stocker *self, uint32_t index, throng_error *error)
{
    catalog_kind *kind = &self->library->kinds[index];
    catalog_begin(self->library, STORE_READ);
    bool has_stock = catalog_has_stock(self->library, kind);
    if (!catalog_commit(self->library, error))
        return false;
    if (!has_stock)
        return true;
    if (!self->surveys[index]) {
        self->surveys[index] = survey_new(kind, HORIZON_S);
        planner_input *input = &self->surveys[index]->input;
        input->task_s = TASK_S;
        input->task_puzzles = TASK_PUZZLES;
        input->most_tasks_a_level = TASKS_A_LEVEL * self->most_workers;
        input->most_workers = self->most_workers;
    }
    stock_plan plan;
    bool ordered = survey_plan(self->library, self->surveys[index], &plan, error) &&
                   campaign_order(self->tasks, kind, &plan, error);
    free(plan.orders.items);
    return ordered;
}

static bool work(stocker *self, throng_error *error)
{
    static const campaign_options options = {
        .system = "local", .role = "serve", .time_limit_s = 2 * TASK_S, .overdue_s = OVERDUE_S};
    if (!self->library)
        self->library = catalog_open(&self->options, error);
    if (!self->library)
        return false;
    if (!self->tasks)
        self->tasks = campaign_open(self->library, &options, error);
    if (!self->tasks)
        return false;
    if (campaign_count(self->tasks).pending)
        return campaign_step(self->tasks, error);
    bool planned = campaign_finish(self->tasks, error);
    for (uint32_t index = 0; planned && index < self->library->kind_count; index++)
        planned = plan_kind(self, index, error);
    return planned;
}

/* Returns how long to wait before the next. */
static uint64_t step(stocker *self)
{
    throng_error error;
    if (!work(self, &error)) {
        g_printerr("throng: cannot stock puzzles: %s\n", error.message);
        return AFTER_FAILURE_MS;
    }
    campaign_tally tally = campaign_count(self->tasks);
    if (tally.pending)
        return BUSY_MS;
    bool has_failed = tally.failed > self->failed;
    self->failed = tally.failed;
    return has_failed ? AFTER_FAILURE_MS : IDLE_MS;
}

static void on_timer(uv_timer_t *timer)
{
    uint64_t wait_ms = step(timer->data);
    uv_update_time(timer->loop);
    uv_timer_start(timer, on_timer, wait_ms, 0);
}

static void end(void *context)
{
    stocker *self = context;
    uv_close((uv_handle_t *)&self->timer, NULL);
    campaign_close(self->tasks);
    for (uint32_t index = 0; index < CATALOG_MAX_KINDS; index++)
        survey_free(self->surveys[index]);
    catalog_close(self->library);
}

stocker *stocker_start(const catalog_options *options, uint32_t most_workers)
{
    stocker *self = g_new(stocker, 1);
    *self = (stocker){.options = *options, .most_workers = most_workers, .timer.data = self};
    self->thread = worker_create(&(worker_options){.jobs.context = self, .end = end});
    uv_timer_init(worker_loop(self->thread), &self->timer);
    uv_timer_start(&self->timer, on_timer, 0, 0);
    worker_start(self->thread);
    return self;
}

void stocker_stop(stocker *self)
{
    if (!self)
        return;
    worker_stop(self->thread);
    g_free(self);
}
