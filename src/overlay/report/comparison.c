#include "overlay/report/comparison.h"

#include "base/progress.h"
#include "overlay/report/pictures.h"

typedef struct run_state {
    progress bar;
    report *page;
} run_state;

static void show_progress(void *context, double fraction)
{
    progress_show(&((run_state *)context)->bar, fraction);
}

static void draw_world(void *context, const population *world)
{
    pictures_add_world(((run_state *)context)->page, world);
}

/* `page` may be NULL. */
static measures run(const scenario *plan, strategy_kind strategy, report *page)
{
    scenario variant = *plan;
    variant.strategy = strategy;
    variant.crash = strategy == plan->strategy ? plan->crash : 0;
    run_state state = {.bar = {.label = strategy_names[strategy]}, .page = page};
    bool draws = page && strategy == STRATEGY_DONUT;
    experiment_hooks hooks = {
        .progress = show_progress, .inspect = draws ? draw_world : NULL, .context = &state};
    measures result = experiment_run(&variant, &hooks);
    progress_clear(&state.bar);
    return result;
}

/* The columns of the comparison. */
static json_t *describe_routing(strategy_kind strategy, const measures *result)
{
    return json_pack("{ss sf sf sf sf sf sf}", "shortcuts", strategy_names[strategy], "mean_hops",
                     result->mean_hops, "mean_latency_ms", result->mean_latency_ms, "delivered",
                     result->delivered, "mean_shortcuts", result->mean_shortcuts,
                     "map_bytes_per_peer_second", result->map_bytes,
                     "sampling_bytes_per_peer_second", result->sampling_bytes);
}

static json_t *describe(const scenario *plan, const measures *result)
{
    json_t *all = json_pack("{si sI}", "peers", plan->peers, "seed", (json_int_t)plan->seed);
    json_object_update_new(all, describe_routing(plan->strategy, result));
    json_object_update_new(all, json_pack("{sf sf sf sf sf sf}", "delivered_exactly",
                                          result->delivered_exactly, "transient_failures",
                                          result->transient_failures, "bytes_per_peer_second",
                                          result->bytes, "datagrams_per_peer_second",
                                          result->datagrams, "mean_contacts", result->mean_contacts,
                                          "join_seconds", result->join_seconds));
    if (plan->crash > 0)
        json_object_set_new(all, "repair_seconds",
                            result->repair_seconds < 0 ? json_null()
                                                       : json_real(result->repair_seconds));
    return all;
}

static json_t *compare(const scenario *plan, const measures *chosen, report *page)
{
    uint32_t count =
        plan->peers <= SCENARIO_MAX_PEERS_FOR_ORACLES ? STRATEGY_COUNT : STRATEGY_OPTIMAL;
    measures results[STRATEGY_COUNT];
    json_t *rows = json_array();
    for (strategy_kind strategy = 0; strategy < count; strategy++) {
        results[strategy] = strategy == plan->strategy ? *chosen : run(plan, strategy, page);
        json_array_append_new(rows, describe_routing(strategy, &results[strategy]));
    }
    if (page) {
        pictures_add_faults(page, plan, chosen);
        pictures_add_comparison(page, results, count);
        report_add_table(page, NULL, json_incref(rows));
    }
    return rows;
}

json_t *comparison_run(const scenario *plan, bool compares, report *page)
{
    measures chosen = run(plan, plan->strategy, page);
    json_t *result = describe(plan, &chosen);
    if (compares || page)
        json_object_set_new(result, "comparison", compare(plan, &chosen, page));
    return result;
}
