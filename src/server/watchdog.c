#include "server/watchdog.h"

#include "cluster/record/crash.h"
#include "cluster/record/crash_folder.h"
#include "server/backtrace.h"
#include "server/data/log_files.h"

#include <execinfo.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <unistd.h>

enum { LOOK_MS = 50, CAPTURE_MS = 700, REPORT_MS = 30, STACK_BYTES = 1 << 16, MOST_FRAMES = 32 };
enum { HANDLER_FRAMES = 2, DYING_SECONDS = 20 };
/* A hang must be reported before the director gives the shard to another node, a second after this
 * one's last word. */
enum { HANG_LOOKS = 10, HANG_CPU_MS = 50 };

static const int fatal_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};

struct watchdog {
    breadcrumb *trail;
    const host_options *options;
    pthread_t thread;
    clockid_t node_clock;
    pid_t node_task;
    sem_t alarm;
    atomic_int signal;
    void *frames[MOST_FRAMES];
    int frame_count;
    stack_t former_stack;
    char stack[STACK_BYTES]; /* So that the handler runs even when the node's has overflowed. */
};

/* A signal handler can reach nothing else. Only the node's thread has one. */
static _Thread_local watchdog *guard;

static void on_fatal_signal(int number)
{
    if (guard && guard->trail->tick) {
        guard->frame_count = backtrace(guard->frames, MOST_FRAMES);
        guard->signal = number;
        sem_post(&guard->alarm);
        sleep(DYING_SECONDS);
    }
    raise(number);
}

static void name_culprit(const watchdog *dog, log_link *link)
{
    buffer out = {0};
    uint32_t start =
        message_begin(&out, ROUTE_DIRECT, MESSAGE_CULPRIT, DIRECTOR_ADDRESS, dog->trail->entity);
    put_u32(&out, dog->trail->shard);
    put_u64(&out, dog->trail->cause);
    message_end(&out, start);
    link->log->push(link, DIRECTOR_ADDRESS, cursor_over(out.items, out.count));
}

/* Over a link of its own, since the node's loop is stuck. True if it got all of the tick. */
static bool consult_log(const watchdog *dog, crash_capture *capture)
{
    uv_loop_t loop;
    uv_loop_init(&loop);
    log_service *log = host_open_log(dog->options, &loop);
    capture->link = log->open(log, (log_waker){0});
    crash_begin(capture);
    bool is_whole = false;
    bool has_named = dog->trail->serial % 2 == 0;
    for (int left_ms = CAPTURE_MS; left_ms > 0; left_ms--) {
        uv_run(&loop, UV_RUN_NOWAIT);
        is_whole = is_whole || crash_poll(capture);
        if (capture->has_heard && !has_named)
            name_culprit(dog, capture->link);
        has_named |= capture->has_heard;
        left_ms = is_whole ? MIN(left_ms, REPORT_MS) : left_ms;
        g_usleep(1000);
    }
    return is_whole;
}

static char *quote_if_needed(const char *path)
{
    return g_regex_match_simple("^[\\w./-]+$", path, 0, 0) ? g_strdup(path) : g_shell_quote(path);
}

static void keep_tick(const watchdog *dog, const crash_capture *capture)
{
    throng_error error;
    g_autofree char *path =
        crash_folder_make_room(dog->options->data_folder, capture->inputs->shard, &error);
    if (!path || !crash_write(capture, path, &error)) {
        g_printerr("throng: cannot keep that tick: %s\n", error.message);
        return;
    }
    g_autofree char *file = quote_if_needed(path);
    g_autofree char *world = quote_if_needed(capture->inputs->game->folder);
    g_printerr("throng: to run that tick again: gdb -ex run --args throng rerun %s %s\n", file,
               world);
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
        if (dog->trail->serial != serial || serial % 2 == 0 || dog->options->memory_log) {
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
    /* A hang may end at any moment, and take the tick's own copy with it. */
    const tick_inputs *running = dog->trail->tick;
    const tick_inputs inputs = running ? *running : (tick_inputs){0};
    crash_capture capture = {&inputs};
    if (!running)
        raise(number);
    g_autofree char *culprit = g_strdup_printf(
        ", in a message or timer for entity %" G_GUINT64_FORMAT "%s", (uint64_t)dog->trail->entity,
        dog->options->memory_log ? "" : "; that will be set aside");
    g_printerr("throng: game code %s on shard %u%s\n", number == SIGKILL ? "hung" : "crashed",
               capture.inputs->shard, dog->trail->serial % 2 ? culprit : "");
    bool is_whole = consult_log(dog, &capture);
    if (number != SIGKILL) {
        g_printerr("%s:\n", g_strsignal(number));
        backtrace_print(dog->frames + HANDLER_FRAMES, dog->frame_count - HANDLER_FRAMES);
    }
    if (is_whole)
        keep_tick(dog, &capture);
    /* Nothing sets the cause aside here, so a save that held it would crash every start. */
    if (dog->options->memory_log && log_files_remove(dog->options->data_folder, inputs.game->name))
        g_printerr("throng: so as not to crash again, the world will go on from its last save\n");
    raise(number);
    return NULL;
}

watchdog *watchdog_start(breadcrumb *trail, const host_options *options)
{
    watchdog *dog = g_new0(watchdog, 1);
    guard = dog;
    dog->trail = trail;
    dog->options = options;
    backtrace(dog->frames, 1); /* Its first call loads a library, which a handler must not. */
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
    sem_post(&dog->alarm);
    pthread_join(dog->thread, NULL);
    guard = NULL;
    sigaltstack(&dog->former_stack, NULL);
    sem_destroy(&dog->alarm);
    g_free(dog);
}
