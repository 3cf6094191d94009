#include "server/keeper_thread.h"

#include "base/clock.h"
#include "base/error.h"
#include "platform/thread/timer.h"
#include "server/data/world_data.h"
#include "server/game_slot.h"
#include "server/porter_thread.h"
#include "server/requests.h"

#include <pthread.h>

enum { UPDATE_MS = 10, JOB_PATIENCE_US = 15000000, LAST_SAVE_PATIENCE_US = 4000000 };
enum { MOST_JOBS = 10000, CLAIM_RETRY_US = 100000, RENEWAL_US = 500000 };

struct keeper_thread {
    const host_options *options;
    game_slot slot;
    worker *runner;
    uv_timer_t *timer;
    log_service *log;
    throng_keeper *keeper;
    porter_thread *porter;
    request_sender *requests;
    world_staff *staff;
    GQueue waiting; /* Of keeper_job. */
    bool is_stopping;
    atomic_bool save_first;
    uint64_t last_cut, last_save_by_us, next_claim_us, next_renewal_us;
    _Atomic uint64_t updated_us, wanted_cut;

    pthread_mutex_t lock; /* Of the rest. */
    keeper_status status;
    term_claim claim;
    term_verdict verdict;
};

/* Jobs ----------------------------------------------------------------------------------------- */

static http_response end_job(keeper_job *job)
{
    json_decref(job->asked);
    json_decref(job->action);
    g_free(job->argument);
    g_free(job->state);
    return job->fallback.body ? job->fallback
                              : http_error(503, "the world is starting, its log or store is not "
                                                "answering, or this director is standing by");
}

static void answer(void *ended)
{
    keeper_job *job = ended;
    http_answer(job->deferred, end_job(job));
    g_free(job);
}

static void take_jobs(void *context, void **jobs, uint32_t count)
{
    keeper_thread *thread = context;
    for (uint32_t index = 0; index < count; index++) {
        if (thread->waiting.length < MOST_JOBS)
            g_queue_push_tail(&thread->waiting, jobs[index]);
        else
            answer(jobs[index]);
    }
}

/* What changes the store is recorded in the same transaction. */
static http_response work(keeper_thread *thread, keeper_job *job)
{
    keeper_begin_action(thread->keeper, job->action);
    http_response response = job->work(job);
    if (keeper_end_action(thread->keeper)) {
        g_clear_pointer(&job->action, json_decref);
    } else if (job->action && response.status == 200) {
        staff_note(thread->staff, g_steal_pointer(&job->action));
        staff_update(thread->staff, thread->keeper);
    }
    return response;
}

static void run_jobs(keeper_thread *thread)
{
    bool ready = keeper_get_status(thread->keeper)->ready;
    for (guint left = thread->waiting.length; left; left--) {
        keeper_job *job = g_queue_pop_head(&thread->waiting);
        job->game = thread->slot.game;
        http_response response = ready ? work(thread, job) : HTTP_DEFERRED;
        if (response.body) {
            g_bytes_unref(job->fallback.body);
            job->fallback = response;
        }
        if (job->fallback.body || clock_monotonic_us() > job->since_us + JOB_PATIENCE_US)
            answer(job);
        else
            g_queue_push_tail(&thread->waiting, job);
    }
}

http_response keeper_thread_ask(keeper_thread *thread, const http_request *request, keeper_job job)
{
    if (!thread)
        return end_job(&job);
    job.keeper = thread->keeper;
    job.options = thread->options;
    job.staff = thread->staff;
    job.deferred = http_defer(request);
    job.since_us = clock_monotonic_us();
    keeper_job *queued = g_memdup2(&job, sizeof job);
    if (!worker_submit(thread->runner, queued))
        answer(queued);
    return HTTP_DEFERRED;
}

/* The thread ----------------------------------------------------------------------------------- */

static void report_change(const keeper_status *before, const keeper_status *now)
{
    if (now->problem.code && !now->superseded &&
        (!before->problem.code || strcmp(before->problem.message, now->problem.message) != 0))
        g_printerr("throng: cannot save: %s. The last save is whole; trying again\n",
                   now->problem.message);
    if (before->problem.code && !now->problem.code)
        g_printerr("throng: saving works again\n");
    if (strcmp(before->damage.message, now->damage.message) != 0)
        g_printerr("throng: %s\n", now->damage.message);
}

static bool has_finished(keeper_thread *thread, const keeper_status *status, uint64_t now_us)
{
    if (!thread->save_first || status->lost || status->superseded || status->awaits_first_tick)
        return true;
    if (!thread->last_cut) {
        thread->last_cut = keeper_save_soon(thread->keeper);
        thread->last_save_by_us = now_us + LAST_SAVE_PATIENCE_US;
    }
    /* The time that the store takes to write is no sign that the log is silent. */
    if (keeper_is_writing(thread->keeper))
        thread->last_save_by_us = now_us + LAST_SAVE_PATIENCE_US;
    return status->cut_finished >= thread->last_cut || now_us >= thread->last_save_by_us;
}

static bool check_last_save(const keeper_thread *thread, throng_error *error)
{
    const keeper_status *status = &thread->status;
    const char *cause = NULL;
    if (status->problem.code)
        cause = status->problem.message;
    else if (status->lost)
        cause = "the world has gone back to its last save";
    else if (status->cut_finished < thread->last_cut && !status->awaits_first_tick)
        cause = "the log is not answering";
    return !cause || error_set(error, THRONG_FAILED,
                               "stopped without saving: %s. The last save is whole", cause);
}

static void claim_term(keeper_thread *thread)
{
    pthread_mutex_lock(&thread->lock);
    term_claim claim = thread->claim;
    bool is_open = claim.epoch && thread->verdict == TERM_UNKNOWN;
    pthread_mutex_unlock(&thread->lock);
    if (!is_open || clock_monotonic_us() < thread->next_claim_us)
        return;
    term_verdict verdict = keeper_claim_term(thread->keeper, claim);
    thread->next_claim_us = verdict == TERM_UNKNOWN ? clock_monotonic_us() + CLAIM_RETRY_US : 0;
    pthread_mutex_lock(&thread->lock);
    if (thread->claim.epoch == claim.epoch)
        thread->verdict = verdict;
    pthread_mutex_unlock(&thread->lock);
}

/* Saves may be far apart. Until the next, a store that has restarted would let in another run, and
   pass for a copy with standbys and keepers. */
static void renew_use_of_store(keeper_thread *thread)
{
    if (!thread->options->store_url || thread->is_stopping ||
        clock_monotonic_us() < thread->next_renewal_us)
        return;
    world_data_renew(thread->options->data);
    thread->next_renewal_us = clock_monotonic_us() + RENEWAL_US;
}

static void take_requests_of_host(keeper_thread *thread)
{
    const loaded_game *former = game_slot_advance(&thread->slot);
    if (former)
        keeper_take_game(thread->keeper, thread->slot.game);
    game_free(former);
    if (thread->wanted_cut > keeper_get_status(thread->keeper)->cuts_begun)
        keeper_save_soon(thread->keeper);
}

static void update(uv_timer_t *timer)
{
    keeper_thread *thread = timer->data;
    take_requests_of_host(thread);
    keeper_update(thread->keeper, clock_monotonic_us(), clock_unix_us());
    claim_term(thread);
    const keeper_status *status = keeper_get_status(thread->keeper);
    report_change(&thread->status, status);
    world_data_note(thread->options->data, status);
    pthread_mutex_lock(&thread->lock);
    thread->status = *status;
    thread->updated_us = clock_monotonic_us();
    pthread_mutex_unlock(&thread->lock);

    renew_use_of_store(thread);
    staff_update(thread->staff, thread->keeper);
    run_jobs(thread);
    if (!thread->is_stopping) {
        requests_update(thread->requests, thread->keeper, thread->slot.game);
    } else if (has_finished(thread, status, clock_monotonic_us())) {
        keeper_destroy(thread->keeper);
        host_close_log(thread->options, thread->log);
        handle_destroy(timer);
    }
}

static void begin_stopping(void *context)
{
    keeper_thread *thread = context;
    thread->is_stopping = true;
}

keeper_thread *keeper_thread_start(const host_options *options, const loaded_game *game,
                                   const char *own_url, world_staff *staff)
{
    keeper_thread *thread = g_new0(keeper_thread, 1);
    thread->options = options;
    thread->staff = staff;
    staff_doubt_keys(staff);
    pthread_mutex_init(&thread->lock, NULL);
    thread->runner = worker_create(
        &(worker_options){.jobs = {.run = take_jobs, .context = thread, .capacity = MOST_JOBS},
                          .end = begin_stopping});
    uv_loop_t *loop = worker_loop(thread->runner);
    thread->log = host_open_log(options, loop);
    thread->slot.game = game_share(game);
    thread->keeper = keeper_create(game, thread->log, options->data->kept);
    keeper_set_other_records(thread->keeper, options->other_records);
    thread->requests = requests_create(options, own_url);
    thread->timer = timer_new(loop, thread);
    uv_timer_start(thread->timer, update, 0, UPDATE_MS);
    worker_start(thread->runner);
    thread->porter = porter_thread_start(options, game, NULL);
    return thread;
}

bool keeper_thread_stop(keeper_thread *thread, bool save_first, throng_error *error)
{
    if (!thread)
        return true;
    thread->save_first = save_first;
    porter_thread_stop(thread->porter);
    worker_stop(thread->runner);
    g_queue_clear_full(&thread->waiting, answer);
    requests_destroy(thread->requests);
    game_slot_release(&thread->slot);
    pthread_mutex_destroy(&thread->lock);
    bool ok = !save_first || check_last_save(thread, error);
    g_free(thread);
    return ok;
}

keeper_status keeper_thread_status(keeper_thread *thread)
{
    if (!thread)
        return (keeper_status){0};
    pthread_mutex_lock(&thread->lock);
    keeper_status status = thread->status;
    pthread_mutex_unlock(&thread->lock);
    return status;
}

void keeper_thread_take_game(keeper_thread *thread, const loaded_game *game)
{
    game_slot_offer(&thread->slot, game);
    porter_thread_take_game(thread->porter, game);
}

uint64_t keeper_thread_save_soon(keeper_thread *thread)
{
    thread->wanted_cut = keeper_thread_status(thread).cuts_begun + 1;
    return thread->wanted_cut;
}

term_verdict keeper_thread_claim_term(keeper_thread *thread, term_claim claim)
{
    pthread_mutex_lock(&thread->lock);
    if (thread->claim.epoch != claim.epoch)
        thread->verdict = TERM_UNKNOWN;
    thread->claim = claim;
    term_verdict verdict = thread->verdict;
    pthread_mutex_unlock(&thread->lock);
    return verdict;
}

uint64_t keeper_thread_silence_us(const keeper_thread *thread)
{
    uint64_t updated_us = thread->updated_us; /* First, so that it is not after the clock's. */
    return clock_monotonic_us() - updated_us;
}
