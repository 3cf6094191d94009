#include "content/quest/sim/study.h"

extern const char quest_one_hub[], quest_three_hubs[];

const char *const study_layout_names[STUDY_LAYOUTS] = {"unordered-1", "unordered-3", "unordered-5",
                                                       "shared-1", "shared-2"};

/* A list of conditions that is being built. It owns their zones. */
typedef struct plan {
    ARRAY(quest_condition) conditions;
    ARRAY(throng_quest_zone *) zones;
} plan;

static throng_quest_zone *add_zone(plan *work, study_layout layout, quest_model model,
                                   quest_tuning tuning)
{
    const char *text = layout >= SHARED_1 ? quest_three_hubs : quest_one_hub;
    throng_quest_zone_options options = {.size = sizeof options,
                                         .text = text,
                                         .text_size = strlen(text),
                                         .variant = study_layout_names[layout],
                                         .model = quest_model_names[model]};
    tuning.cramped = true;
    throng_quest_zone *zone = quest_zone_create(&options, &tuning, NULL);
    g_assert(zone);
    return *ARRAY_PUSH(work->zones) = zone;
}

/* Ends the plan. Free the results. */
static quest_result *carry_out(plan *work, const quest_workers *workers)
{
    quest_result *results = memory_new(work->conditions.count, sizeof *results);
    quest_experiment(work->conditions.items, work->conditions.count, workers, results);
    for (uint32_t index = 0; index < work->zones.count; index++)
        throng_quest_zone_destroy(work->zones.items[index]);
    free(work->zones.items);
    free(work->conditions.items);
    return results;
}

const study_curve *study_curve_of(const quest_study *study, study_layout layout, quest_model model)
{
    if (layout == SHARED_1 && !quest_model_adapts(model))
        layout = SHARED_2;
    const study_curve *curve = study->curves;
    while (curve->layout != layout || curve->model != model)
        curve++;
    return curve;
}

void study_run(quest_study *study, const quest_workers *workers)
{
    plan work = {0};
    study_curve *curve = study->curves;
    for (study_layout layout = 0; layout < STUDY_LAYOUTS; layout++) {
        for (quest_model model = layout == SHARED_1 ? MODEL_ADAPTIVE_TYPE : 0; model < MODEL_COUNT;
             model++) {
            *curve++ = (study_curve){.layout = layout, .model = model};
            quest_condition condition = study->condition;
            condition.zone = add_zone(&work, layout, model, study->tuning);
            memcpy(study->rules, condition.zone->rules, sizeof study->rules);
            for (uint32_t step = 1; step <= STUDY_POPULATIONS; step++) {
                condition.players = step * STUDY_POPULATION_STEP;
                *ARRAY_PUSH(work.conditions) = condition;
            }
        }
    }
    quest_result *results = carry_out(&work, workers);
    for (uint32_t index = 0; index < STUDY_CURVES; index++)
        memcpy(study->curves[index].at, results + index * STUDY_POPULATIONS,
               sizeof study->curves[index].at);
    free(results);
    study_judge(study);
}

/* Sensitivity --------------------------------------------------------------------------------- */

static const study_layout varied_layouts[] = {UNORDERED_3, SHARED_2};
static const uint32_t varied_populations[] = {40, 120, 200};

enum { CASES = COUNT_OF(varied_layouts) * COUNT_OF(varied_populations) };

static void list_changes(quest_study *study)
{
    study->changes[study->change_count++] = (study_change){.rule = RULE_COUNT};
    for (quest_rule rule = 0; rule < RULE_COUNT; rule++) {
        if (rule == RULE_RAMP_SECONDS) /* The paper gives it. */
            continue;
        const quest_rule_info *info = &quest_rules[rule];
        double values[] = {study->rules[rule] / 2, study->rules[rule] * 2};
        /* Doubling would pass its limit, so try 0, which is the other reading of the paper. */
        if (rule == RULE_REINFORCEMENT && values[1] > info->high)
            values[1] = 0;
        for (int side = 0; side < 2; side++) {
            double value = info->whole ? ceil(values[side]) : values[side];
            study->changes[study->change_count++] =
                (study_change){.rule = rule, .value = CLAMP(value, info->low, info->high)};
        }
    }
}

static void plan_change(plan *work, const quest_study *study, const study_change *change)
{
    quest_tuning tuning = study->tuning;
    if (change->rule != RULE_COUNT) {
        tuning.given[change->rule] = true;
        tuning.rules[change->rule] = change->value;
    }
    quest_condition condition = study->condition;
    condition.trials = (condition.trials + 1) / 2;
    for (quest_model model = 0; model < MODEL_COUNT; model++) {
        for (size_t layout = 0; layout < COUNT_OF(varied_layouts); layout++) {
            condition.zone = add_zone(work, varied_layouts[layout], model, tuning);
            for (size_t index = 0; index < COUNT_OF(varied_populations); index++) {
                condition.players = varied_populations[index];
                *ARRAY_PUSH(work->conditions) = condition;
            }
        }
    }
}

/* Leaves out each case that some model has no value for, so that all are compared on the same. */
static void average(const quest_result *results, quest_measure measure, double *by_model)
{
    uint32_t count = 0;
    for (uint32_t index = 0; index < CASES; index++) {
        bool known = true;
        for (quest_model model = 0; model < MODEL_COUNT; model++)
            known &= !isnan(results[model * CASES + index].of[measure].mean);
        count += known;
        for (quest_model model = 0; known && model < MODEL_COUNT; model++)
            by_model[model] += results[model * CASES + index].of[measure].mean;
    }
    for (quest_model model = 0; model < MODEL_COUNT; model++)
        by_model[model] = count ? by_model[model] / count : NAN;
}

void study_vary(quest_study *study, const quest_workers *workers)
{
    list_changes(study);
    plan work = {0};
    for (uint32_t index = 0; index < study->change_count; index++)
        plan_change(&work, study, &study->changes[index]);
    quest_result *results = carry_out(&work, workers);
    for (uint32_t index = 0; index < study->change_count; index++) {
        const quest_result *own = results + index * MODEL_COUNT * CASES;
        average(own, MEASURE_FRUSTRATION, study->changes[index].frustration);
        average(own, MEASURE_SECONDS, study->changes[index].seconds);
    }
    free(results);
}

bool study_ranking_holds(const double *by_model)
{
    double aggressive = by_model[MODEL_AGGRESSIVE];
    return by_model[MODEL_DEFEATABLE] > aggressive && by_model[MODEL_ADAPTIVE_TYPE] < aggressive &&
           by_model[MODEL_ADAPTIVE_CLASS] < aggressive;
}
