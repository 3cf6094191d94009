#include "base/progress.h"
#include "cli/command.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "sim/trial.h"

#include <signal.h>
#include <unistd.h>

enum { MOST_FAILURES_LISTED = 20 };

/* A role's assertion ends the process, and its seed must be printed too. */
static char last_words[64];

static void on_abort(int number)
{
    (void)number;
    if (write(STDERR_FILENO, last_words, strlen(last_words)) < 0)
        return;
}

static json_t *simulate(const loaded_game *market, uint64_t first, int seeds, sabotage fault,
                        int *violations)
{
    trial_counts counts = {0};
    json_t *failures = json_array();
    progress bar = {"Simulating"};
    for (int done = 0; done < seeds; done++) {
        progress_show(&bar, (double)done / seeds);
        uint64_t seed = first + done;
        g_snprintf(last_words, sizeof last_words,
                   "throng: that was in seed %" G_GUINT64_FORMAT "\n", seed);
        throng_error violation;
        if (trial_run(market, seed, fault, &counts, &violation) ||
            ++*violations > MOST_FAILURES_LISTED)
            continue;
        progress_clear(&bar);
        g_printerr("throng: seed %" G_GUINT64_FORMAT ": %s\n", seed, violation.message);
        json_array_append_new(failures, json_pack("{sI ss}", "seed", (json_int_t)seed, "violation",
                                                  violation.message));
    }
    progress_clear(&bar);
    return json_pack("{si sI sI sI sI sI sI sI si so}", "seeds", seeds, "handoffs",
                     (json_int_t)counts.handoffs, "crashes", (json_int_t)counts.crashes, "pauses",
                     (json_int_t)counts.pauses, "partitions", (json_int_t)counts.partitions,
                     "clock_steps", (json_int_t)counts.clock_steps, "live_changes",
                     (json_int_t)counts.changes, "inputs", (json_int_t)counts.inputs, "violations",
                     *violations, "failures", failures);
}

int simulate_command(int argc, char **argv)
{
    int seeds = 100;
    gint64 first = 1;
    g_autofree char *broken = NULL;
    gboolean as_json = FALSE;
    const GOptionEntry flags[] = {
        {"seeds", 0, 0, G_OPTION_ARG_INT, &seeds, "How many runs (100)", "N"},
        {"seed", 0, 0, G_OPTION_ARG_INT64, &first, "The first run's seed (1)", "FIRST"},
        {"break", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_STRING, &broken,
         "Break a rule on purpose: fence, inbox-position or wall-clock", "RULE"},
        JSON_FLAG(as_json),
        {0},
    };
    const command_usage usage = {
        "throng simulate", NULL,
        "Runs a whole cluster in simulated time under crashes, pauses, partitions, wrong "
        "clocks and live changes, and checks its guarantees at every step.",
        "throng simulate --seeds 1000"};
    static const char *const rules[] = {"nothing", "fence", "inbox-position", "wall-clock", NULL};
    if (!command_parse(&usage, flags, &argc, &argv) ||
        !command_check_range("--seeds", seeds, 1, 1e9))
        return EXIT_USAGE;
    int fault = broken ? command_choose("--break", broken, rules) : SABOTAGE_NONE;
    if (fault < 0)
        return EXIT_USAGE;
    throng_error error;
    loaded_game *market = game_load_bundled("market", NULL, &error);
    if (!market)
        return command_fail(&error);
    int violations = 0;
    sigaction(SIGABRT, &(struct sigaction){.sa_handler = on_abort}, NULL);
    output_result(simulate(market, first, seeds, fault, &violations), as_json);
    game_free(market);
    return violations ? EXIT_FAILURE : EXIT_SUCCESS;
}
