#include "server/porter_thread.h"

#include "base/clock.h"
#include "cluster/keeper/porter.h"
#include "platform/thread/timer.h"
#include "server/data/world_data.h"
#include "server/game_slot.h"
#include "server/process.h"

enum { UPDATE_MS = 5 };

struct porter_thread {
    const host_options *options;
    game_slot slot;
    worker *runner;
    uv_timer_t *timer;
    log_service *log;
    store *kept;
    throng_porter *porter;
    uint64_t measured_us;
};

static void update(uv_timer_t *timer)
{
    porter_thread *thread = timer->data;
    const loaded_game *former = game_slot_advance(&thread->slot);
    if (former)
        porter_take_game(thread->porter, thread->slot.game);
    game_free(former);
    process_measure(&porter_get_identity(thread->porter)->usage, &thread->measured_us);
    porter_update(thread->porter, clock_monotonic_us(), clock_unix_us());
}

static void end(void *context)
{
    porter_thread *thread = context;
    handle_destroy(thread->timer);
    porter_destroy(thread->porter);
    host_close_log(thread->options, thread->log);
    store_close(thread->kept);
}

porter_thread *porter_thread_start(const host_options *options, const loaded_game *game,
                                   const process_status *identity)
{
    porter_thread *thread = g_new0(porter_thread, 1);
    thread->options = options;
    thread->slot.game = game_share(game);
    thread->runner = worker_create(&(worker_options){.jobs.context = thread, .end = end});
    uv_loop_t *loop = worker_loop(thread->runner);
    thread->log = host_open_log(options, loop);
    thread->kept = world_data_connect(options->data_folder, options->store_url);
    thread->porter = porter_create(game, thread->log, thread->kept, identity);
    thread->timer = timer_new(loop, thread);
    uv_timer_start(thread->timer, update, 0, UPDATE_MS);
    worker_start(thread->runner);
    return thread;
}

void porter_thread_stop(porter_thread *thread)
{
    worker_stop(thread->runner);
    game_slot_release(&thread->slot);
    g_free(thread);
}

void porter_thread_take_game(porter_thread *thread, const loaded_game *game)
{
    game_slot_offer(&thread->slot, game);
}
