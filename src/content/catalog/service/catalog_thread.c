#include "content/catalog/service/catalog_thread.h"

#include "base/clock.h"
#include "content/catalog/stock/first_stock.h"
#include "platform/thread/worker.h"

enum {
    MOST_WAITING = 10000,
    /* Enough to share out the cost of a commit, and few enough to answer the first soon. */
    LARGEST_GROUP = 64,
    /* A commit costs as much as several requests. While they come in company, the next group
       gathers until this long after the last began. */
    GROUP_INTERVAL_US = 2000,
    /* After this long with no play, the journal is written to the tables, for those who query them.
     */
    QUIET_MS = 2000,
};

struct catalog_thread {
    catalog_thread_options options;
    worker *worker;
    uv_timer_t quiet; /* It runs while the tables may be behind. */
    catalog *library;
    bool has_first_stock[CATALOG_MAX_KINDS];
};

typedef struct waiting_request {
    catalog_handler *handle;
    reply_presenter *present;
    json_t *body; /* A copy, since two threads may not share a count of references. */
    char *caller, *argument;
    uint64_t issued_us;
    http_deferred *deferred;
    uint64_t arrived_us;
    catalog_reply reply;
} waiting_request;

static void answer(const catalog_thread *self, waiting_request *request)
{
    request_meter *meter = self->options.meter;
    catalog_reply reply = request->reply;
    request_meter_add(meter, clock_monotonic_us() - request->arrived_us, reply.status);
    http_response response =
        request->present ? request->present(meter, reply) : http_json(reply.status, reply.body);
    http_answer(request->deferred, response);
    json_decref(request->body);
    g_free(request->caller);
    g_free(request->argument);
    g_free(request);
}

static bool make_first_stock(catalog_thread *self, const waiting_request *request,
                             throng_error *error)
{
    /* A game's request names its kind among its fields. */
    json_t *fields = json_object_get(request->body, "fields");
    catalog_call call = {.body = fields ? fields : request->body};
    catalog_kind *kind = call_kind(self->library, &call, NULL);
    if (!kind || !self->options.makes_first_stock)
        return true;
    bool *is_made = &self->has_first_stock[kind - self->library->kinds];
    if (!*is_made)
        *is_made = first_stock_make(self->library, kind, error);
    return *is_made;
}

static bool begin_dealing(catalog_thread *self, waiting_request **requests, uint32_t count,
                          throng_error *error)
{
    for (uint32_t index = 0; index < count; index++) {
        if (!make_first_stock(self, requests[index], error))
            return false;
    }
    /* The first time may take seconds, which is too long to keep other writers waiting. */
    if (!self->library->kinds->stock && !catalog_shelve(self->library, error))
        return false;
    catalog_begin(self->library, STORE_WRITE);
    catalog_follow(self->library);
    return true;
}

static catalog_reply answer_of(const catalog_thread *self, const waiting_request *request)
{
    const player_gate *gate = &self->options.gate;
    if (gate->judge && request->caller) {
        throng_error refusal;
        unsigned status = gate->judge(gate->context, request->caller, request->issued_us, &refusal);
        if (status != 200)
            return reply_error(status, "%s", refusal.message);
    }
    catalog_call call = {
        .body = request->body, .caller = request->caller, .argument = request->argument};
    return request->handle(self->library, &call);
}

static bool handle_all(catalog_thread *self, waiting_request **requests, uint32_t count,
                       throng_error *error)
{
    if (!self->library)
        self->library = catalog_open(&self->options.catalog, error);
    if (!self->library || (self->options.deals && !begin_dealing(self, requests, count, error)))
        return false;
    for (uint32_t index = 0; index < count; index++)
        requests[index]->reply = answer_of(self, requests[index]);
    return !self->options.deals || catalog_commit(self->library, error);
}

/* After a failure the journal still has it all. */
static void settle(uv_timer_t *quiet)
{
    const catalog_thread *self = quiet->data;
    catalog_settle(self->library, NULL);
}

static void end(void *context)
{
    catalog_thread *self = context;
    if (uv_is_active((uv_handle_t *)&self->quiet))
        settle(&self->quiet);
    uv_close((uv_handle_t *)&self->quiet, NULL);
}

/* No reply leaves before its transaction is on the disk. */
static void serve(void *context, void **jobs, uint32_t count)
{
    catalog_thread *self = context;
    waiting_request **requests = (waiting_request **)jobs;
    uint64_t began_us = clock_monotonic_us();
    throng_error error;
    bool is_committed = handle_all(self, requests, count, &error);
    for (uint32_t index = 0; index < count; index++) {
        if (!is_committed) {
            json_decref(requests[index]->reply.body);
            requests[index]->reply = reply_error(503, "%s", error.message);
        }
        answer(self, requests[index]);
    }
    if (is_committed && self->options.deals) {
        uv_update_time(self->quiet.loop);
        uv_timer_start(&self->quiet, settle, QUIET_MS, 0);
    }
    uint64_t took_us = clock_monotonic_us() - began_us;
    if (count > 1 && count < LARGEST_GROUP && took_us < GROUP_INTERVAL_US)
        g_usleep(GROUP_INTERVAL_US - took_us);
}

catalog_thread *catalog_thread_start(const catalog_thread_options *options, catalog *library)
{
    catalog_thread *self = g_new(catalog_thread, 1);
    *self = (catalog_thread){.options = *options, .quiet.data = self, .library = library};
    job_queue_options jobs = {.run = serve,
                              .context = self,
                              .capacity = MOST_WAITING,
                              .largest_batch = options->deals ? LARGEST_GROUP : 1};
    self->worker = worker_create(&(worker_options){.jobs = jobs, .end = end});
    uv_timer_init(worker_loop(self->worker), &self->quiet);
    worker_start(self->worker);
    return self;
}

void catalog_thread_stop(catalog_thread *self)
{
    if (!self)
        return;
    worker_stop(self->worker);
    catalog_close(self->library);
    g_free(self);
}

http_response catalog_thread_submit(catalog_thread *self, const http_call *call, uint64_t issued_us,
                                    catalog_handler *handle, reply_presenter *present)
{
    waiting_request *request = g_new(waiting_request, 1);
    *request = (waiting_request){.handle = handle,
                                 .present = present,
                                 .body = json_deep_copy(call->body),
                                 .caller = g_strdup(call->player),
                                 .issued_us = issued_us,
                                 .argument = g_strdup(call->argument),
                                 .deferred = http_defer(call->request),
                                 .arrived_us = clock_monotonic_us()};
    if (!worker_submit(self->worker, request)) {
        request->reply = reply_error(503, "too many requests wait; try again");
        answer(self, request);
    }
    return HTTP_DEFERRED;
}
