/* The shim's side of the log, and the server's clock.

   The engine waits for a frame by spinning through its last millisecond, and would not wake for the
   log. So it is told never to wait and to count each turn as one frame, and the shim does the
   waiting. It sleeps through most of a frame, and then runs all the moves that have come. */
#include "base/clock.h"
#include "quake/shim/shim.h"

#include <signal.h>

enum {
    REFILL_US = 10000,
    GATHER_US = 2000,       /* Enough for the two reads that empty the inbox. */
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
    for (uint32_t index = 0; index < shim->news.count; index++) {
        if (shim->news.items[index].kind == NEWS_LOST)
            shim_exit(EXIT_FAILURE, "the log was lost, so the match must begin again");
    }
}

/* False if the last writer appended another frame first. */
static bool claim_stream(game_shim *shim)
{
    log_link *link = shim->match.link;
    link->log->follow(link, Q3_MATCH_STREAM);
    for (q3_frame last = {0};;) {
        await_news(shim, LOG_PATIENCE_MS);
        for (uint32_t index = 0; index < shim->news.count; index++) {
            const log_news *news = &shim->news.items[index];
            if (news->kind == NEWS_FRAME && !q3_frame_read(log_cursor(news->bytes), &last))
                shim_exit(2, "that log holds a world, or a match of another release; give the "
                             "match a Redis database of its own");
            if (news->kind == NEWS_CAUGHT_UP) {
                link->log->unfollow(link, Q3_MATCH_STREAM);
                q3_match_claim(&shim->match, &last, news->number);
            }
            if (news->kind == NEWS_ACCEPTED || news->kind == NEWS_FENCED)
                return news->kind == NEWS_ACCEPTED;
        }
    }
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
    while (!claim_stream(shim))
        continue;
    shim->accepted = shim->match.number;
    link->log->read_inbox(link, Q3_MATCH_STREAM, LOG_INBOX_END);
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
        if (news->kind == NEWS_MESSAGES) {
            serve_batch(shim, log_cursor(news->bytes));
            shim->match.inbox_position = news->number;
        } else if (news->kind == NEWS_ACCEPTED && news->stream == Q3_MATCH_STREAM) {
            shim->accepted = news->number;
        } else if (news->kind == NEWS_FENCED) {
            shim_exit(2, "another game server has taken this log over");
        }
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

/* False if that time has passed. */
static bool sleep_until(uint64_t then_us)
{
    uint64_t now_us = clock_monotonic_us();
    if (now_us < then_us)
        g_usleep(then_us - now_us);
    return now_us < then_us;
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
    /* A waiting read ends at its first message. Asking again now for the rest means that, if Redis
       is slow at the end, only the latest moves miss this frame. */
    if (sleep_until(shim->due_us - REFILL_US)) {
        uv_run(&shim->loop, UV_RUN_NOWAIT);
        uv_run(&shim->loop, UV_RUN_NOWAIT);
    }
    sleep_until(shim->due_us - GATHER_US);
    do {
        now_us = clock_monotonic_us();
        serve_news(shim, now_us < shim->due_us ? (shim->due_us - now_us + 999) / 1000 : 0);
    } while (clock_monotonic_us() < shim->due_us);
    while (shim->match.number > shim->accepted + MOST_UNACCEPTED)
        serve_news(shim, LOG_PATIENCE_MS);
}
