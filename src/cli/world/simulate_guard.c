#include "cli/world/simulate_guard.h"

#include "base/memory.h"
#include "server/backtrace.h"

#include <execinfo.h>
#include <glib.h>
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>
#include <unistd.h>

/* Processor time, so that neither a busy machine nor a debugger's pause counts. */
enum { HANG_CPU_SECONDS = 3 };
enum { MOST_FRAMES = 32, HANDLER_FRAMES = 2, STACK_BYTES = 1 << 20, REPORT_SECONDS = 30 };

/* A signal handler can reach nothing else. */
static struct {
    char last_words[1024]; /* Empty once the simulation is over. */
    atomic_uint steps;
    unsigned steps_last_seen;
    stack_t former_stack;
} guard;

static char stack[STACK_BYTES];

static void say(const char *text)
{
    if (write(STDERR_FILENO, text, strlen(text)) < 0)
        return;
}

/* The seed comes first, since a backtrace needs a heap that may be damaged or locked. */
static void on_signal(int number)
{
    unsigned steps = guard.steps;
    bool has_gone_on = steps != guard.steps_last_seen;
    guard.steps_last_seen = steps;
    if (number == SIGVTALRM && has_gone_on)
        return;
    say(guard.last_words);
    say(number == SIGVTALRM ? "Hung" : sigdescr_np(number));
    say(":\n");
    alarm(REPORT_SECONDS);
    void *frames[MOST_FRAMES];
    int count = backtrace(frames, MOST_FRAMES);
    backtrace_print(frames + HANDLER_FRAMES, count - HANDLER_FRAMES);
    _exit(EXIT_FAILURE);
}

static void on_exit_call(void)
{
    if (!*guard.last_words)
        return;
    fflush(stdout);
    say(guard.last_words);
    say("Game code called exit.\n");
    _exit(EXIT_FAILURE);
}

static void look_for_hangs_every(int seconds)
{
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){{seconds}, {seconds}}, NULL);
}

atomic_uint *simulate_guard_begin(bool watches_hangs)
{
    static const int signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGVTALRM};
    backtrace((void *[1]){0}, 1); /* Its first call loads a library, which a handler must not. */
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, &guard.former_stack);
    const struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_ONSTACK | SA_RESTART};
    for (size_t index = 0; index < COUNT_OF(signals); index++)
        sigaction(signals[index], &action, NULL);
    atexit(on_exit_call);
    look_for_hangs_every(watches_hangs ? HANG_CPU_SECONDS : 0);
    return &guard.steps;
}

void simulate_guard_seed(uint64_t seed, const char *again)
{
    g_snprintf(guard.last_words, sizeof guard.last_words,
               "throng: seed %" G_GUINT64_FORMAT " ended the process; to play it again: %s --seed "
               "%" G_GUINT64_FORMAT "\n",
               seed, again, seed);
}

void simulate_guard_end(void)
{
    look_for_hangs_every(0);
    sigaltstack(&guard.former_stack, NULL);
    *guard.last_words = 0;
}
