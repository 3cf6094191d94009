#include "server/forecast_host.h"

#include "base/clock.h"
#include "platform/thread/background.h"
#include "server/data/steering_store.h"

/* A region's model is some megabytes, and a few missing samples do it no harm. */
enum { SAVE_US = 600000000, RETRY_US = 10000000 };

struct forecast_host {
    const throng_host *host;
    const steering_policy *policy;
    background_task *task;
    bool was_in_charge;
    crowd_outlook outlook;
    crowd_history waiting;
    http_deferred *seeder;

    /* The worker's, while it runs. */
    struct {
        crowd_forecaster *forecaster;
        store *kept;
        char *row;
        bool has_loaded;
        uint64_t next_visit_us;
        crowd_sample sample;
        crowd_history past;
        crowd_outlook outlook;
        throng_error problem;
    } run;
};

static bool open_store(forecast_host *self, throng_error *error)
{
    const host_options *options = &self->host->options;
    if (!self->run.kept)
        self->run.kept = steering_store_open(options->store_url, options->data_folder, error);
    return self->run.kept;
}

static bool load(forecast_host *self, throng_error *error)
{
    buffer stored = {0};
    bool ok =
        open_store(self, error) &&
        steering_store_read(self->run.kept, self->run.row, &stored, error) &&
        crowd_forecaster_load(self->run.forecaster, cursor_over(stored.items, stored.count), error);
    free(stored.items);
    return ok;
}

static bool save(forecast_host *self, throng_error *error)
{
    buffer learnt = {0};
    crowd_forecaster_save(self->run.forecaster, &learnt);
    bool ok = steering_store_write(self->run.kept, self->run.row,
                                   cursor_over(learnt.items, learnt.count), error);
    free(learnt.items);
    return ok;
}

/* What could not be read is never written over. */
static void visit_store(forecast_host *self)
{
    throng_error problem = {0};
    if (self->run.has_loaded)
        save(self, &problem);
    else
        self->run.has_loaded = load(self, &problem);
    if (problem.code && !self->run.problem.code)
        g_printerr("throng: steering's forecasts: %s\n", problem.message);
    self->run.problem = problem;
    self->run.next_visit_us = clock_monotonic_us() + (problem.code ? RETRY_US : SAVE_US);
}

static void work(void *context)
{
    forecast_host *self = context;
    if (self->policy->enabled && clock_monotonic_us() >= self->run.next_visit_us)
        visit_store(self);
    if (self->run.past.count && self->run.has_loaded) {
        crowd_forecaster_seed(self->run.forecaster, &self->run.past, &self->run.sample);
        visit_store(self);
    }
    crowd_forecaster_observe(self->run.forecaster, &self->run.sample, &self->run.outlook);
}

static void answer_seeder(forecast_host *self, const char *problem)
{
    json_int_t samples = self->run.past.count;
    http_answer(g_steal_pointer(&self->seeder),
                problem ? http_error(503, "it was not stored: %s", problem)
                        : http_json(200, json_pack("{sI}", "samples", samples)));
}

static void finish(void *context)
{
    forecast_host *self = context;
    self->outlook = self->run.outlook;
    if (!self->run.past.count)
        return;
    answer_seeder(self, self->run.problem.code ? self->run.problem.message : NULL);
    g_free(self->run.past.players);
    self->run.past = (crowd_history){0};
}

void forecast_host_update(forecast_host *self, steering *role, bool is_in_charge)
{
    steering_note_outlook(role, &self->outlook);
    self->was_in_charge &= is_in_charge;
    if (!is_in_charge || background_is_running(self->task))
        return;
    /* Another director may have learnt more meanwhile. */
    if (!self->was_in_charge) {
        self->run.has_loaded = false;
        self->run.next_visit_us = 0;
    }
    self->was_in_charge = true;
    steering_sample(role, &self->run.sample);
    self->run.past = self->waiting;
    self->waiting = (crowd_history){0};
    background_start(self->task);
}

http_response forecast_host_seed(forecast_host *self, const http_request *request,
                                 crowd_history past)
{
    self->waiting = past;
    self->seeder = http_defer(request);
    return HTTP_DEFERRED;
}

bool forecast_host_is_seeding(const forecast_host *self)
{
    return self->seeder;
}

forecast_host *forecast_host_open(const throng_host *host, const steering_policy *policy)
{
    forecast_host *self = g_new0(forecast_host, 1);
    self->host = host;
    self->policy = policy;
    self->run.forecaster = crowd_forecaster_create(policy);
    self->run.row = g_strconcat(host->options.game->name, "/forecasts", NULL);
    self->task = background_open(
        host->loop, &(background_options){.work = work, .finish = finish, .context = self});
    return self;
}

void forecast_host_close(forecast_host *self)
{
    background_close(self->task);
    if (self->seeder)
        answer_seeder(self, "the world is stopping");
    if (self->was_in_charge && self->run.has_loaded)
        visit_store(self);
    store_close(self->run.kept);
    crowd_forecaster_destroy(self->run.forecaster);
    g_free(self->waiting.players);
    g_free(self->run.row);
    g_free(self);
}
