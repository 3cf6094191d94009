#include "cli/command.h"
#include "cli/output.h"
#include "cli/overlay/overlay.h"
#include "cli/overlay/scenario_flags.h"
#include "cli/progress.h"
#include "overlay/sim/experiment.h"

typedef struct run_state {
    progress bar;
} run_state;

static void show_progress(void *context, double fraction)
{
    progress_show(&((run_state *)context)->bar, fraction);
}

static measures run(const scenario *plan, strategy_kind strategy)
{
    scenario variant = *plan;
    variant.strategy = strategy;
    run_state state = {.bar.label = strategy_names[strategy]};
    measures result = experiment_run(&variant, &(experiment_hooks){show_progress, NULL, &state});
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
    json_object_update_new(
        all, json_pack("{sf sf sf sf sf sf}", "delivered_exactly", result->delivered_exactly,
                       "transient_failures", result->transient_failures, "bytes_per_peer_second",
                       result->bytes, "datagrams_per_peer_second", result->datagrams,
                       "mean_contacts", result->mean_contacts, "join_seconds",
                       result->join_seconds));
    if (plan->crash > 0)
        json_object_set_new(all, "repair_seconds",
                            result->repair_seconds < 0 ? json_null()
                                                       : json_real(result->repair_seconds));
    return all;
}

static json_t *compare(const scenario *plan, const measures *chosen)
{
    scenario uncrashed = *plan;
    uncrashed.crash = 0;
    json_t *rows = json_array();
    for (strategy_kind strategy = 0; strategy < STRATEGY_COUNT; strategy++) {
        if (strategy == STRATEGY_OPTIMAL && plan->peers > SCENARIO_MAX_PEERS_FOR_ORACLES)
            continue;
        measures result = strategy == plan->strategy ? *chosen : run(&uncrashed, strategy);
        json_array_append_new(rows, describe_routing(strategy, &result));
    }
    return rows;
}

static int simulate(const scenario_flags *flags, const scenario *plan)
{
    measures chosen = run(plan, plan->strategy);
    json_t *result = describe(plan, &chosen);
    if (flags->compare || flags->report)
        json_object_set_new(result, "comparison", compare(plan, &chosen));
    output_result(result, flags->json);
    return EXIT_SUCCESS;
}

int overlay_simulate_command(int argc, char **argv)
{
    scenario_flags flags;
    scenario plan = {0};
    int status = EXIT_USAGE;
    if (scenario_flags_parse(&flags, argc, argv) && scenario_flags_apply(&flags, &plan))
        status = simulate(&flags, &plan);
    scenario_free(&plan);
    scenario_flags_free(&flags);
    return status;
}
