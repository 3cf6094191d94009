#include "platform/launch/local.h"

#include "base/error.h"

#include <sys/prctl.h>
#include <sys/wait.h>

enum { PATIENCE_MS = 20000 /* A director saves the world first. */ };

/* Another program would not know that the parent blocks the signals that stop it. */
static void unblock_signals(void *unused)
{
    (void)unused;
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

/* Its own group, so that Ctrl-C reaches only the parent, which stops things in order. */
static void prepare_child(void *unused)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setpgid(0, 0);
    unblock_signals(unused);
}

bool local_run(local_command *command, throng_error *error)
{
    g_autoptr(GError) problem = NULL;
    return g_spawn_sync(command->folder, (char **)command->words, command->environment,
                        G_SPAWN_SEARCH_PATH, unblock_signals, NULL, command->output,
                        command->complaint, &command->wait_status, &problem) ||
           error_set(error, THRONG_FAILED, "%s", problem->message);
}

bool local_start(local_process *process, throng_error *error)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, process->program ? process->program : program);
    g_strv_builder_addv(builder, (const char **)process->arguments);
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    g_autoptr(GError) problem = NULL;
    return g_spawn_async(NULL, arguments, process->environment,
                         G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD |
                             G_SPAWN_STDOUT_TO_DEV_NULL,
                         prepare_child, NULL, &process->pid, &problem) ||
           error_set(error, THRONG_FAILED, "%s", problem->message);
}

bool local_has_ended(local_process *process, int *wait_status)
{
    if (!process->pid || waitpid(process->pid, wait_status, WNOHANG) != process->pid)
        return false;
    process->pid = 0;
    return true;
}

bool local_stop(local_process *process)
{
    int status = 0;
    if (process->pid)
        kill(process->pid, SIGTERM);
    for (int waited_ms = 0; process->pid && !local_has_ended(process, &status); waited_ms += 5) {
        if (waited_ms == PATIENCE_MS)
            kill(process->pid, SIGKILL);
        g_usleep(5000);
    }
    g_clear_pointer(&process->arguments, g_strfreev);
    g_clear_pointer(&process->environment, g_strfreev);
    return status == 0;
}

double local_cpu_seconds(GPid pid)
{
    clockid_t clock;
    struct timespec used = {0};
    if (clock_getcpuclockid(pid, &clock) == 0)
        clock_gettime(clock, &used);
    return (double)used.tv_sec + (double)used.tv_nsec / 1e9;
}
