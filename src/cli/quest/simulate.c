#include "cli/quest/quest.h"

enum { MOST_PLAYERS_SOUGHT = 10000 };

static const double usual_limit = 0.1;

typedef struct simulate_flags {
    char *model, *variant;
    int players;
    double limit; /* Not-a-number unless it was given. */
} simulate_flags;

static json_t *describe(const quest_condition *condition, const quest_result *result)
{
    json_t *all =
        json_pack("{ss ss si si si ss sI}", "zone", condition->zone->name, "model",
                  quest_model_names[condition->zone->model], "players", condition->players,
                  "minutes", condition->minutes, "trials", condition->trials, "choice",
                  quest_choice_names[condition->choice], "seed", (json_int_t)condition->seed);
    quest_describe(all, result, true);
    return all;
}

/* A report compares all four models, so it needs the capacity of each. */
static int measure(quest_call *call, const simulate_flags *flags,
                   const throng_quest_zone_options *options, throng_quest_zone *const *by_model,
                   quest_model chosen)
{
    zone_findings found = {.condition = call->condition,
                           .by_model = by_model,
                           .most_players = MOST_PLAYERS_SOUGHT,
                           .limit = isnan(flags->limit) ? usual_limit : flags->limit};
    found.condition.zone = by_model[chosen];
    found.condition.players = flags->players;
    quest_experiment(&found.condition, 1, &call->workers, &found.result);
    json_t *result = describe(&found.condition, &found.result);
    if (!call->report_path && isnan(flags->limit))
        return quest_finish(call, result, NULL);

    for (quest_model model = 0; model < MODEL_COUNT; model++) {
        quest_condition other = found.condition;
        other.zone = by_model[model];
        if (model == chosen || call->report_path)
            found.capacity[model] =
                quest_find_capacity(other, found.limit, found.most_players, &call->workers);
    }
    json_object_update_new(result, json_pack("{sf si}", "max_frustration", found.limit,
                                             "max_players", found.capacity[chosen]));
    if (!call->report_path)
        return quest_finish(call, result, NULL);
    found.remedies = quest_try_remedies(options, &call->tuning, &call->workers, &found.condition);
    return quest_finish(call, result, quest_zone_page(&found, &call->workers));
}

static int simulate(quest_call *call, const simulate_flags *flags, const char *path)
{
    throng_quest_zone_options options = {
        .size = sizeof options, .variant = flags->variant, .model = flags->model};
    throng_error error;
    g_autofree char *text = quest_read_file(path, &options, &error);
    throng_quest_zone *zone = text ? quest_zone_create(&options, &call->tuning, &error) : NULL;
    if (!zone)
        return command_fail(&error);
    throng_quest_zone *by_model[MODEL_COUNT] = {0};
    by_model[zone->model] = zone;
    for (quest_model model = 0; call->report_path && model < MODEL_COUNT; model++) {
        options.model = quest_model_names[model];
        if (!by_model[model])
            by_model[model] = quest_zone_create(&options, &call->tuning, NULL);
    }
    options.model = flags->model;
    int status = measure(call, flags, &options, by_model, zone->model);
    for (quest_model model = 0; model < MODEL_COUNT; model++)
        throng_quest_zone_destroy(by_model[model]);
    return status;
}

int quest_simulate_command(int argc, char **argv)
{
    static const command_usage usage = {
        .path = "throng quest simulate",
        .arguments = "ZONE",
        .summary = "Sends simulated players through a zone, and measures their frustration, "
                   "completeness and time.\n"
                   "Each measure comes with its 95% confidence interval.",
        .example =
            "throng quest simulate zone.yaml --players 500 --set density=2 --report zone.html",
        .min_arguments = 1,
        .max_arguments = 1};
    simulate_flags flags = {.players = 100, .limit = NAN};
    const GOptionEntry own[] = {
        {"model", 0, 0, G_OPTION_ARG_STRING, &flags.model,
         "aggressive, defeatable, adaptive-type or adaptive-class (the zone's own)", "NAME"},
        {"players", 0, 0, G_OPTION_ARG_INT, &flags.players, "Concurrent players (100)", "N"},
        {"variant", 0, 0, G_OPTION_ARG_STRING, &flags.variant, "One of the zone's variants",
         "NAME"},
        {"max-frustration", 0, 0, G_OPTION_ARG_DOUBLE, &flags.limit,
         "Also find the largest population that stays under this", "SHARE"},
        {0},
    };
    quest_call call = {0};
    bool sound = quest_parse(&call, &usage, own, &argc, &argv) &&
                 command_check_range("--players", flags.players, 1, QUEST_MAX_PLAYERS) &&
                 (!flags.model || command_choose("--model", flags.model, quest_model_names) >= 0);
    int status = sound ? simulate(&call, &flags, argv[1]) : EXIT_USAGE;
    g_free(flags.model);
    g_free(flags.variant);
    g_free(call.report_path);
    return status;
}
