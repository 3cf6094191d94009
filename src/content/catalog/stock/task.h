/* One task of a campaign: POGGI's workflow, run whole on one processor.

   The work is a JSON file. The result goes beside it, with ".result" added, whole or not at all. It
   repeats the work, so that a result cannot be taken for another's. Both are version 1. */
#pragma once

#include "content/catalog/catalog.h"
#include "content/catalog/stock/planner.h"

typedef struct task_result {
    GArray *cards;
    int64_t started_ms, ended_ms, explored;
    double cpu_s;
} task_result;

/* The work, which lacks only its "task", a number that makes its seed its own. */
json_t *task_describe(const catalog *self, const catalog_kind *kind, const stock_order *order,
                      double time_limit_s);
bool task_run(const char *path, throng_error *error);
/* Replays every solution, and solves a sample again to see that they are the shortest. */
bool task_verify(const catalog_kind *kind, const char *path, const json_t *work,
                 task_result *result, throng_error *error);
