/* Reading from the store what the planner needs to know of one kind. */
#pragma once

#include "content/catalog/puzzles.h"
#include "content/catalog/stock/planner.h"

/* Kept from one plan to the next. */
typedef struct stock_survey {
    catalog_kind *kind;
    planner_input input; /* Set its limits, and perhaps another book, after survey_new. */
    /* Each replaces what the planner would choose, unless it is 0. */
    uint32_t lowest_level, highest_level;
    uint32_t count; /* Of fresh puzzles at each level, whatever the forecast. */

    throng_forecaster *use;
    int64_t clock_offset_ms; /* Unix time less monotonic time, when `use` was begun. */
    int64_t first_minute;
    int64_t next_minute; /* The first that `use` has not seen. */
    int64_t last_attempt;
    /* When, on the monotonic clock, a level may next be restocked for variety alone, and the wait
     * after that. */
    int64_t variety_at_ms[CATALOG_MAX_LEVEL + 1], variety_wait_ms[CATALOG_MAX_LEVEL + 1];
} stock_survey;

stock_survey *survey_new(catalog_kind *kind, double horizon_s);
void survey_free(stock_survey *survey);

/* Uses a transaction of its own. Release the plan with free(plan->orders.items). */
bool survey_plan(catalog *self, stock_survey *survey, stock_plan *plan, throng_error *error);
