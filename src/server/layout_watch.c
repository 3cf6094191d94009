#include "server/layout_watch.h"

#include "base/clock.h"
#include "base/error.h"
#include "platform/thread/timer.h"

enum { EAGER_POLL_MS = 5, POLL_MS = 20, QUIET_WAIT_US = 2000000 };

struct layout_watch {
    throng_host *host;
    void (*heard)(throng_host *host, const layout *plan);
    log_link *link;
    uv_timer_t *timer;
    layout plan;
    uint64_t heard_us;
    bool has_caught_up, has_complained;
    /* A director has written since the watch began. Until then the layout may be that of a world
       which has stopped, and is about to start with other settings. */
    bool is_live;
};

uint64_t layout_watch_silence_us(const layout_watch *watch)
{
    return clock_monotonic_us() - watch->heard_us;
}

const layout *layout_watch_plan(const layout_watch *watch)
{
    return watch->is_live ? &watch->plan : NULL;
}

static void poll_log(uv_timer_t *timer)
{
    layout_watch *watch = timer->data;
    log_news_list news = {0};
    bool was_live = watch->is_live;
    uint64_t nonce = watch->plan.nonce;
    bool has_changed = false;
    bool is_foreign = false;
    watch->link->log->poll(watch->link, &news);
    for (uint32_t index = 0; index < news.count; index++) {
        const log_news *each = &news.items[index];
        watch->has_caught_up |= each->kind == NEWS_CAUGHT_UP || each->kind == NEWS_VOID;
        if (each->kind != NEWS_FRAME)
            continue;
        heartbeat pulse = {0};
        has_changed |= layout_read(log_cursor(each->bytes), &watch->plan, &pulse);
        is_foreign = watch->has_caught_up && !pulse.epoch;
        /* A log in memory holds no earlier run. */
        if (watch->has_caught_up || *watch->host->options.local_log) {
            watch->is_live = watch->plan.shards.count > 0;
            watch->heard_us = clock_monotonic_us();
        }
    }
    log_news_release(&news);
    if (is_foreign) {
        error_set(&watch->host->error, THRONG_INVALID, CANNOT_MIX);
        host_fail(watch->host);
    } else if (was_live && watch->plan.nonce != nonce) {
        host_begin_again(watch->host);
    } else if (watch->is_live && (has_changed || !was_live)) {
        uv_timer_set_repeat(timer, POLL_MS);
        watch->heard(watch->host, &watch->plan);
    } else if (!watch->is_live && !watch->has_complained &&
               layout_watch_silence_us(watch) > QUIET_WAIT_US) {
        watch->has_complained = true;
        g_printerr("throng: the log holds no running world yet; waiting for 'throng director'\n");
    }
}

layout_watch *layout_watch_start(throng_host *host,
                                 void (*heard)(throng_host *host, const layout *plan))
{
    layout_watch *watch = g_new(layout_watch, 1);
    *watch = (layout_watch){.host = host,
                            .heard = heard,
                            .link = host->log->open(host->log, (log_waker){0}),
                            .timer = timer_new(host->loop, watch),
                            .heard_us = clock_monotonic_us()};
    watch->link->log->follow(watch->link, DIRECTOR_ADDRESS);
    uv_timer_start(watch->timer, poll_log, 0, EAGER_POLL_MS);
    return watch;
}

void layout_watch_stop(layout_watch *watch)
{
    handle_destroy(watch->timer);
    watch->link->log->close(watch->link);
    layout_release(&watch->plan);
    g_free(watch);
}
