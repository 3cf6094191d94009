#include "content/catalog/stock/task.h"
#include "cli/puzzle/catalog_flags.h"

#include <signal.h>
#include <sys/resource.h>

int puzzle_task_command(int argc, char **argv)
{
    static const command_usage usage = {
        .path = "throng puzzle task",
        .arguments = "FILE",
        .summary = "Runs one task that `stock` or `serve` has written, and leaves FILE.result.",
        .example = "throng puzzle task throng-data/tasks/17.json",
        .min_arguments = 1,
        .max_arguments = 1};
    if (!command_parse(&usage, (const GOptionEntry[]){{0}}, &argc, &argv))
        return EXIT_USAGE;
    /* A server that starts this task passes on its blocked signals, and its players need the
       processor more. */
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    setpriority(PRIO_PROCESS, 0, MAX(getpriority(PRIO_PROCESS, 0), 5));
    throng_error error;
    return task_run(argv[1], &error) ? EXIT_SUCCESS : command_fail(&error);
}
