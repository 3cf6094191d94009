#include "base/clock.h"
#include "cli/command.h"
#include "cli/output.h"
#include "cli/overlay/overlay.h"
#include "cli/overlay/scenario_flags.h"
#include "overlay/report/comparison.h"
#include "overlay/report/pictures.h"

#include <sys/resource.h>

/* Only on request, since without them the same seed gives the same output. */
static void add_resources(json_t *result)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    json_object_set_new(result, "cpu_seconds", json_real(round(clock_process_cpu_seconds())));
    json_object_set_new(result, "peak_mb", json_integer(usage.ru_maxrss / 1024));
}

static int simulate(const scenario_flags *flags, const scenario *plan)
{
    throng_error error;
    if (flags->report && !report_check_path(flags->report, &error))
        return command_fail(&error);
    report *page = flags->report ? pictures_begin(plan) : NULL;
    json_t *result = comparison_run(plan, flags->compare, page);
    if (flags->resources)
        add_resources(result);
    output_result(result, flags->json);
    bool written = !page || report_write(page, flags->report, &error);
    report_free(page);
    return written ? EXIT_SUCCESS : command_fail(&error);
}

int overlay_simulate_command(int argc, char **argv)
{
    scenario_flags flags;
    scenario plan = {0};
    int status = EXIT_USAGE;
    if (scenario_flags_parse(&flags, argc, argv) && scenario_flags_apply(&flags, &plan))
        status = simulate(&flags, &plan);
    scenario_free(&plan);
    scenario_flags_free(&flags);
    return status;
}
