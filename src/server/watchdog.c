#include "server/watchdog.h"

#include "server/last_words.h"
#include "server/memory_room.h"

#include <execinfo.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

enum { LOOK_MS = 50, STACK_BYTES = 1 << 16, MOST_FRAMES = 32, HANDLER_FRAMES = 2 };
enum { DYING_SECONDS = 20, MOST_GROWTH_KB = 512 << 10, HARMLESS_GROWTH_KB = 32 << 10 };
enum { STOP_SIGNAL = SIGXCPU };

/* A hang lasts so many looks, in which the thread has slept or had so much of a processor. */
typedef struct patience {
    int looks, cpu_ms;
} patience;

/* One of a message must be reported before the director gives the shard to another node, a second
   after this one's last word. */
static const patience for_message = {.looks = 10, .cpu_ms = 50};
static const patience for_entity = {.looks = 10, .cpu_ms = 250};
static const patience for_whole_tick = {.looks = 100, .cpu_ms = 4000};
static const patience for_start = {.looks = 1200, .cpu_ms = 30000};

static const int fatal_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGSYS};

/* How long a counter of the trail has stood still. */
typedef struct standstill {
    uint32_t value;
    int looks;
    int64_t since_cpu_ms;
    long since_kb;
} standstill;

struct watchdog {
    breadcrumb *trail;
    const host_options *options;
    uint32_t node;
    pthread_t thread, node_thread;
    clockid_t node_clock;
    pid_t node_task;
    sem_t alarm;
    standstill call, tick;

    /* It has asked the node's thread to stop, if that is still in this tick. */
    const char *_Atomic suspicion;
    _Atomic uint32_t suspected_tick;

    /* The node's thread sets these as it stops. */
    const char *_Atomic manner;
    int signal;
    void *frames[MOST_FRAMES];
    int frame_count;

    stack_t former_stack;
    char stack[STACK_BYTES]; /* So that the handler runs even when the node's has overflowed. */
};

static const char overran[] = "took over 5 s for a tick";

/* A signal handler can reach nothing else. Only the node's thread has one. */
static _Thread_local watchdog *guard;

/* On the node's thread ------------------------------------------------------------------------- */

/* Inlined, so that a handler leaves the same frames however it is optimised. */
static inline __attribute__((always_inline)) void stop_here(const char *manner, int number)
{
    /* A child that game code has forked has a copy of the guard, and no watchdog. */
    if (!guard || !guard->trail->tick || guard->node_task != gettid())
        return;
    guard->frame_count = backtrace(guard->frames, MOST_FRAMES);
    guard->signal = number;
    guard->manner = guard->trail->complaint ? guard->trail->complaint : manner;
    sem_post(&guard->alarm);
    /* The report may never end, if this thread has stopped with a lock that it needs. */
    for (unsigned left = DYING_SECONDS; left;)
        left = sleep(left);
    raise(SIGKILL);
}

static void on_fatal_signal(int number)
{
    stop_here("crashed", number);
    raise(number);
}

static void on_stop_signal(int number)
{
    (void)number;
    if (guard && guard->suspicion && guard->trail->ticks == guard->suspected_tick)
        stop_here(guard->suspicion, 0);
}

void watchdog_note_exit(void)
{
    stop_here("called exit", 0);
}

/* On its own ----------------------------------------------------------------------------------- */

static int64_t read_ms(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static long read_peak_kb(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

static bool is_asleep(pid_t task)
{
    g_autofree char *path = g_strdup_printf("/proc/self/task/%d/status", task);
    g_autofree char *status = NULL;
    return g_file_get_contents(path, &status, NULL, NULL) && strstr(status, "State:\tS");
}

static void observe(const watchdog *dog, standstill *still, uint32_t value, bool is_running)
{
    if (is_running && value == still->value)
        still->looks++;
    else
        *still = (standstill){
            .value = value, .since_cpu_ms = read_ms(dog->node_clock), .since_kb = read_peak_kb()};
}

/* It counts its own looks, not the clock, so that a process that was paused does not seem hung. Nor
   does a thread that only waits for a processor. */
static bool has_hung(const watchdog *dog, const standstill *still, patience allowed)
{
    return still->looks >= allowed.looks &&
           (read_ms(dog->node_clock) - still->since_cpu_ms >= allowed.cpu_ms ||
            is_asleep(dog->node_task));
}

/* A kill by the kernel leaves no word, so a call is stopped once it has half of what was left. */
static bool has_run_away(const watchdog *dog)
{
    long peak_kb = read_peak_kb();
    long taken_kb = dog->call.looks ? peak_kb - dog->call.since_kb : 0;
    return (dog->tick.looks && peak_kb - dog->tick.since_kb > MOST_GROWTH_KB) ||
           (taken_kb > HARMLESS_GROWTH_KB && taken_kb > memory_room_kb());
}

static const char *find_what_is_amiss(watchdog *dog)
{
    const breadcrumb *trail = dog->trail;
    uint32_t serial = trail->serial;
    call_kind kind = trail->kind;
    observe(dog, &dog->call, serial, serial % 2);
    observe(dog, &dog->tick, trail->ticks, trail->tick && kind != CALL_START);
    if (kind == CALL_START)
        return has_hung(dog, &dog->call, for_start) ? "hung" : NULL;
    if (has_run_away(dog))
        return "ran away with memory";
    if (has_hung(dog, &dog->call, kind == CALL_TICK ? for_entity : for_message))
        return "hung";
    return has_hung(dog, &dog->tick, for_whole_tick) ? overran : NULL;
}

/* Until the node's thread has stopped, or has stopped this one. */
static void watch(watchdog *dog)
{
    for (;;) {
        int64_t until_ms = read_ms(CLOCK_MONOTONIC) + LOOK_MS;
        struct timespec until = {until_ms / 1000, until_ms % 1000 * 1000000};
        if (sem_clockwait(&dog->alarm, CLOCK_MONOTONIC, &until) == 0)
            return;
        dog->suspicion = find_what_is_amiss(dog);
        dog->suspected_tick = dog->tick.value;
        if (dog->suspicion)
            pthread_kill(dog->node_thread, STOP_SIGNAL);
    }
}

static void *run(void *started)
{
    watchdog *dog = started;
    watch(dog);
    if (!dog->manner)
        return NULL;
    last_words words = {.options = dog->options,
                        .inputs = dog->trail->tick,
                        .fault = breadcrumb_blame(dog->trail),
                        .manner = dog->manner,
                        .signal = dog->trail->complaint ? 0 : dog->signal,
                        .frames = dog->frames + HANDLER_FRAMES,
                        .frame_count = dog->frame_count - HANDLER_FRAMES};
    if (dog->manner == overran)
        words.fault = (game_fault){.shard = words.fault.shard, .build = words.fault.build};
    words.fault.node = dog->node;
    last_words_say(&words);
    raise(dog->signal ? dog->signal : SIGKILL);
    return NULL;
}

static void catch_exits(void)
{
    atexit(watchdog_note_exit);
    at_quick_exit(watchdog_note_exit);
}

watchdog *watchdog_start(breadcrumb *trail, const host_options *options, uint32_t node)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, catch_exits);
    watchdog *dog = g_new0(watchdog, 1);
    guard = dog;
    dog->trail = trail;
    dog->options = options;
    dog->node = node;
    backtrace(dog->frames, 1); /* Its first call loads a library, which a handler must not. */
    dog->node_thread = pthread_self();
    pthread_getcpuclockid(dog->node_thread, &dog->node_clock);
    dog->node_task = gettid();
    sem_init(&dog->alarm, 0, 0);
    sigaltstack(&(stack_t){.ss_sp = dog->stack, .ss_size = sizeof dog->stack}, &dog->former_stack);
    const struct sigaction action = {.sa_handler = on_fatal_signal,
                                     .sa_flags = SA_ONSTACK | SA_RESETHAND};
    for (size_t index = 0; index < COUNT_OF(fatal_signals); index++)
        sigaction(fatal_signals[index], &action, NULL);
    sigaction(
        STOP_SIGNAL,
        &(struct sigaction){.sa_handler = on_stop_signal, .sa_flags = SA_ONSTACK | SA_RESTART},
        NULL);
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
