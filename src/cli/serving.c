#include "cli/serving.h"

#include "base/clock.h"
#include "base/error.h"

#include <curl/curl.h>
#include <malloc.h>
#include <signal.h>
#include <sodium.h>
#include <sys/resource.h>

enum { MOST_DESCRIPTORS = 200000, INTERRUPT_CHECK_MS = 100, TRIM_US = 10000000 };

static sigset_t stop_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    return signals;
}

void serving_prepare(void)
{
    if (sodium_init() < 0 || curl_global_init(CURL_GLOBAL_DEFAULT))
        abort();
    /* Each bot and each browser takes a descriptor. */
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = MIN(files.rlim_max, MOST_DESCRIPTORS);
    setrlimit(RLIMIT_NOFILE, &files);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN); /* A save that passes a quota then fails, as on a full disk. */
    sigset_t signals = stop_signals();
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
}

/* By itself, malloc gives back only the end of a heap. A server would stay as large as its largest
   crowd or backlog ever made it, and so would creep up for as long as it ran. */
static void give_back_memory(void)
{
    static uint64_t due_us;
    uint64_t now_us = clock_monotonic_us();
    if (now_us < due_us)
        return;
    malloc_trim(0);
    due_us = now_us + TRIM_US;
}

bool serving_is_interrupted(int wait_ms)
{
    give_back_memory();
    sigset_t signals = stop_signals();
    return sigtimedwait(&signals, NULL,
                        &(struct timespec){wait_ms / 1000, wait_ms % 1000 * 1000000L}) > 0;
}

typedef struct lookout {
    uv_timer_t timer; /* First, so that its callback can find the rest. */
    void (*stop)(void *context);
    void *context;
} lookout;

static void look_out(uv_timer_t *timer)
{
    const lookout *self = (lookout *)timer;
    if (!serving_is_interrupted(0))
        return;
    self->stop(self->context);
    uv_close((uv_handle_t *)timer, NULL);
}

void serving_run_loop(uv_loop_t *loop, void (*stop)(void *context), void *context)
{
    lookout self = {.stop = stop, .context = context};
    uv_timer_init(loop, &self.timer);
    uv_timer_start(&self.timer, look_out, 0, INTERRUPT_CHECK_MS);
    uv_run(loop, UV_RUN_DEFAULT);
}

static void close_server(void *server)
{
    http_server_close(server);
}

bool serving_run_http(const address *local, const tls_files *tls, http_router *router,
                      void (*announce)(const char *url, void *context), void *context,
                      throng_error *error)
{
    uv_loop_t loop;
    uv_loop_init(&loop);
    const http_handlers handlers = {.respond = router_respond, .router = router};
    http_server *server = http_server_open(&loop, local, tls, &handlers, error);
    bool is_open = server != NULL;
    if (is_open) {
        address bound = http_server_address(server);
        g_autofree char *url = g_strdup_printf("http%s://%s/", tls && tls->cert ? "s" : "",
                                               address_format(&bound).text);
        g_print("%s\n", url);
        if (announce)
            announce(url, context);
        serving_run_loop(&loop, close_server, server);
    }
    uv_run(&loop, UV_RUN_DEFAULT);
    uv_loop_close(&loop);
    return is_open;
}

bool serving_parse_address(const char *flag, const char *text, const char *fallback,
                           address *result, throng_error *error)
{
    return address_parse(text ? text : fallback, result, error) || error_prefix(error, "%s", flag);
}
