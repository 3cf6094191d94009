/* Runs a scenario under its own strategy or under all, and describes the results. */
#pragma once

#include "base/report.h"
#include "overlay/sim/scenario.h"

/* `page` may be NULL. With one, the strategies are always compared. */
json_t *comparison_run(const scenario *plan, bool compares, report *page);
