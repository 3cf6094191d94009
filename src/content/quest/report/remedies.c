/* What one change of a rule would do for a crowded zone. */
#include "content/quest/report/report.h"

static const struct {
    quest_rule rule;
    double factor;
} remedies[] = {
    {RULE_DENSITY, 2},
    {RULE_RESPAWN_SECONDS, 0.5},
    {RULE_MOBS_PER_VISITOR, 2},
    {RULE_POPULATION, 2},
    {RULE_FLOOR, 2},
    {RULE_DUPLICATES, 2},
    {RULE_KILLS, 0.5},
};

static json_t *percent(const quest_result *result, quest_measure measure)
{
    return quest_number(round(1000 * result->of[measure].mean) / 10);
}

json_t *quest_try_remedies(const throng_quest_zone_options *options,
                           const quest_tuning *present_tuning, const quest_workers *workers,
                           const quest_condition *present)
{
    json_t *rows = json_array();
    for (size_t index = 0; index < COUNT_OF(remedies); index++) {
        quest_rule rule = remedies[index].rule;
        const quest_rule_info *info = &quest_rules[rule];
        double value = present->zone->rules[rule] * remedies[index].factor;
        quest_tuning tuning = *present_tuning;
        tuning.given[rule] = true;
        tuning.rules[rule] = CLAMP(info->whole ? ceil(value) : value, info->low, info->high);
        throng_quest_zone *zone = quest_zone_create(options, &tuning, NULL);
        if (!zone) /* Its regions cannot hold that. */
            continue;
        quest_condition changed = *present;
        changed.zone = zone;
        quest_result result;
        quest_experiment(&changed, 1, workers, &result);
        throng_quest_zone_destroy(zone);
        json_array_append_new(
            rows, json_pack("{ss sf sf so so}", "rule", info->name, "from",
                            present->zone->rules[rule], "to", tuning.rules[rule],
                            "frustration_percent", percent(&result, MEASURE_FRUSTRATION),
                            "completeness_percent", percent(&result, MEASURE_COMPLETENESS)));
    }
    return rows;
}
