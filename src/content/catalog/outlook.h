/* Reading from the store what the planner needs to know of one kind. */
#pragma once

#include "content/catalog/catalog.h"
#include "content/catalog/planner.h"

/* Kept from one plan to the next. */
typedef struct kind_watch {
    catalog_kind *kind;
    stock_outlook outlook; /* Set its limits, and perhaps another book, after watch_new. */
    /* Each replaces what the planner would choose, unless it is 0. */
    uint32_t lowest_level, highest_level;
    uint32_t count; /* Of fresh puzzles at each level, whatever the forecast. */

    throng_forecaster *use;
    int64_t first_minute;
    int64_t next_minute; /* The first that `use` has not seen. */
    int64_t last_attempt;
    /* When a level may next be restocked for variety alone, and the wait after that. */
    int64_t variety_at_ms[CATALOG_MAX_LEVEL + 1], variety_wait_ms[CATALOG_MAX_LEVEL + 1];
} kind_watch;

kind_watch *watch_new(catalog_kind *kind, double horizon_s);
void watch_free(kind_watch *watch);

/* Uses a transaction of its own. Release the plan with free(plan->orders.items). */
bool watch_plan(catalog *self, kind_watch *watch, stock_plan *plan, throng_error *error);

/* Whether the kind has any puzzle. Needs a transaction. */
bool watch_has_stock(catalog *self, const catalog_kind *kind);
