#include "content/catalog/stock/planner.h"

#include <math.h>

#define USE_QUANTILE 0.8
/* A recipe is spent at a level when so few of its finds are both new and of that level. */
#define LEAST_USEFUL 0.02

enum { MINUTE_S = 60, SHORTEST_NOTICE_S = 10, SMALLEST_TASK = 20 };

throng_forecaster *planner_forecaster(double horizon_s)
{
    throng_forecaster_options options = {.size = sizeof options,
                                         .predictor = THRONG_PREDICT_QUICK,
                                         .step_seconds = MINUTE_S,
                                         .horizon_seconds = horizon_s};
    return throng_forecaster_create(&options, NULL);
}

double planner_expect(const throng_forecaster *use, double horizon_s, double this_minute)
{
    size_t minutes = (size_t)ceil(horizon_s / MINUTE_S);
    g_autofree double *path = g_new(double, minutes);
    throng_forecaster_path(use, USE_QUANTILE, path, minutes);
    double expected = 0;
    for (size_t minute = 0; minute < minutes; minute++)
        expected += path[minute];
    /* A rush that began within this minute is in no forecast yet. */
    return MAX(expected, this_minute * MIN(minutes, 3));
}

static double shortfall_with(const planner_input *input, uint32_t level, double coming)
{
    const level_stock *stock = &input->levels[level];
    double missing = stock->reserve + input->expected * stock->share - stock->fresh - coming;
    if (missing >= (input->tops_up ? 1 : MAX(stock->reserve / 2, 1)))
        return missing;
    return stock->lacks_variety && coming == 0 ? stock->reserve : 0;
}

double planner_shortfall(const planner_input *input, uint32_t level)
{
    return shortfall_with(input, level, 0);
}

typedef struct recipe_pick {
    int best, untried; /* -1 for none. */
} recipe_pick;

static recipe_pick pick_recipe(const planner_input *input, uint32_t level)
{
    recipe_pick pick = {.best = -1, .untried = -1};
    double best_rate = 0;
    for (int index = (int)input->book.count - 1; index >= 0; index--) {
        const recipe *method = &input->book.recipes[index];
        const recipe_yield *yield = &input->yields[index][level];
        if (level < method->lowest || level > method->highest)
            continue;
        if (yield->cpu_s == 0) {
            pick.untried = index;
        } else if (yield->added[level] > LEAST_USEFUL * yield->found &&
                   yield->added[level] / yield->cpu_s > best_rate) {
            best_rate = yield->added[level] / yield->cpu_s;
            pick.best = index;
        }
    }
    return pick;
}

/* Returns the number of tasks, and adds what they should find at every level to `coming`. */
static uint32_t order_measured(const planner_input *input, uint32_t level, int best, double missing,
                               stock_plan *plan, double *coming)
{
    const recipe_yield *yield = &input->yields[best][level];
    double finds = MAX(1.1 * missing * yield->found / yield->added[level], SMALLEST_TASK);
    double finds_a_task =
        CLAMP(input->task_s * yield->found / yield->cpu_s, 1, input->task_puzzles);
    uint32_t tasks = (uint32_t)MIN(ceil(finds / finds_a_task), input->most_tasks_a_level);
    uint32_t count = (uint32_t)ceil(MIN(finds / tasks, finds_a_task));
    for (uint32_t task = 0; task < tasks; task++)
        *ARRAY_PUSH(plan->orders) = (stock_order){.method = input->book.recipes[best],
                                                  .level = level,
                                                  .count = count,
                                                  .cpu_s = count * yield->cpu_s / yield->found};
    for (uint32_t other = level; other <= CATALOG_MAX_LEVEL; other++)
        coming[other] += (double)tasks * count * yield->added[other] / yield->found;
    return tasks;
}

/* Until a level is down to half its reserve. */
static double seconds_left(const planner_input *input, uint32_t level)
{
    const level_stock *stock = &input->levels[level];
    double use_a_second = input->expected * stock->share / input->horizon_s;
    return (stock->fresh - stock->reserve / 2) / MAX(use_a_second, 1e-9);
}

/* The requests that a level can still meet, counting those for other levels too. */
static double cover(const level_stock *stock)
{
    return (stock->fresh + 1) / (stock->share + 1e-6);
}

static int compare_urgency(const void *first, const void *second, void *input)
{
    const level_stock *levels = ((const planner_input *)input)->levels;
    double difference = cover(&levels[((const stock_order *)first)->level]) -
                        cover(&levels[((const stock_order *)second)->level]);
    return (difference > 0) - (difference < 0);
}

/* Enough to be done in half the time that is left. */
static uint32_t count_workers(const planner_input *input, const stock_plan *plan)
{
    double cpu_s = 0;
    double left_s = input->horizon_s;
    for (uint32_t index = 0; index < plan->orders.count; index++) {
        const stock_order *order = &plan->orders.items[index];
        cpu_s += isnan(order->cpu_s) ? input->task_s : order->cpu_s;
        left_s = MIN(left_s, seconds_left(input, order->level));
    }
    double workers = ceil(2 * cpu_s / MAX(left_s, SHORTEST_NOTICE_S));
    return (uint32_t)MIN(workers, MIN(input->most_workers, plan->orders.count));
}

/* From the lowest level up, because a task also finds puzzles above the level that it aims at. */
stock_plan planner_plan(const planner_input *input)
{
    stock_plan plan = {0};
    double coming[CATALOG_MAX_LEVEL + 1] = {0};
    for (uint32_t level = 1; level <= CATALOG_MAX_LEVEL; level++) {
        double missing = shortfall_with(input, level, coming[level]);
        if (missing == 0)
            continue;
        recipe_pick pick = pick_recipe(input, level);
        uint32_t tasks =
            pick.best < 0 ? 0 : order_measured(input, level, pick.best, missing, &plan, coming);
        /* A trial is worth its cost if nothing else works, or beside an order that is large. */
        if (pick.untried >= 0 && tasks != 1) {
            uint32_t count = (uint32_t)CLAMP(missing, SMALLEST_TASK, input->task_puzzles);
            *ARRAY_PUSH(plan.orders) = (stock_order){.method = input->book.recipes[pick.untried],
                                                     .level = level,
                                                     .count = count,
                                                     .cpu_s = NAN};
        }
    }
    g_qsort_with_data(plan.orders.items, (int)plan.orders.count, sizeof *plan.orders.items,
                      compare_urgency, (void *)input);
    plan.workers = count_workers(input, &plan);
    return plan;
}
