/* The stock planner against generating at a constant rate, over a crowd's history, a minute at a
   time. Generation is modelled: a task takes its share of a measured yield, and a minute to start.
 */
#include "base/error.h"
#include "base/random.h"
#include "bench/catalog/catalog.h"
#include "content/catalog/catalog.h"
#include "content/catalog/stock/planner.h"
#include "forecast/input/series.h"

#include <math.h>

enum { DAY = 24 * 60, LEARNING_DAYS = 7, MADE_UP_DAYS = 28, MOST_DAYS = 60, LEVEL = 15 };
enum { MINUTES_A_PUZZLE = 20, HORIZON_S = 600, TASK_S = 60, RESERVE_MINUTES = 10 };

/* Of 7x7 boards with 8 pins and 15 to 21 slides, on a slow core: see `./dev bench puzzle`. */
#define PUZZLES_A_CPU_SECOND 54.0

typedef ARRAY(double) demand;

/* Days that peak at twice their trough, busier weekends, and a release in the third week. */
static void make_up_crowd(uint64_t seed, demand *asked)
{
    rng random = random_stream(seed, 3);
    for (int minute = 0; minute < MADE_UP_DAYS * DAY; minute++) {
        double day = (double)minute / DAY;
        double players = 120000 * (1 + sin(2 * M_PI * day) / 3) * (fmod(day, 7) >= 5 ? 1.15 : 1);
        players *= day >= 16 ? 1 + 0.4 * exp((16 - day) / 5) : 1;
        *ARRAY_PUSH(*asked) = players * (1 + 0.02 * random_normal(&random)) / MINUTES_A_PUZZLE;
    }
}

/* Its last days. A gap keeps the count before it. */
static bool read_crowd(const char *path, demand *asked, throng_error *error)
{
    series_list list = {0};
    bool is_read = series_read_file(path, &(series_request){0}, &list, error);
    const series *crowd = list.items;
    double minutes = is_read ? (double)crowd->steps * crowd->step_s / 60 : 0;
    double players = 0;
    for (int64_t minute = 0; minute < (int64_t)minutes; minute++) {
        double counted = crowd->values[(size_t)((double)minute * 60 / crowd->step_s)];
        players = isnan(counted) ? players : counted;
        if (minutes - (double)minute <= MOST_DAYS * DAY)
            *ARRAY_PUSH(*asked) = players / MINUTES_A_PUZZLE;
    }
    series_list_release(&list);
    return is_read &&
           (asked->count > (LEARNING_DAYS + 1) * DAY ||
            error_set(error, THRONG_INVALID, "%s must span over %d days", path, LEARNING_DAYS + 1));
}

typedef struct warehouse {
    double fresh, most_fresh;
    double made, asked, unmet;
    uint32_t empty_minutes;
    double most_workers;
} warehouse;

static void pass_minute(warehouse *stock, double made, double asked)
{
    stock->fresh += made - asked;
    stock->made += made;
    stock->asked += asked;
    stock->unmet += MAX(-stock->fresh, 0);
    stock->empty_minutes += stock->fresh < 0;
    stock->fresh = MAX(stock->fresh, 0);
    stock->most_fresh = MAX(stock->most_fresh, stock->fresh);
    stock->most_workers = MAX(stock->most_workers, made / 60 / PUZZLES_A_CPU_SECOND);
}

static warehouse run_constant(const demand *asked, double reserve, double rate)
{
    warehouse stock = {reserve};
    for (uint32_t minute = LEARNING_DAYS * DAY; minute < asked->count; minute++)
        pass_minute(&stock, rate, asked->items[minute]);
    return stock;
}

static planner_input *new_planner_input(double reserve)
{
    planner_input *input = g_new0(planner_input, 1);
    input->levels[LEVEL] = (level_stock){.share = 1, .reserve = reserve};
    input->horizon_s = HORIZON_S;
    input->book = (recipe_book){.count = 1, .recipes = {{.lowest = LEVEL, .highest = LEVEL}}};
    recipe_yield *yield = &input->yields[0][LEVEL];
    yield->cpu_s = 1;
    yield->found = yield->added[LEVEL] = PUZZLES_A_CPU_SECOND;
    input->task_s = TASK_S;
    input->task_puzzles = 100000;
    input->most_tasks_a_level = 100000;
    input->most_workers = 100000;
    return input;
}

/* As a server does, it plans again when its last campaign has ended. */
static warehouse run_planner(const demand *asked, double reserve)
{
    g_autofree planner_input *input = new_planner_input(reserve);
    throng_forecaster *use = planner_forecaster(HORIZON_S);
    warehouse stock = {reserve};
    double ordered = 0;
    double rate = 0;
    for (uint32_t minute = 0; minute < asked->count; minute++) {
        double made = MIN(ordered, rate);
        if (minute >= LEARNING_DAYS * DAY && ordered == 0) {
            input->levels[LEVEL].fresh = stock.fresh;
            input->expected = planner_expect(use, HORIZON_S, 0);
            stock_plan plan = planner_plan(input);
            for (uint32_t index = 0; index < plan.orders.count; index++)
                ordered += plan.orders.items[index].count;
            rate = plan.workers * 60 * PUZZLES_A_CPU_SECOND;
            free(plan.orders.items);
        }
        ordered -= made;
        if (minute >= LEARNING_DAYS * DAY)
            pass_minute(&stock, made, asked->items[minute]);
        throng_forecaster_observe(use, 60.0 * minute, asked->items[minute]);
    }
    throng_forecaster_destroy(use);
    return stock;
}

static double least_rate_without_stock_outs(const demand *asked, double reserve)
{
    double total = 0;
    double rate = 0;
    for (uint32_t minute = LEARNING_DAYS * DAY; minute < asked->count; minute++) {
        total += asked->items[minute];
        rate = MAX(rate, (total - reserve + 1) / (minute - LEARNING_DAYS * DAY + 1));
    }
    return rate;
}

static json_t *policy_json(const char *policy, warehouse stock)
{
    return json_pack(
        "{ss si so so sI si}", "policy", policy, "stock_out_minutes", stock.empty_minutes,
        "unmet_percent", catalog_rounded(100 * stock.unmet / stock.asked), "cpu_hours",
        catalog_rounded(stock.made / PUZZLES_A_CPU_SECOND / 3600), "largest_stock",
        (json_int_t)stock.most_fresh, "most_workers", (int)ceil(stock.most_workers - 1e-6));
}

static json_t *compare_policies(const demand *asked)
{
    double mean = 0;
    double peak = 0;
    for (uint32_t minute = 0; minute < MIN(asked->count, LEARNING_DAYS * DAY); minute++) {
        mean += asked->items[minute] / (LEARNING_DAYS * DAY);
        peak = MAX(peak, asked->items[minute]);
    }
    double reserve = RESERVE_MINUTES * mean;
    double hindsight = least_rate_without_stock_outs(asked, reserve);
    return json_pack(
        "{si s[oooo]}", "days", asked->count / DAY - LEARNING_DAYS, "policies",
        policy_json("planner", run_planner(asked, reserve)),
        policy_json("constant, the first week's mean", run_constant(asked, reserve, mean)),
        policy_json("constant, the first week's peak", run_constant(asked, reserve, peak)),
        policy_json("constant, the least safe in hindsight",
                    run_constant(asked, reserve, hindsight)));
}

json_t *bench_stocking(const catalog_bench *bench, throng_error *error)
{
    demand asked = {0};
    if (!bench->crowd)
        make_up_crowd(bench->seed, &asked);
    json_t *figures =
        !bench->crowd || read_crowd(bench->crowd, &asked, error) ? compare_policies(&asked) : NULL;
    free(asked.items);
    return figures;
}
