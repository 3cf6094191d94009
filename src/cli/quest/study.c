#include "cli/quest/quest.h"

static json_t *describe(const quest_study *study, bool in_full)
{
    const quest_condition *condition = &study->condition;
    json_t *all =
        json_pack("{si si sI so}", "minutes", condition->minutes, "trials", condition->trials,
                  "seed", (json_int_t)condition->seed, "claims", quest_describe_claims(study));
    if (study->change_count)
        json_object_update_new(all, json_pack("{si si si}", "changes", study->change_count - 1,
                                              "frustration_ranking_survives",
                                              quest_count_survivals(study, MEASURE_FRUSTRATION),
                                              "time_ranking_survives",
                                              quest_count_survivals(study, MEASURE_SECONDS)));
    if (in_full)
        json_object_update_new(all,
                               json_pack("{so so so}", "rules", quest_describe_rules(study->rules),
                                         "sensitivity", quest_describe_changes(study), "conditions",
                                         quest_describe_conditions(study, true)));
    return all;
}

int quest_study_command(int argc, char **argv)
{
    static const command_usage usage = {
        .path = "throng quest study",
        .summary = "Runs the 180 conditions of Tomai and Salazar (2012), and says which of their "
                   "claims hold.\n"
                   "Then halves and doubles each constant that the paper leaves out.",
        .example = "throng quest study --report study.html"};
    gboolean vary = TRUE;
    const GOptionEntry own[] = {
        {"no-sensitivity", 0, G_OPTION_FLAG_REVERSE, G_OPTION_ARG_NONE, &vary,
         "Do not halve and double the constants", NULL},
        {0},
    };
    quest_call call = {0};
    int status = EXIT_USAGE;
    if (quest_parse(&call, &usage, own, &argc, &argv)) {
        quest_study study = {.condition = call.condition, .tuning = call.tuning};
        study_run(&study, &call.workers);
        call.bar.label = "varying the constants";
        if (vary)
            study_vary(&study, &call.workers);
        status = quest_finish(&call, describe(&study, call.json),
                              call.report_path ? quest_study_page(&study) : NULL);
    }
    g_free(call.report_path);
    return status;
}
