#include "cli/overlay/scenario_flags.h"

#include "base/error.h"
#include "cli/command.h"
#include "cli/units.h"

static const command_usage usage = {
    .path = "throng overlay simulate",
    .summary = "Runs the real protocol among simulated peers, and measures routes between them.",
    .example = "throng overlay simulate --peers 1000 --mobility three-state --report overlay.html",
};

bool scenario_flags_parse(scenario_flags *flags, int argc, char **argv)
{
    *flags = (scenario_flags){
        .peers = 1000, .seconds = 120, .routes = 20000, .seed = 1, .view = 32, .churn_speed = 1};
    const GOptionEntry entries[] = {
        {"peers", 0, 0, G_OPTION_ARG_INT, &flags->peers, "How many are online (1000)", "N"},
        {"shortcuts", 0, 0, G_OPTION_ARG_STRING, &flags->shortcuts,
         "none, random, uniform, oscar, donut (the default) or optimal", "STRATEGY"},
        {"candidates", 0, 0, G_OPTION_ARG_INT, &flags->candidates,
         "Take the quickest of N peers for a shortcut (4 for donut, otherwise 1)", "N"},
        {"density", 0, 0, G_OPTION_ARG_FILENAME, &flags->density,
         "hotspots (the default), uniform, or a table of points", "KIND|FILE"},
        {"latencies", 0, 0, G_OPTION_ARG_FILENAME, &flags->latency,
         "A square table of round trips in ms (hosts on a plane)", "FILE"},
        {"churn", 0, 0, G_OPTION_ARG_FILENAME, &flags->churn,
         "none (the default), a mean session such as 2h, or a table of Weibull fits", "TIME|FILE"},
        {"churn-system", 0, 0, G_OPTION_ARG_STRING, &flags->churn_system,
         "The row of that table (the one with the shortest sessions)", "NAME"},
        {"churn-speed", 0, 0, G_OPTION_ARG_DOUBLE, &flags->churn_speed,
         "Come and go this many times as fast (1)", "X"},
        {"mobility", 0, 0, G_OPTION_ARG_FILENAME, &flags->mobility,
         "none (the default), three-state, or a trace", "KIND|FILE"},
        {"no-prefetch", 0, 0, G_OPTION_ARG_NONE, &flags->no_prefetch, "Turn Blue Banana off"},
        {"view-radius", 0, 0, G_OPTION_ARG_DOUBLE, &flags->view, "How far a peer sees (32)",
         "METRES"},
        {"loss", 0, 0, G_OPTION_ARG_DOUBLE, &flags->loss, "Lose this share of datagrams (0)",
         "PERCENT"},
        {"crash", 0, 0, G_OPTION_ARG_DOUBLE, &flags->crash,
         "At the end, stop this share of peers and time the repair", "SHARE"},
        {"for", 0, 0, G_OPTION_ARG_DOUBLE, &flags->seconds,
         "Time to run after all have joined; the second half is measured (120)", "SECONDS"},
        {"routes", 0, 0, G_OPTION_ARG_INT, &flags->routes, "Messages to route (20000)", "N"},
        {"seed", 0, 0, G_OPTION_ARG_INT64, &flags->seed, "Decides all that is random (1)", "S"},
        {"compare", 0, 0, G_OPTION_ARG_NONE, &flags->compare, "Run the other strategies too"},
        {"report", 0, FLAG_WRITES, G_OPTION_ARG_FILENAME, &flags->report,
         "Compare, and draw the world, a peer's map and a route", "FILE.html"},
        {"resources", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &flags->resources,
         "Add the CPU time and memory used"},
        JSON_FLAG(flags->json),
        {0},
    };
    return command_parse(&usage, entries, &argc, &argv) &&
           command_check_range("--peers", flags->peers, 2, SCENARIO_MAX_PEERS) &&
           command_check_range("--candidates", flags->candidates, 0, 8) &&
           command_check_range("--churn-speed", flags->churn_speed, 0.001, 1000) &&
           command_check_range("--view-radius", flags->view, 0.1, 1000) &&
           command_check_range("--loss", flags->loss, 0, 50) &&
           command_check_range("--crash", flags->crash, 0, 0.9) &&
           command_check_range("--for", flags->seconds, 1, 86400) &&
           command_check_range("--routes", flags->routes, 1, 1e7);
}

static bool is_word(const char *value, const char *word)
{
    return value && g_ascii_strcasecmp(value, word) == 0;
}

/* A mistyped word would otherwise be reported as a missing file. */
static bool expect_file(const char *flag, const char *value, const char *words, throng_error *error)
{
    return g_file_test(value, G_FILE_TEST_EXISTS) ||
           error_set(error, THRONG_INVALID, "%s is '%s'; use %s, or a file that exists", flag,
                     value, words);
}

static bool load_density(const char *value, scenario *plan, throng_error *error)
{
    if (!value || is_word(value, "hotspots") || is_word(value, "hot-spots"))
        crowd_make_hot_spots(&plan->crowd, plan->seed);
    else if (!is_word(value, "uniform"))
        return expect_file("--density", value, "hotspots, uniform", error) &&
               crowd_read_file(&plan->crowd, value, error);
    return true;
}

static bool load_latency(const char *value, scenario *plan, throng_error *error)
{
    if (value)
        return latency_read_file(&plan->latency, value, error);
    latency_make_plane(&plan->latency, plan->seed);
    return true;
}

static bool load_churn(const scenario_flags *flags, churn *spells, throng_error *error)
{
    if (!flags->churn || is_word(flags->churn, "none"))
        return !flags->churn_system ||
               error_set(error, THRONG_INVALID, "--churn-system needs a table; add --churn FILE");
    double mean_s = units_read_time(flags->churn);
    if (mean_s > 0 && mean_s < 1e10)
        *spells = churn_of_mean(mean_s);
    else if (!expect_file("--churn", flags->churn, "none, a time such as 90m", error) ||
             !churn_read_file(spells, flags->churn, flags->churn_system, error))
        return false;
    spells->online.scale_s /= flags->churn_speed;
    spells->offline.scale_s /= flags->churn_speed;
    if (churn_absent_per_present(spells) > SCENARIO_MAX_ABSENT_PER_PRESENT)
        return error_set(error, THRONG_INVALID,
                         "%s: absences are %.0f times as long as sessions; use at most %d",
                         flags->churn, churn_absent_per_present(spells),
                         SCENARIO_MAX_ABSENT_PER_PRESENT);
    return true;
}

static bool load_mobility(const char *value, scenario *plan, throng_error *error)
{
    if (!value || is_word(value, "none"))
        return true;
    plan->mobility = is_word(value, "three-state") ? MOBILITY_THREE_STATE : MOBILITY_TRACE;
    return plan->mobility == MOBILITY_THREE_STATE ||
           (expect_file("--mobility", value, "none, three-state", error) &&
            trace_read_file(&plan->trace, value, MOBILITY_TRAVEL_SPEED, error));
}

static bool check_oracles(const scenario *plan, throng_error *error)
{
    bool needed = plan->strategy == STRATEGY_OPTIMAL || plan->crash > 0;
    if (!needed || plan->peers <= SCENARIO_MAX_PEERS_FOR_ORACLES)
        return true;
    return error_set(error, THRONG_INVALID, "--peers is %u; with %s use at most %d", plan->peers,
                     plan->crash > 0 ? "--crash" : "--shortcuts optimal",
                     SCENARIO_MAX_PEERS_FOR_ORACLES);
}

bool scenario_flags_apply(const scenario_flags *flags, scenario *plan)
{
    int strategy = flags->shortcuts
                       ? command_choose("--shortcuts", flags->shortcuts, strategy_names)
                       : STRATEGY_DONUT;
    if (strategy < 0)
        return false;
    *plan = (scenario){
        .seed = flags->seed,
        .peers = flags->peers,
        .seconds = (uint32_t)flags->seconds,
        .routes = flags->routes,
        .strategy = strategy,
        .candidates = flags->candidates,
        .prefetch = !flags->no_prefetch,
        .view = flags->view,
        .loss = flags->loss / 100,
        .crash = flags->crash,
    };
    throng_error error;
    if (check_oracles(plan, &error) && load_density(flags->density, plan, &error) &&
        load_latency(flags->latency, plan, &error) && load_churn(flags, &plan->churn, &error) &&
        load_mobility(flags->mobility, plan, &error))
        return true;
    command_fail(&error);
    return false;
}

void scenario_flags_free(scenario_flags *flags)
{
    char *texts[] = {flags->shortcuts,    flags->density,  flags->latency, flags->churn,
                     flags->churn_system, flags->mobility, flags->report};
    for (size_t index = 0; index < G_N_ELEMENTS(texts); index++)
        g_free(texts[index]);
}
