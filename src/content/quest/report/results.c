/* Results as JSON and as charts. */
#include "content/quest/report/report.h"

json_t *quest_number(double value)
{
    return isnan(value) ? json_null() : json_real(value);
}

void quest_describe(json_t *object, const quest_result *result, bool intervals)
{
    for (quest_measure measure = 0; measure < MEASURE_COUNT; measure++) {
        quest_estimate estimate = result->of[measure];
        json_object_set_new(object, quest_measure_names[measure], quest_number(estimate.mean));
        g_autofree char *key = g_strconcat(quest_measure_names[measure], "_ci", NULL);
        if (intervals)
            json_object_set_new(
                object, key,
                isnan(estimate.low) ? json_null() : json_pack("[ff]", estimate.low, estimate.high));
    }
}

json_t *quest_describe_rules(const double *rules)
{
    json_t *rows = json_array();
    for (quest_rule rule = 0; rule < RULE_COUNT; rule++)
        json_array_append_new(rows, json_pack("{ss sf ss}", "rule", quest_rules[rule].name, "value",
                                              rules[rule], "meaning", quest_rules[rule].meaning));
    return rows;
}

report_chart *quest_add_chart(report *page, const char *title, const char *caption,
                              quest_measure measure)
{
    static const char *const labels[MEASURE_COUNT] = {"frustration, %", "quests completed, %",
                                                      "seconds", "players", "camps"};
    return report_add_chart(page, &(report_chart_options){.title = title,
                                                          .caption = caption,
                                                          .x_label = "concurrent players",
                                                          .y_label = labels[measure],
                                                          .y_scale = REPORT_FROM_ZERO});
}

void quest_draw_curve(report_chart *chart, const char *name, const double *players,
                      const quest_result *results, uint32_t count, quest_measure measure)
{
    double scale = measure <= MEASURE_COMPLETENESS ? 100 : 1;
    g_autofree double *means = g_new(double, count);
    g_autofree double *lows = g_new(double, count);
    g_autofree double *highs = g_new(double, count);
    for (uint32_t index = 0; index < count; index++) {
        means[index] = scale * results[index].of[measure].mean;
        lows[index] = scale * results[index].of[measure].low;
        highs[index] = scale * results[index].of[measure].high;
    }
    report_chart_add(
        chart, &(report_series){
                   .name = name, .style = REPORT_LINE, .count = count, .x = players, .y = means});
    report_chart_add(chart, &(report_series){.name = name,
                                             .style = REPORT_BAND,
                                             .count = count,
                                             .x = players,
                                             .y = lows,
                                             .y_high = highs});
}
