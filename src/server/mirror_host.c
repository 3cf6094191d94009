#include "server/mirror_host.h"

#include "base/clock.h"
#include "platform/thread/timer.h"
#include "server/connections.h"
#include "server/process.h"
#include "server/release_host.h"

enum { UPKEEP_MS = 100, PLAYERS_BETWEEN_READS = 128 };
/* Timers count in milliseconds, here and on a node. */
enum { LEAST_LEAD_US = 2500 };

static void serve_players(mirror_host *self, stopwatch_reading began)
{
    for (uint32_t served = 1; mirror_serve_next(self->role); served++) {
        if (served % PLAYERS_BETWEEN_READS == 0)
            udp_drain(self->host->udp);
    }
    connections_flush(self);
    stopwatch_reading ended = process_read_stopwatch();
    uint64_t took_us = ended.wall_us - began.wall_us;
    bool late = mirror_beat_was_late(self->role, clock_monotonic_us());
    tick_stats_add(&mirror_get_status(self->role)->beats, took_us, ended.cpu_us - began.cpu_us,
                   late);
    mirror_note_beat(self->role, took_us, late);
}

static void beat(uv_timer_t *timer)
{
    mirror_host *self = timer->data;
    stopwatch_reading began = process_read_stopwatch();
    mirror_get_status(self->role)->release = release_host_status(self->host->releases);
    uint64_t next_us = mirror_poll(self->role, clock_monotonic_us());
    if (mirror_is_beating(self->role))
        serve_players(self, began);
    timer_start_in(timer, beat, (int64_t)(next_us - clock_monotonic_us()));
    if (mirror_is_lost(self->role))
        host_begin_again(self->host);
}

static void on_news(uv_async_t *news)
{
    const mirror_host *self = news->data;
    beat(self->beat_timer);
}

static void wake_for_news(void *news)
{
    uv_async_send(news);
}

static void before_waiting(uv_prepare_t *prepare)
{
    mirror_host *self = prepare->data;
    connections_flush(self);
    mirror_get_status(self->role)->counters[DROP_UNSENT] += udp_flush(self->host->udp);
}

static void keep_up(uv_timer_t *timer)
{
    mirror_host *self = timer->data;
    connections_upkeep(self);
    process_measure(&mirror_get_status(self->role)->usage, &self->measured_us);
}

/* With the addresses that players are to be given. */
static process_status identify(const throng_host *host)
{
    const public_face *face = &host->options.advertised;
    const address bound = udp_address(host->udp);
    process_status identity = process_identify(&host->options, MIRROR_ADDRESS_BIT);
    identity.udp = *face->host ? face->udp : bound;
    identity.udp.port = bound.port;
    identity.http = host->http_address;
    if (face->http_port)
        identity.http.port = face->http_port;
    identity.secure = face->secure;
    memcpy(identity.public_host, face->host, sizeof face->host);
    return identity;
}

mirror_host *mirror_host_start(throng_host *host, const layout *plan)
{
    mirror_host *self = g_new(mirror_host, 1);
    *self = (mirror_host){.host = host,
                          .beat_timer = timer_new(host->loop, self),
                          .upkeep_timer = timer_new(host->loop, self),
                          .news = g_new(uv_async_t, 1),
                          .before_waiting = g_new(uv_prepare_t, 1)};
    uv_async_init(host->loop, self->news, on_news);
    self->news->data = self;
    uv_prepare_init(host->loop, self->before_waiting);
    self->before_waiting->data = self;

    log_link *link = host->log->open(host->log, (log_waker){wake_for_news, self->news});
    self->role = mirror_create(&(mirror_options){.game = host->game,
                                                 .releases = release_host_finder(host->releases),
                                                 .link = link,
                                                 .identity = identify(host),
                                                 .transport = connections_transport,
                                                 .least_lead_us = LEAST_LEAD_US});
    connections_start(self, plan);
    uv_prepare_start(self->before_waiting, before_waiting);
    uv_timer_start(self->beat_timer, beat, 0, 0);
    uv_timer_start(self->upkeep_timer, keep_up, UPKEEP_MS, UPKEEP_MS);
    return self;
}

void mirror_host_stop(mirror_host *self)
{
    connections_stop(self);
    udp_flush(self->host->udp);
    mirror_flush(self->role);
    mirror_destroy(self->role);
    handle_destroy(self->beat_timer);
    handle_destroy(self->upkeep_timer);
    handle_destroy(self->news);
    handle_destroy(self->before_waiting);
    g_free(self);
}
