#include "server/node_host.h"

#include "base/clock.h"
#include "platform/thread/timer.h"
#include "server/process.h"
#include "server/release_host.h"
#include "server/watchdog.h"

struct node_host {
    throng_host *host;
    throng_node *role;
    uv_timer_t *timer;
    uint64_t measured_us;
    breadcrumb trail;
    watchdog *dog;
};

void node_host_print_game_line(uint32_t shard, uint64_t tick, const char *line)
{
    g_printerr("throng: shard %u, tick %" G_GUINT64_FORMAT ": %s\n", shard, tick, line);
}

static void update(uv_timer_t *timer)
{
    node_host *self = timer->data;
    process_measure(&node_get_identity(self->role)->usage, &self->measured_us);
    node_get_identity(self->role)->release = release_host_status(self->host->releases);
    uint64_t next_us = node_update(self->role, clock_monotonic_us());
    timer_start_in(timer, update, (int64_t)(next_us - clock_monotonic_us()));
    if (node_is_lost(self->role))
        host_begin_again(self->host);
}

node_host *node_host_start(throng_host *host)
{
    node_host *self = g_new0(node_host, 1);
    self->host = host;
    const process_status identity = process_identify(&host->options, 0);
    self->dog = watchdog_start(&self->trail, &host->options, identity.id);
    self->role = node_create(&(node_options){.game = host->game,
                                             .releases = release_host_finder(host->releases),
                                             .log = host->log,
                                             .identity = identity,
                                             .hooks = {node_host_print_game_line, &self->trail},
                                             .stopwatch = process_read_stopwatch});
    self->timer = timer_new(host->loop, self);
    uv_timer_start(self->timer, update, 0, 0);
    return self;
}

void node_host_stop(node_host *self)
{
    handle_destroy(self->timer);
    node_destroy(self->role);
    watchdog_stop(self->dog);
    g_free(self);
}
