/* The simulator's results, as JSON and as report pages. */
#pragma once

#include "base/report.h"
#include "content/quest/sim/study.h"

#include <glib.h>

/* results.c */
/* Null for not-a-number. */
json_t *quest_number(double value);
/* Sets a key for each measure, and with `intervals` another that ends in "_ci". */
void quest_describe(json_t *object, const quest_result *result, bool intervals);
json_t *quest_describe_rules(const double *rules);
/* A line in its confidence band. Shares are drawn as percentages. */
void quest_draw_curve(report_chart *chart, const char *name, const double *players,
                      const quest_result *results, uint32_t count, quest_measure measure);
report_chart *quest_add_chart(report *page, const char *title, const char *caption,
                              quest_measure measure);

/* remedies.c */
/* A row for each rule that can ease a crowd, halved or doubled alone. `options` made the zone. */
json_t *quest_try_remedies(const throng_quest_zone_options *options,
                           const quest_tuning *present_tuning, const quest_workers *workers,
                           const quest_condition *present);

/* zone_page.c */
typedef struct zone_findings {
    quest_condition condition;
    throng_quest_zone *const *by_model;
    quest_result result;
    double limit;
    uint32_t capacity[MODEL_COUNT], most_players;
    json_t *remedies; /* The page takes it. */
} zone_findings;

report *quest_zone_page(const zone_findings *found, const quest_workers *workers);

/* study_page.c */
json_t *quest_describe_claims(const quest_study *study);
json_t *quest_describe_conditions(const quest_study *study, bool intervals);
json_t *quest_describe_changes(const quest_study *study);
/* How many changes leave the ranking as the paper has it, by frustration or by time. */
uint32_t quest_count_survivals(const quest_study *study, quest_measure measure);
report *quest_study_page(const quest_study *study);
