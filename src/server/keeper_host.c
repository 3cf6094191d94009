#include "server/keeper_host.h"

#include "base/clock.h"
#include "base/error.h"
#include "cluster/keeper/deputy.h"
#include "cluster/keeper/identity.h"
#include "platform/thread/timer.h"
#include "server/data/world_data.h"
#include "server/porter_thread.h"
#include "server/process.h"

enum { UPDATE_MS = 10, PATIENCE_MS = 3000, LOOK_MS = 250 };

struct keeper_host {
    store *kept;
    throng_deputy *deputy;
    porter_thread *porter;
    uv_timer_t *timer;
};

static void update(uv_timer_t *timer)
{
    keeper_host *self = timer->data;
    deputy_update(self->deputy, clock_monotonic_us());
}

/* A director may be taking over, or be about to find that the store has restarted. */
static bool has_director(const throng_host *host)
{
    for (int waited_ms = 0; waited_ms < PATIENCE_MS; waited_ms += LOOK_MS) {
        store *other = world_data_connect(host->options.data_folder, host->options.store_url);
        bool is_unused = store_use(other, host->game->name, STORE_ONLY_IF_FIRST);
        store_close(other);
        if (!is_unused)
            return true;
        g_usleep(LOOK_MS * G_TIME_SPAN_MILLISECOND);
    }
    return false;
}

/* A copy of the store has the right identity, and none of the director's lock. */
static bool check_store(throng_host *host, store *kept, const layout *plan)
{
    store_begin(kept, STORE_READ);
    stored_world stored = stored_world_read(kept, host->game->name, plan->key_digest);
    if (!store_commit(kept, &host->error))
        return false;
    return (stored.identity == plan->identity && has_director(host)) ||
           error_set(&host->error, THRONG_INVALID,
                     "this is not the store that the director of '%s' uses; give both the same "
                     "--store or --data",
                     plan->name);
}

keeper_host *keeper_host_start(throng_host *host, const layout *plan)
{
    const host_options *options = &host->options;
    store *kept = world_data_connect(options->data_folder, options->store_url);
    if (!check_store(host, kept, plan)) {
        store_close(kept);
        return NULL;
    }
    process_status identity = process_identify(options, KEEPER_ADDRESS);
    identity.id &= ~1U;
    keeper_host *self = g_new(keeper_host, 1);
    *self = (keeper_host){.kept = kept,
                          .deputy = deputy_create(host->game, host->log, kept, identity.id),
                          .porter = porter_thread_start(options, host->game, &identity),
                          .timer = timer_new(host->loop, self)};
    uv_timer_start(self->timer, update, 0, UPDATE_MS);
    return self;
}

void keeper_host_stop(keeper_host *self)
{
    handle_destroy(self->timer);
    porter_thread_stop(self->porter);
    deputy_destroy(self->deputy);
    store_close(self->kept);
    g_free(self);
}

void keeper_host_take_game(keeper_host *self, const loaded_game *game)
{
    deputy_take_game(self->deputy, game);
    porter_thread_take_game(self->porter, game);
}
