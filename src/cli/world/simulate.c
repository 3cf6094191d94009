#include "base/progress.h"
#include "cli/command.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "sim/trial.h"

#include <signal.h>
#include <unistd.h>

enum { MOST_FAILURES_LISTED = 20 };

typedef struct breakable_rule {
    const char *name;
    sabotage fault;
    cluster_rule broken;
} breakable_rule;

static const breakable_rule rules[] = {
    {"nothing"},
    {"fence", SABOTAGE_FENCE},
    {"void", SABOTAGE_VOID},
    {"mark", SABOTAGE_MARK},
    {"term", SABOTAGE_TERM},
    {"wall-clock", SABOTAGE_WALL_CLOCK},
    {"batch-number", .broken = RULE_BATCH_NUMBER},
    {"commit-first", .broken = RULE_COMMIT_FIRST},
    {"later-tick", .broken = RULE_LATER_TICK},
    {"take-back", .broken = RULE_TAKE_BACK},
    {"one-parcel", .broken = RULE_ONE_PARCEL},
    {"ask-maker", .broken = RULE_ASK_MAKER},
    {"last-holder", .broken = RULE_LAST_HOLDER},
};

/* A role's assertion ends the process, and its seed must be printed too. */
static char last_words[64];

static void on_abort(int number)
{
    (void)number;
    if (write(STDERR_FILENO, last_words, strlen(last_words)) < 0)
        return;
}

static json_t *simulate(const loaded_game *market, uint64_t first, int seeds,
                        const breakable_rule *rule, int *violations)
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
        if (trial_run(market, seed, rule->fault, rule->broken, &counts, &violation) ||
            ++*violations > MOST_FAILURES_LISTED)
            continue;
        progress_clear(&bar);
        g_printerr("throng: seed %" G_GUINT64_FORMAT ": %s\n", seed, violation.message);
        json_array_append_new(failures, json_pack("{sI ss}", "seed", (json_int_t)seed, "violation",
                                                  violation.message));
    }
    progress_clear(&bar);
    json_t *result = json_pack("{si}", "seeds", seeds);
    const struct {
        const char *name;
        uint64_t count;
    } rows[] = {{"handoffs", counts.handoffs},
                {"crashes", counts.harm.crashes},
                {"pauses", counts.harm.pauses},
                {"partitions", counts.harm.partitions},
                {"log_losses", counts.harm.log_losses},
                {"clock_steps", counts.harm.clock_steps},
                {"live_changes", counts.harm.changes},
                {"inputs", counts.inputs},
                {"visits", counts.visits},
                {"saves", counts.saves},
                {"restores", counts.restores},
                {"violations", *violations}};
    for (size_t index = 0; index < COUNT_OF(rows); index++)
        json_object_set_new(result, rows[index].name, json_integer((json_int_t)rows[index].count));
    json_object_set_new(result, "failures", failures);
    return result;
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
         "Break a rule on purpose, such as fence", "RULE"},
        JSON_FLAG(as_json),
        {0},
    };
    const command_usage usage = {
        "throng simulate", NULL,
        "Runs a whole cluster in simulated time under crashes, pauses, partitions, losses "
        "of the log, wrong clocks and live changes, and checks its guarantees at every step.",
        "throng simulate --seeds 1000"};
    const char *names[COUNT_OF(rules) + 1] = {0};
    for (size_t index = 0; index < COUNT_OF(rules); index++)
        names[index] = rules[index].name;
    if (!command_parse(&usage, flags, &argc, &argv) ||
        !command_check_range("--seeds", seeds, 1, 1e9))
        return EXIT_USAGE;
    int rule = broken ? command_choose("--break", broken, names) : 0;
    if (rule < 0)
        return EXIT_USAGE;
    throng_error error;
    loaded_game *market = game_load_bundled("market", NULL, &error);
    if (!market)
        return command_fail(&error);
    int violations = 0;
    sigaction(SIGABRT, &(struct sigaction){.sa_handler = on_abort}, NULL);
    output_result(simulate(market, first, seeds, &rules[rule], &violations), as_json);
    game_free(market);
    return violations ? EXIT_FAILURE : EXIT_SUCCESS;
}
