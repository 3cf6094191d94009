/* The shim's side of the log, and the server's clock.

   The engine waits for a frame by spinning through its last millisecond, and would not wake for the
   log. So it is told never to wait and to count each turn as one frame, and the shim does the
   waiting. It sleeps through most of a frame, and then runs all the moves that have come. */
#include "base/clock.h"
#include "quake/shim/shim.h"

#include <signal.h>

enum {
    GATHER_US = 2000,       /* Enough to read all that was pushed meanwhile. */
    MOST_LATE_US = 1000000, /* Time lost beyond this is not made up. */
    MOST_UNACCEPTED = 25,   /* Frames. Then the match pauses. */
    LOG_PATIENCE_MS = 100,
};

static void on_alarm(uv_timer_t *alarm)
{
    uv_stop(alarm->loop);
}

/* The game is never called from inside the loop, since the engine leaves errors by longjmp. */
static void await_news(game_shim *shim, uint64_t most_ms)
{
    log_news_clear(&shim->news);
    uv_update_time(&shim->loop);
    uv_timer_start(&shim->alarm, on_alarm, most_ms, 0);
    uv_run(&shim->loop, UV_RUN_ONCE);
    shim->match.link->log->poll(shim->match.link, &shim->news);
}

/* Waits for the stream's last frame, and claims the next. */
static void claim_stream(game_shim *shim)
{
    shim->match.link->log->follow(shim->match.link, Q3_MATCH_STREAM);
    /* After a loss, the clock keeps our epoch apart from that of a writer who may wake. */
    for (q3_frame last = {.epoch = clock_unix_us()};;) {
        await_news(shim, LOG_PATIENCE_MS);
        for (uint32_t index = 0; index < shim->news.count; index++) {
            const log_news *news = &shim->news.items[index];
            if (news->kind == NEWS_FRAME && !q3_frame_read(log_cursor(news->bytes), &last))
                shim_exit(2, "that log holds a world, or a match of another release; give the "
                             "match a Redis database of its own");
            if (news->kind != NEWS_CAUGHT_UP && news->kind != NEWS_VOID)
                continue;
            shim->match.link->log->unfollow(shim->match.link, Q3_MATCH_STREAM);
            q3_match_take(&shim->match, news);
            q3_match_claim(&shim->match, &last, news->kind == NEWS_VOID ? 0 : news->number);
            return;
        }
    }
}

/* False if the last writer appended another frame first. */
static bool is_claim_upheld(game_shim *shim)
{
    do
        await_news(shim, LOG_PATIENCE_MS);
    while (!shim->news.count);
    return q3_match_take(&shim->match, &shim->news.items[0]);
}

void shim_open_log(game_shim *shim)
{
    const char *url = getenv("THRONG_LOG");
    redis_address server;
    throng_error error;
    if (!redis_address_parse(url ? url : "", &server, &error))
        shim_exit(2, "%s", error.message);
    signal(SIGPIPE, SIG_IGN);
    uv_loop_init(&shim->loop);
    uv_timer_init(&shim->loop, &shim->alarm);
    log_service *service = redis_log_create(&shim->loop, &server);
    log_link *link = service->open(service, (log_waker){0});
    shim->match.link = link;
    do
        claim_stream(shim);
    while (!is_claim_upheld(shim));
    link->log->listen(link, Q3_MATCH_STREAM);
}

static void serve_batch(game_shim *shim, cursor batch)
{
    for (cursor requests; q3_requests_find(&batch, &requests);) {
        for (q3_request request; q3_request_read(&requests, &request);)
            shim_serve(shim, &request);
    }
}

static void serve_news(game_shim *shim, uint64_t most_ms)
{
    await_news(shim, most_ms);
    for (uint32_t index = 0; index < shim->news.count; index++) {
        const log_news *news = &shim->news.items[index];
        if (news->kind == NEWS_MESSAGES)
            serve_batch(shim, log_cursor(news->bytes));
        else if (!q3_match_take(&shim->match, news))
            shim_exit(2, "another game server has taken this log over");
    }
}

static void take_the_clock(game_shim *shim)
{
    int32_t frames_per_second = shim_setting(shim, "sv_fps");
    shim->frame_ms = 1000 / CLAMP(frames_per_second, 1, 1000);
    if (shim_setting(shim, "fixedtime") == (int32_t)shim->frame_ms)
        return;
    g_autofree char *step = g_strdup_printf("%u", shim->frame_ms);
    SHIM_ASK_ENGINE(shim, ENGINE_SET_SETTING, "fixedtime", step, 0);
    SHIM_ASK_ENGINE(shim, ENGINE_SET_SETTING, "timedemo", "1", 0);
}

void shim_await_frame(game_shim *shim)
{
    take_the_clock(shim);
    /* Sends the frame. */
    uv_run(&shim->loop, UV_RUN_NOWAIT);
    uint64_t now_us = clock_monotonic_us();
    if (now_us > shim->due_us + MOST_LATE_US)
        shim->due_us = now_us;
    shim->due_us += shim->frame_ms * 1000;
    if (now_us + GATHER_US < shim->due_us)
        g_usleep(shim->due_us - GATHER_US - now_us);
    do {
        now_us = clock_monotonic_us();
        serve_news(shim, now_us < shim->due_us ? (shim->due_us - now_us + 999) / 1000 : 0);
    } while (clock_monotonic_us() < shim->due_us);
    while (shim->match.number > shim->match.answered + MOST_UNACCEPTED)
        serve_news(shim, LOG_PATIENCE_MS);
}
