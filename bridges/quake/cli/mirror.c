#include "quake/mirror/mirror.h"
#include "base/clock.h"
#include "platform/net/udp.h"
#include "quake/cli/quake.h"

#include <sodium.h>

enum { STEP_MS = 5, CLOSING_US = 500000, MOST_DELAY_SECONDS = 600 };

typedef struct mirror_host {
    uv_loop_t loop;
    uv_timer_t timer;
    udp_socket *udp;
    redis_address redis;
    q3_mirror *mirror;
    uint64_t end_us;
} mirror_host;

bool q3_check_mirror_flags(const q3_mirror_flags *flags)
{
    return command_check_range("--delay", flags->delay_seconds, 0, MOST_DELAY_SECONDS) &&
           command_check_range("--max-viewers", flags->most_viewers, 1, 100000);
}

static void send_packet(void *user, const address *to, const uint8_t *bytes, size_t size)
{
    mirror_host *host = user;
    if (size <= UDP_MAX_DATAGRAM)
        udp_queue(host->udp, to, bytes, size);
    else
        udp_send(host->udp, to, bytes, size);
}

static void on_packet(void *user, const address *from, uint8_t *bytes, size_t size)
{
    mirror_host *host = user;
    q3_mirror_receive(host->mirror, from, cursor_over(bytes, size), clock_monotonic_us());
}

static void on_timer(uv_timer_t *timer)
{
    mirror_host *host = timer->data;
    if (serving_is_interrupted(0) && host->end_us == UINT64_MAX) {
        q3_mirror_close(host->mirror);
        host->end_us = clock_monotonic_us() + CLOSING_US;
    }
    uv_stop(&host->loop);
}

static void serve(mirror_host *host)
{
    log_service *log = redis_log_create(&host->loop, &host->redis);
    log_link *link = log->open(log, (log_waker){0});
    q3_mirror_attach(host->mirror, link);
    for (q3_mirror_state state = Q3_MIRROR_DONE; clock_monotonic_us() < host->end_us;) {
        uv_run(&host->loop, state == Q3_MIRROR_BUSY ? UV_RUN_NOWAIT : UV_RUN_ONCE);
        state = q3_mirror_step(host->mirror, clock_monotonic_us());
        udp_flush(host->udp);
    }
    link->log->close(link);
    log->destroy(log);
}

static int run(mirror_host *host, const address *local, q3_mirror_options options)
{
    throng_error error;
    uv_loop_init(&host->loop);
    host->udp = udp_open(&host->loop, local, on_packet, host, &error);
    if (!host->udp) {
        uv_loop_close(&host->loop);
        return command_fail(&error);
    }
    address bound = udp_address(host->udp);
    g_print("%s\n", address_format(&bound).text);
    randombytes_buf(options.secret, sizeof options.secret);
    host->mirror = q3_mirror_create(&options);
    uv_timer_init(&host->loop, &host->timer);
    host->timer.data = host;
    uv_timer_start(&host->timer, on_timer, STEP_MS, STEP_MS);

    serve(host);

    udp_close(host->udp);
    uv_close((uv_handle_t *)&host->timer, NULL);
    uv_run(&host->loop, UV_RUN_DEFAULT);
    uv_loop_close(&host->loop);
    q3_mirror_destroy(host->mirror);
    return EXIT_SUCCESS;
}

int quake_mirror_command(int argc, char **argv)
{
    g_autofree char *log = NULL;
    g_autofree char *udp = NULL;
    gboolean spectators_only = FALSE;
    gboolean players = FALSE;
    q3_mirror_flags given = {.most_viewers = Q3_DEFAULT_VIEWERS};
    const GOptionEntry flags[] = {
        {"log", 0, 0, G_OPTION_ARG_STRING, &log, "The match's Redis (or set THRONG_LOG)", "URL"},
        {"udp", 0, 0, G_OPTION_ARG_STRING, &udp, "For clients (a free port on 127.0.0.1)",
         "ADDR:PORT"},
        {"spectators-only", 0, 0, G_OPTION_ARG_NONE, &spectators_only,
         "Give nobody a slot, as --delay also does"},
        {"players", 0, 0, G_OPTION_ARG_NONE, &players,
         "Give slots in spite of --delay; players see the match live"},
        Q3_MIRROR_FLAGS(given),
        {0},
    };
    const command_usage usage = {
        "throng quake mirror", NULL,
        "Serves a running match to stock clients, and prints the address that they connect to.",
        "throng quake mirror --log redis://127.0.0.1:6379 --udp 127.0.0.1:27970 --delay 30"};
    if (!command_parse(&usage, flags, &argc, &argv) || !q3_check_mirror_flags(&given))
        return EXIT_USAGE;
    if (players && spectators_only)
        return command_reject("give either --players or --spectators-only");
    /* A spectator who took a slot would see the match live. */
    spectators_only |= given.delay_seconds > 0 && !players;
    serving_prepare();
    mirror_host host = {.end_us = UINT64_MAX};
    address local;
    throng_error error;
    if (!serving_parse_address("--udp", udp, "127.0.0.1:0", &local, &error) ||
        !hosting_find_log(log, &host.redis, &error))
        return command_fail(&error);
    return run(&host, &local,
               (q3_mirror_options){given.most_viewers, (uint32_t)(given.delay_seconds * 1000),
                                   spectators_only, given.public_queries, .send = send_packet,
                                   .user = &host});
}
