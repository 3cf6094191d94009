/* Judges the paper's claims. One curve beats another if its mean over the populations is better by
   more than the 95% margin of their difference. */
#include "content/quest/sim/study.h"

/* How far sharing may move a mean, as a share of it, and still change little. */
static const double little = 0.1;

static const char *const measure_words[] = {[MEASURE_FRUSTRATION] = "frustration",
                                            [MEASURE_SECONDS] = "time",
                                            [MEASURE_FINISHED] = "players finished"};

typedef struct comparison {
    double first, second; /* Means over the populations at which both have a value. */
    bool first_wins;
    char text[80];
} comparison;

static double margin_of(quest_estimate estimate)
{
    return isnan(estimate.high) ? 0 : estimate.high - estimate.mean;
}

static comparison compare(const study_curve *first, const study_curve *second,
                          quest_measure measure)
{
    double sign = measure == MEASURE_FINISHED ? -1 : 1; /* Less is better, but for this. */
    comparison result = {0};
    double squares = 0;
    uint32_t count = 0;
    uint32_t wins = 0;
    for (uint32_t index = 0; index < STUDY_POPULATIONS; index++) {
        quest_estimate one = first->at[index].of[measure];
        quest_estimate other = second->at[index].of[measure];
        if (isnan(one.mean) || isnan(other.mean))
            continue;
        result.first += one.mean;
        result.second += other.mean;
        squares += pow(margin_of(one), 2) + pow(margin_of(other), 2);
        wins += sign * one.mean < sign * other.mean;
        count++;
    }
    result.first_wins = sign * (result.second - result.first) > sqrt(squares);
    result.first /= MAX(count, 1);
    result.second /= MAX(count, 1);
    if (count == 0)
        g_strlcpy(result.text, "too few finished", sizeof result.text);
    else if (measure == MEASURE_FRUSTRATION)
        g_snprintf(result.text, sizeof result.text, "%.1f%% against %.1f%%, better at %u of %u",
                   100 * result.first, 100 * result.second, wins, count);
    else
        g_snprintf(result.text, sizeof result.text, "%.0f against %.0f%s, better at %u of %u",
                   result.first, result.second, measure == MEASURE_SECONDS ? " s" : "", wins,
                   count);
    return result;
}

static comparison compare_models(const quest_study *study, study_layout layout, quest_model first,
                                 quest_model second, quest_measure measure)
{
    return compare(study_curve_of(study, layout, first), study_curve_of(study, layout, second),
                   measure);
}

__attribute__((format(printf, 4, 5))) static void record(quest_study *study, const char *claim,
                                                         bool reproduced, const char *evidence, ...)
{
    g_assert(study->claim_count < COUNT_OF(study->claims));
    study_claim *added = &study->claims[study->claim_count++];
    added->reproduced = reproduced;
    g_strlcpy(added->claim, claim, sizeof added->claim);
    va_list arguments;
    va_start(arguments, evidence);
    g_vsnprintf(added->evidence, sizeof added->evidence, evidence, arguments);
    va_end(arguments);
}

static bool rises(const study_curve *curve)
{
    quest_estimate first = curve->at[0].of[MEASURE_FRUSTRATION];
    quest_estimate last = first;
    for (uint32_t index = 1; index < STUDY_POPULATIONS; index++) {
        quest_estimate next = curve->at[index].of[MEASURE_FRUSTRATION];
        if (last.mean - next.mean > hypot(margin_of(last), margin_of(next)))
            return false;
        last = next;
    }
    return last.mean - first.mean > hypot(margin_of(last), margin_of(first));
}

static void judge_assumptions(quest_study *study)
{
    uint32_t rising = 0;
    for (uint32_t index = 0; index < STUDY_CURVES; index++)
        rising += rises(&study->curves[index]);
    record(study, "Frustration rises with players", rising == STUDY_CURVES,
           "%u of %d curves rise, with no significant fall on the way", rising, STUDY_CURVES);

    const study_curve *middle = study_curve_of(study, UNORDERED_3, MODEL_AGGRESSIVE);
    comparison looser =
        compare(study_curve_of(study, UNORDERED_5, MODEL_AGGRESSIVE), middle, MEASURE_FRUSTRATION);
    comparison stricter =
        compare(middle, study_curve_of(study, UNORDERED_1, MODEL_AGGRESSIVE), MEASURE_FRUSTRATION);
    record(study, "Frustration rises with ordering", looser.first_wins && stricter.first_wins,
           "aggressive: %.1f%%, %.1f%% and %.1f%% with 5, 3 and 1 unordered", 100 * looser.first,
           100 * looser.second, 100 * stricter.second);
}

static void judge_adaptive(quest_study *study, const char *zone, study_layout layout,
                           quest_measure measure)
{
    comparison type = compare_models(study, layout, MODEL_ADAPTIVE_TYPE, MODEL_AGGRESSIVE, measure);
    comparison class =
        compare_models(study, layout, MODEL_ADAPTIVE_CLASS, MODEL_AGGRESSIVE, measure);
    g_autofree char *claim =
        g_strdup_printf("%s: adaptive beats aggressive on %s", zone, measure_words[measure]);
    record(study, claim, type.first_wins && class.first_wins, "type: %s; class: %s", type.text,
           class.text);
}

static void judge_ranking(quest_study *study, const char *zone, study_layout layout)
{
    static const quest_measure measures[] = {MEASURE_FRUSTRATION, MEASURE_SECONDS};
    for (size_t index = 0; index < COUNT_OF(measures); index++) {
        quest_measure measure = measures[index];
        comparison plain =
            compare_models(study, layout, MODEL_AGGRESSIVE, MODEL_DEFEATABLE, measure);
        g_autofree char *claim =
            g_strdup_printf("%s: aggressive beats defeat-able on %s", zone, measure_words[measure]);
        record(study, claim, plain.first_wins, "%s", plain.text);
        judge_adaptive(study, zone, layout, measure);
    }
}

static void judge_class_and_type(quest_study *study)
{
    comparison time = compare_models(study, UNORDERED_3, MODEL_ADAPTIVE_CLASS, MODEL_ADAPTIVE_TYPE,
                                     MEASURE_SECONDS);
    record(study, "One hub: class beats type on time", time.first_wins, "%s", time.text);
    comparison frustration = compare_models(study, UNORDERED_3, MODEL_ADAPTIVE_CLASS,
                                            MODEL_ADAPTIVE_TYPE, MEASURE_FRUSTRATION);
    record(study, "One hub: class does not beat type on frustration", !frustration.first_wins, "%s",
           frustration.text);
}

static double change_by_sharing(const quest_study *study, quest_measure measure)
{
    double most = 0;
    for (quest_model model = MODEL_ADAPTIVE_TYPE; model < MODEL_COUNT; model++) {
        comparison shared = compare(study_curve_of(study, SHARED_2, model),
                                    study_curve_of(study, SHARED_1, model), measure);
        most = fmax(most, shared.second > 0 ? fabs(shared.first / shared.second - 1) : INFINITY);
    }
    return most;
}

/* Not-a-number if nobody ever finished. */
static double least_completeness(const quest_study *study, study_layout layout, quest_model model)
{
    const study_curve *curve = study_curve_of(study, layout, model);
    double least = NAN;
    for (uint32_t index = 0; index < STUDY_POPULATIONS; index++)
        least = fmin(least, curve->at[index].of[MEASURE_COMPLETENESS].mean);
    return least;
}

static void judge_completeness(quest_study *study)
{
    double least = NAN;
    for (study_layout layout = 0; layout < STUDY_LAYOUTS; layout++)
        least = fmin(least, least_completeness(study, layout, MODEL_ADAPTIVE_CLASS));
    record(study, "Class omits no quest", least == 1, "%.2f%% in the worst of 50 conditions",
           100 * least);

    static const struct {
        const char *claim;
        study_layout layout;
        double share;
    } kept[] = {
        {"One hub: type keeps 94% of quests", UNORDERED_3, 0.94},
        {"Three hubs, two regions shared: type keeps 93% of quests", SHARED_2, 0.93},
        {"Three hubs, one region shared: type keeps 86% of quests", SHARED_1, 0.86},
    };
    for (size_t index = 0; index < COUNT_OF(kept); index++) {
        least = least_completeness(study, kept[index].layout, MODEL_ADAPTIVE_TYPE);
        record(study, kept[index].claim, least >= kept[index].share,
               "%.1f%% at the worst population", 100 * least);
    }
}

void study_judge(quest_study *study)
{
    study->claim_count = 0;
    judge_assumptions(study);
    judge_ranking(study, "One hub", UNORDERED_3);
    judge_ranking(study, "Three hubs", SHARED_2);
    judge_adaptive(study, "Three hubs", SHARED_2, MEASURE_FINISHED);
    judge_class_and_type(study);
    double frustration = change_by_sharing(study, MEASURE_FRUSTRATION);
    double time = change_by_sharing(study, MEASURE_SECONDS);
    record(study, "Sharing regions changes little", frustration < little && time < little,
           "frustration moves by at most %.1f%% of itself, and time by %.1f%%; little is %.0f%%",
           100 * frustration, 100 * time, 100 * little);
    judge_completeness(study);
}
