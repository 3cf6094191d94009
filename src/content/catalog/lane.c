#include "content/catalog/lane.h"

#include "base/clock.h"
#include "content/catalog/task.h"

#include <pthread.h>

/* Enough to share out the cost of a commit, and few enough to answer the first soon. */
enum { LARGEST_BATCH = 64 };

const uint32_t lane_bucket_us[LANE_BUCKETS] = {1000,  2500,   5000,   10000,  25000,
                                               50000, 100000, 500000, 2500000};

struct lane {
    lane_options options;
    catalog *books;
    bool has_first_stock[CATALOG_MAX_KINDS];
    pthread_t thread;
    pthread_mutex_t lock; /* Of the rest. */
    pthread_cond_t changed;
    GQueue waiting;
    bool is_stopping;
};

static http_response end_job(lane *self, const lane_job *job, catalog_reply reply)
{
    lane_meter *meter = self->options.meter;
    uint64_t took_us = clock_monotonic_us() - job->arrived_us;
    meter->count++; /* Before the buckets, so that none is ever read as above it. */
    meter->total_us += took_us;
    meter->unavailable += reply.status == 503;
    for (int bucket = 0; bucket < LANE_BUCKETS; bucket++)
        meter->within[bucket] += took_us <= lane_bucket_us[bucket];
    http_response response =
        job->finish ? job->finish(job->context, reply) : http_json(reply.status, reply.body);
    response.cross_origin = true;
    json_decref(job->call.body);
    g_free((char *)job->call.caller);
    return response;
}

static bool make_first_stock(lane *self, const lane_job *job, throng_error *error)
{
    /* A game's request names its kind among its fields. */
    json_t *fields = json_object_get(job->call.body, "fields");
    catalog_kind *kind =
        call_kind(self->books, fields ? &(catalog_call){fields} : &job->call, NULL);
    if (!kind || !self->options.makes_first_stock)
        return true;
    bool *is_made = &self->has_first_stock[kind - self->books->kinds];
    *is_made = *is_made || task_make_first_stock(self->books, kind, error);
    return *is_made;
}

static bool prepare(lane *self, lane_job **jobs, uint32_t count, throng_error *error)
{
    if (!self->books && !(self->books = catalog_open(&self->options.catalog, error)))
        return false;
    if (!self->options.deals)
        return true;
    for (uint32_t index = 0; index < count; index++) {
        if (!make_first_stock(self, jobs[index], error))
            return false;
    }
    /* The first time may take seconds, which is too long to keep other writers waiting. */
    if (!self->books->kinds->stock && !catalog_shelve(self->books, error))
        return false;
    catalog_begin(self->books, STORE_WRITE);
    catalog_follow(self->books);
    return true;
}

/* No reply leaves before its transaction is committed. */
static void serve(lane *self, lane_job **jobs, uint32_t count)
{
    catalog_reply replies[LARGEST_BATCH] = {0};
    throng_error error;
    bool is_sound = prepare(self, jobs, count, &error);
    for (uint32_t index = 0; is_sound && index < count; index++)
        replies[index] = jobs[index]->handle(self->books, &jobs[index]->call);
    if (is_sound && self->options.deals)
        is_sound = catalog_commit(self->books, &error);
    for (uint32_t index = 0; index < count; index++) {
        if (!is_sound) {
            json_decref(replies[index].body);
            replies[index] = reply_error(503, "%s", error.message);
        }
        http_answer(jobs[index]->deferred, end_job(self, jobs[index], replies[index]));
        g_free(jobs[index]);
    }
}

/* Waits for some. Gives none when it is time to stop. */
static uint32_t take_jobs(lane *self, lane_job **jobs)
{
    uint32_t count = 0;
    pthread_mutex_lock(&self->lock);
    while (self->waiting.length == 0 && !self->is_stopping)
        pthread_cond_wait(&self->changed, &self->lock);
    while (self->waiting.length && count < (self->options.deals ? LARGEST_BATCH : 1))
        jobs[count++] = g_queue_pop_head(&self->waiting);
    pthread_mutex_unlock(&self->lock);
    return count;
}

static void *run(void *context)
{
    lane *self = context;
    lane_job *jobs[LARGEST_BATCH];
    for (uint32_t count; (count = take_jobs(self, jobs)) > 0;)
        serve(self, jobs, count);
    catalog_close(self->books);
    return NULL;
}

lane *lane_start(const lane_options *options, catalog *books)
{
    lane *self = g_new0(lane, 1);
    *self = (lane){*options, books, .lock = PTHREAD_MUTEX_INITIALIZER,
                   .changed = PTHREAD_COND_INITIALIZER};
    if (pthread_create(&self->thread, NULL, run, self))
        abort();
    return self;
}

void lane_stop(lane *self)
{
    if (!self)
        return;
    pthread_mutex_lock(&self->lock);
    self->is_stopping = true;
    pthread_cond_signal(&self->changed);
    pthread_mutex_unlock(&self->lock);
    pthread_join(self->thread, NULL);
    g_free(self);
}

http_response lane_submit(lane *self, lane_job job, const http_request *request)
{
    job.arrived_us = clock_monotonic_us();
    pthread_mutex_lock(&self->lock);
    bool has_room = self->waiting.length < LANE_MAX_WAITING;
    if (has_room) {
        job.deferred = http_defer(request);
        g_queue_push_tail(&self->waiting, g_memdup2(&job, sizeof job));
        pthread_cond_signal(&self->changed);
    }
    pthread_mutex_unlock(&self->lock);
    return has_room ? HTTP_DEFERRED
                    : end_job(self, &job, reply_error(503, "too many requests wait; try again"));
}
