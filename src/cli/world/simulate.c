#include "base/progress.h"
#include "cli/command.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/world/simulate_guard.h"
#include "server/backtrace.h"
#include "server/local/game_build.h"
#include "sim/playtest.h"

#include <dlfcn.h>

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

typedef struct simulation {
    gint64 first;
    int seeds;
    const breakable_rule *rule;
    char *again;            /* The command that plays one seed again, but for its number. */
    playtest_plan playtest; /* With no players, the market is played, and Throng is checked. */
} simulation;

static bool run_seed(const simulation *wanted, uint64_t seed, trial_counts *counts,
                     throng_error *violation)
{
    const playtest_plan *plan = &wanted->playtest;
    if (plan->players)
        return playtest_run(plan, seed, seed == (uint64_t)wanted->first, counts, violation);
    return trial_run(plan->game, seed, wanted->rule->fault, wanted->rule->broken, counts,
                     violation);
}

static json_t *simulate(const simulation *wanted, int *violations)
{
    trial_counts counts = {0};
    json_t *failures = json_array();
    progress bar = {"Simulating"};
    int seeds = wanted->seeds;
    for (int done = 0; done < seeds; done++) {
        progress_show(&bar, (double)done / seeds);
        uint64_t seed = wanted->first + done;
        simulate_guard_seed(seed, wanted->again);
        throng_error violation;
        if (run_seed(wanted, seed, &counts, &violation) || ++*violations > MOST_FAILURES_LISTED)
            continue;
        progress_clear(&bar);
        g_printerr("throng: seed %" G_GUINT64_FORMAT ": %s\n", seed, violation.message);
        if (*violations == 1 && seeds > 1)
            g_printerr("throng: to play it again: %s --seed %" G_GUINT64_FORMAT "\n", wanted->again,
                       seed);
        json_array_append_new(failures, json_pack("{sI ss}", "seed", (json_int_t)seed, "violation",
                                                  violation.message));
    }
    simulate_guard_end();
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
                {"faults", counts.harm.faults},
                {"restores", counts.restores},
                {"deploys", counts.deploys},
                {"violations", *violations}};
    for (size_t index = 0; index < COUNT_OF(rows); index++)
        json_object_set_new(result, rows[index].name, json_integer((json_int_t)rows[index].count));
    json_object_set_new(result, "failures", failures);
    return result;
}

/* With no --seed, --seeds or --json of its own. */
static char *write_command_again(int argc, char **argv)
{
    GString *line = g_string_new("throng simulate");
    for (int index = 1; index < argc; index++) {
        const char *word = argv[index];
        if (g_str_has_prefix(word, "--seed") || strcmp(word, "--json") == 0) {
            index += g_str_has_prefix(word, "--seed") && !strchr(word, '=');
            continue;
        }
        g_autofree char *quoted = g_shell_quote(word);
        g_string_append_printf(line, " %s",
                               g_regex_match_simple("^[\\w./=-]+$", word, 0, 0) ? word : quoted);
    }
    g_string_append(line, " --seeds 1");
    return g_string_free(line, FALSE);
}

static loaded_game *load_world(const char *given, char **overrides, throng_error *error)
{
    g_autofree char *folder = game_find_folder(given);
    g_autofree char *settings = overrides ? g_strjoinv("\n", overrides) : NULL;
    return game_build(folder, error) ? game_load(folder, settings, error) : NULL;
}

static int run(simulation *wanted, bool is_random, bool as_json)
{
    playtest_plan *plan = &wanted->playtest;
    throng_bot bot;
    throng_error error;
    void *bots = NULL;
    if (plan->players && plan->game->bots_path && !is_random) {
        bots = module_open(plan->game->bots_path, "throng_bot_module", &bot, sizeof bot, &error);
        if (!bots)
            return command_fail(&error);
        plan->bot = &bot;
    }
    if (plan->players && !dlsym(plan->game->module, "throng_game_invariant"))
        g_printerr("throng: %s defines no throng_game_invariant, so none is checked\n",
                   plan->game->name);
    plan->prints_log = wanted->seeds == 1;
    plan->name_variable = backtrace_name_variable;
    plan->steps = simulate_guard_begin(plan->players > 0);
    int violations = 0;
    output_result(simulate(wanted, &violations), as_json);
    plan->bot = NULL;
    if (bots)
        dlclose(bots);
    return violations ? EXIT_FAILURE : EXIT_SUCCESS;
}

int simulate_command(int argc, char **argv)
{
    enum { UNSET = INT_MIN };
    g_autofree char *again = write_command_again(argc, argv);
    simulation wanted = {.first = 1, .seeds = UNSET, .again = again};
    int players = UNSET;
    double seconds = UNSET;
    g_autofree char *broken = NULL;
    g_auto(GStrv) overrides = NULL;
    gboolean is_random = FALSE;
    gboolean as_json = FALSE;
    const GOptionEntry flags[] = {
        {"seeds", 0, 0, G_OPTION_ARG_INT, &wanted.seeds, "How many runs (20; 100 with no WORLD)",
         "N"},
        {"seed", 0, 0, G_OPTION_ARG_INT64, &wanted.first, "The first run's seed (1)", "FIRST"},
        {"players", 0, 0, G_OPTION_ARG_INT, &players, "How many play WORLD (12)", "N"},
        {"for", 0, 0, G_OPTION_ARG_DOUBLE, &seconds, "How long each run's faults go on (30)",
         "SECONDS"},
        {"random", 0, 0, G_OPTION_ARG_NONE, &is_random,
         "Send random valid inputs, even if WORLD has bots"},
        {"set", 0, 0, G_OPTION_ARG_STRING_ARRAY, &overrides, "Override a key of world.yaml",
         "KEY=VALUE"},
        {"break", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_STRING, &broken,
         "Break a rule on purpose, such as fence", "RULE"},
        JSON_FLAG(as_json),
        {0},
    };
    const command_usage usage = {
        "throng simulate",
        "[WORLD]",
        "Runs a whole cluster in simulated time under crashes, pauses, partitions, losses "
        "of the log, wrong clocks and live changes. It checks WORLD's invariant, and that it "
        "keeps its state in entities; or, with no WORLD, Throng's own guarantees.",
        "throng simulate my-game --seeds 1000",
        0,
        1};
    const char *names[COUNT_OF(rules) + 1] = {0};
    for (size_t index = 0; index < COUNT_OF(rules); index++)
        names[index] = rules[index].name;
    if (!command_parse(&usage, flags, &argc, &argv))
        return EXIT_USAGE;
    bool has_world = argc > 1;
    if (!has_world && (players != UNSET || seconds != UNSET || is_random || overrides))
        return command_reject("--players, --for, --random and --set need a WORLD");
    if (has_world && broken)
        return command_reject("--break is for Throng's own check; leave out WORLD");
    if (wanted.seeds == UNSET)
        wanted.seeds = has_world ? 20 : 100;
    players = players == UNSET ? 12 : players;
    seconds = seconds == UNSET ? 30 : seconds;
    int rule = broken ? command_choose("--break", broken, names) : 0;
    if (rule < 0 || !command_check_range("--seeds", wanted.seeds, 1, 1e9) ||
        !command_check_range("--players", players, 1, 1000) ||
        !command_check_range("--for", seconds, 1, 3600))
        return EXIT_USAGE;
    throng_error error;
    loaded_game *game = has_world ? load_world(argv[1], overrides, &error)
                                  : game_load_bundled("market", NULL, &error);
    if (!game)
        return command_fail(&error);
    wanted.rule = &rules[rule];
    wanted.playtest = (playtest_plan){game, .players = has_world ? players : 0, .seconds = seconds};
    int status = run(&wanted, is_random, as_json);
    game_free(game);
    return status;
}
