/* When a message or timer crashes or hangs game code, tells the director which it was, and ends the
   process. The shard's next node then sets it aside, and does not die of it in turn. */
#include "host/state.h"

#include <semaphore.h>
#include <signal.h>
#include <unistd.h>

enum { LOOK_MS = 50, REPORT_MS = 300, STACK_BYTES = 1 << 16 };
/* A hang must be reported before the director gives the shard to another node, a second after this
 * one's last word. */
enum { HANG_LOOKS = 10, HANG_CPU_MS = 50 };

static const int fatal_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};

typedef struct watchdog {
    breadcrumb *trail;
    redis_address server;
    pthread_t thread;
    clockid_t node_clock;
    pid_t node_task;
    sem_t alarm;
    atomic_int signal;
    stack_t former_stack;
    char stack[STACK_BYTES]; /* So that the handler runs even when the node's has overflowed. */
} watchdog;

/* A signal handler can reach nothing else. Only the node's thread has one. */
static _Thread_local watchdog *guard;

static void on_fatal_signal(int number)
{
    if (guard && guard->trail->serial % 2) {
        guard->signal = number;
        sem_post(&guard->alarm);
        sleep(3);
    }
    raise(number);
}

static void on_reported(uv_timer_t *timer)
{
    uv_stop(timer->loop);
}

/* Over a connection of its own, since the node's loop is stuck. */
static void report(const watchdog *dog)
{
    uv_loop_t loop;
    uv_loop_init(&loop);
    log_service *log = redis_log_create(&loop, &dog->server);
    log_link *link = log->open(log, (log_waker){0});
    link->log->follow(link, DIRECTOR_ADDRESS);
    uv_timer_t limit;
    uv_timer_init(&loop, &limit);
    uv_timer_start(&limit, on_reported, REPORT_MS, 0);
    log_news_list news = {0};
    while (!news.count && uv_is_active((uv_handle_t *)&limit)) {
        uv_run(&loop, UV_RUN_ONCE);
        link->log->poll(link, &news);
    }
    buffer out = {0};
    uint32_t start =
        message_begin(&out, ROUTE_DIRECT, MESSAGE_CULPRIT, DIRECTOR_ADDRESS, dog->trail->entity);
    put_u32(&out, dog->trail->shard);
    put_u64(&out, dog->trail->cause);
    message_end(&out, start);
    link->log->send(link, cursor_over(out.items, out.count));
    uv_timer_start(&limit, on_reported, REPORT_MS / 10, 0);
    uv_run(&loop, UV_RUN_DEFAULT);
}

static int64_t read_ms(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static bool is_asleep(pid_t task)
{
    g_autofree char *path = g_strdup_printf("/proc/self/task/%d/status", task);
    g_autofree char *status = NULL;
    return g_file_get_contents(path, &status, NULL, NULL) && strstr(status, "State:\tS");
}

/* Returns the signal to die of, or 0 when told to stop. It counts its own looks, not the clock, so
 * that a process that was paused does not seem hung. Nor does a thread that only waits for a
 * processor. */
static int watch(watchdog *dog)
{
    uint32_t serial = 0;
    int64_t since_cpu_ms = 0;
    for (int looks = 0;; looks++) {
        int64_t until_ms = read_ms(CLOCK_MONOTONIC) + LOOK_MS;
        struct timespec until = {until_ms / 1000, until_ms % 1000 * 1000000};
        if (sem_clockwait(&dog->alarm, CLOCK_MONOTONIC, &until) == 0)
            return dog->signal;
        if (dog->trail->serial != serial || serial % 2 == 0) {
            serial = dog->trail->serial;
            since_cpu_ms = read_ms(dog->node_clock);
            looks = 0;
        } else if (looks >= HANG_LOOKS && (read_ms(dog->node_clock) - since_cpu_ms >= HANG_CPU_MS ||
                                           is_asleep(dog->node_task))) {
            return SIGKILL;
        }
    }
}

static void *run(void *started)
{
    watchdog *dog = started;
    int number = watch(dog);
    if (!number)
        return NULL;
    g_printerr(
        "throng: game code %s on shard %u, in a message or timer for entity %" G_GUINT64_FORMAT
        "; that will be set aside\n",
        number == SIGKILL ? "hung" : "crashed", dog->trail->shard, (uint64_t)dog->trail->entity);
    report(dog);
    raise(number);
    return NULL;
}

watchdog *watchdog_start(breadcrumb *trail, const redis_address *server)
{
    watchdog *dog = guard = g_new0(watchdog, 1);
    dog->trail = trail;
    dog->server = *server;
    pthread_getcpuclockid(pthread_self(), &dog->node_clock);
    dog->node_task = gettid();
    sem_init(&dog->alarm, 0, 0);
    sigaltstack(&(stack_t){.ss_sp = dog->stack, .ss_size = sizeof dog->stack}, &dog->former_stack);
    const struct sigaction action = {.sa_handler = on_fatal_signal,
                                     .sa_flags = SA_ONSTACK | SA_RESETHAND};
    for (size_t index = 0; index < COUNT_OF(fatal_signals); index++)
        sigaction(fatal_signals[index], &action, NULL);
    pthread_create(&dog->thread, NULL, run, dog);
    return dog;
}

void watchdog_stop(watchdog *dog)
{
    if (!dog)
        return;
    sem_post(&dog->alarm);
    pthread_join(dog->thread, NULL);
    guard = NULL;
    sigaltstack(&dog->former_stack, NULL);
    sem_destroy(&dog->alarm);
    g_free(dog);
}
