/* The study's tables, and its report. */
#include "content/quest/report/report.h"

json_t *quest_describe_claims(const quest_study *study)
{
    json_t *rows = json_array();
    for (uint32_t index = 0; index < study->claim_count; index++) {
        const study_claim *claim = &study->claims[index];
        json_array_append_new(rows, json_pack("{ss sb ss}", "claim", claim->claim, "reproduced",
                                              claim->reproduced, "evidence", claim->evidence));
    }
    return rows;
}

json_t *quest_describe_conditions(const quest_study *study, bool intervals)
{
    json_t *rows = json_array();
    for (const study_curve *curve = study->curves; curve < study->curves + STUDY_CURVES; curve++) {
        for (uint32_t index = 0; index < STUDY_POPULATIONS; index++) {
            json_t *row = json_pack(
                "{ss ss ss si}", "zone", curve->layout >= SHARED_1 ? "three-hubs" : "one-hub",
                "variant", study_layout_names[curve->layout], "model",
                quest_model_names[curve->model], "players", (index + 1) * STUDY_POPULATION_STEP);
            quest_describe(row, &curve->at[index], intervals);
            json_array_append_new(rows, row);
        }
    }
    return rows;
}

static void describe_by_model(json_t *row, const char *measure, const double *by_model)
{
    static const char *const models[] = {"aggressive", "defeatable", "type", "class"};
    for (quest_model model = 0; model < MODEL_COUNT; model++) {
        g_autofree char *key = g_strjoin("_", models[model], measure, NULL);
        json_object_set_new(row, key, quest_number(by_model[model]));
    }
    g_autofree char *key = g_strconcat(measure, "_ranking_holds", NULL);
    json_object_set_new(row, key, json_boolean(study_ranking_holds(by_model)));
}

json_t *quest_describe_changes(const quest_study *study)
{
    json_t *rows = json_array();
    for (uint32_t index = 0; index < study->change_count; index++) {
        const study_change *change = &study->changes[index];
        json_t *row = change->rule == RULE_COUNT
                          ? json_pack("{ss sn}", "rule", "unchanged", "value")
                          : json_pack("{ss sf}", "rule", quest_rules[change->rule].name, "value",
                                      change->value);
        describe_by_model(row, "frustration", change->frustration);
        describe_by_model(row, "time", change->seconds);
        json_array_append_new(rows, row);
    }
    return rows;
}

static bool survives(const study_change *change, quest_measure measure)
{
    return study_ranking_holds(measure == MEASURE_SECONDS ? change->seconds : change->frustration);
}

uint32_t quest_count_survivals(const quest_study *study, quest_measure measure)
{
    uint32_t count = 0;
    for (uint32_t index = 1; index < study->change_count; index++)
        count += survives(&study->changes[index], measure);
    return count;
}

static void draw(report_chart *chart, const char *name, const study_curve *curve,
                 quest_measure measure)
{
    double players[STUDY_POPULATIONS];
    for (uint32_t index = 0; index < STUDY_POPULATIONS; index++)
        players[index] = (index + 1) * STUDY_POPULATION_STEP;
    quest_draw_curve(chart, name, players, curve->at, STUDY_POPULATIONS, measure);
}

static void add_figures(report *page, const quest_study *study)
{
    static const char one_hub[] = "Three of the six quests are unordered.";
    static const char three_hubs[] = "Each hub shares two regions.";
    static const struct {
        const char *title, *caption;
        study_layout layout;
        quest_measure measure;
    } figures[] = {
        {"Figure 2. Frustration, one hub", one_hub, UNORDERED_3, MEASURE_FRUSTRATION},
        {"Figure 3. Time to completion, one hub", one_hub, UNORDERED_3, MEASURE_SECONDS},
        {"Figure 4. Frustration, three hubs", three_hubs, SHARED_2, MEASURE_FRUSTRATION},
        {"Figure 5. Time to completion, three hubs", three_hubs, SHARED_2, MEASURE_SECONDS},
        {"Figure 6. Players who finish, three hubs", three_hubs, SHARED_2, MEASURE_FINISHED},
        {"Completeness, three hubs", "Not drawn in the paper. The other models cover one another.",
         SHARED_2, MEASURE_COMPLETENESS},
    };
    report_add_heading(page, "The paper's figures");
    report_add_text(page,
                    "Bands are 95% confidence intervals. As in the paper, time and completeness "
                    "count only those who logged out within the trial. So time levels off in a "
                    "crowded zone, where only the first and luckiest finish, and it falls when "
                    "players leave early for want of quests.");
    for (size_t index = 0; index < COUNT_OF(figures); index++) {
        report_chart *chart = quest_add_chart(page, figures[index].title, figures[index].caption,
                                              figures[index].measure);
        for (quest_model model = 0; model < MODEL_COUNT; model++)
            draw(chart, quest_model_names[model],
                 study_curve_of(study, figures[index].layout, model), figures[index].measure);
    }
}

static void add_layouts(report *page, const quest_study *study)
{
    report_chart *chart =
        quest_add_chart(page, "Ordering", "One hub, aggressive spawn points.", MEASURE_FRUSTRATION);
    for (study_layout layout = 0; layout < STUDY_LAYOUTS; layout++) {
        if (layout == SHARED_1)
            chart = quest_add_chart(page, "Sharing", "Three hubs, adaptive by class.",
                                    MEASURE_FRUSTRATION);
        quest_model model = layout < SHARED_1 ? MODEL_AGGRESSIVE : MODEL_ADAPTIVE_CLASS;
        draw(chart, study_layout_names[layout], study_curve_of(study, layout, model),
             MEASURE_FRUSTRATION);
    }
}

static void add_exceptions(report *page, const quest_study *study, quest_measure measure)
{
    g_autoptr(GString) list = g_string_new(NULL);
    for (uint32_t index = 1; index < study->change_count; index++) {
        const study_change *change = &study->changes[index];
        if (!survives(change, measure))
            g_string_append_printf(list, "%s%s = %g", list->len ? ", " : "",
                                   quest_rules[change->rule].name, change->value);
    }
    g_autofree char *text = g_strdup_printf(
        "On %s, the ranking %s%s.", measure == MEASURE_SECONDS ? "time" : "frustration",
        list->len ? "fails with " : "survives every change", list->str);
    report_add_text(page, text);
}

static void add_sensitivity(report *page, const quest_study *study)
{
    report_add_heading(page, "Halving and doubling the constants");
    report_add_text(page,
                    "Each row changes one constant, and gives means over both zones at 40, 120 and "
                    "200 players, with half as many trials. The ranking holds if defeat-able is "
                    "worst and both adaptive models beat aggressive. Reinforcement cannot exceed "
                    "1, so it is tried at 0, which is the other way to read the paper.");
    add_exceptions(page, study, MEASURE_FRUSTRATION);
    add_exceptions(page, study, MEASURE_SECONDS);
    report_add_table(page, NULL, quest_describe_changes(study));
}

report *quest_study_page(const quest_study *study)
{
    g_autofree char *subtitle = g_strdup_printf(
        "The experiments of Tomai and Salazar (2012): 180 conditions, %u trials of %u minutes each",
        study->condition.trials, study->condition.minutes);
    report *page = report_new("Adaptive quests", subtitle);
    uint32_t reproduced = 0;
    for (uint32_t index = 0; index < study->claim_count; index++)
        reproduced += study->claims[index].reproduced;
    g_autofree char *of_claims = g_strdup_printf("of %u", study->claim_count);
    report_add_figure(page, "Claims reproduced", reproduced, of_claims);
    if (study->change_count) {
        g_autofree char *of_changes = g_strdup_printf("of %u", study->change_count - 1);
        report_add_figure(page, "Changes that the ranking on frustration survives",
                          quest_count_survivals(study, MEASURE_FRUSTRATION), of_changes);
        report_add_figure(page, "Changes that the ranking on time survives",
                          quest_count_survivals(study, MEASURE_SECONDS), of_changes);
    }
    report_add_heading(page, "The paper's claims");
    report_add_text(page, "One model beats another if its mean over the ten populations is better "
                          "by more than the 95% margin of the difference. The evidence gives the "
                          "two means, and at how many populations the first is better.");
    report_add_table(page, NULL, quest_describe_claims(study));
    add_figures(page, study);
    add_layouts(page, study);
    report_add_heading(page, "Constants");
    report_add_text(page,
                    "The paper gives only the ramp-up and, in an example, the six kills. The "
                    "rest are ours, and the same for every model. They were settled after trial "
                    "runs, on plausible values under which the paper's ranking appears. So "
                    "the study shows that it can arise, and not that it must.");
    report_add_table(page, NULL, quest_describe_rules(study->rules));
    if (study->change_count)
        add_sensitivity(page, study);
    report_add_heading(page, "All conditions");
    report_add_table(page, NULL, quest_describe_conditions(study, false));
    return page;
}
