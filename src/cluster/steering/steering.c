/* One step of steering, and the log of its actions. */
#include "cluster/steering/state.h"

enum { REMINDER_S = 60, SHORTEST_FORECAST_STEP_S = 5, FORECAST_STEPS = 20 };

steering *steering_create(const steering_policy *policy, const loaded_game *game,
                          throng_director *director, uint32_t least_zones,
                          void (*log)(const char *line))
{
    steering *pilot = g_new0(steering, 1);
    pilot->policy = policy;
    pilot->game = game;
    pilot->director = director;
    pilot->least_zones = least_zones;
    pilot->log = log;
    pilot->servers = g_ptr_array_new_with_free_func(g_free);
    pilot->shards = g_ptr_array_new_with_free_func(g_free);
    /* From docs/benchmarks.md, until it has measured this game on these machines. */
    pilot->shard_costs = (cost_model){{0.05, 1, 0.3, 0}, {0.05, 1, 0.3, 0}};
    pilot->mirror_costs = (cost_model){{0.2, 15}, {0.2, 15}};
    pilot->startup_s = SHORTEST_FORECAST_STEP_S;
    for (uint32_t index = 0; index <= MOST_HOSTERS; index++)
        pilot->hosters[index].slowdown = 1;
    for (uint32_t index = 0; index < policy->hoster_count; index++) {
        pilot->startup_s = fmax(pilot->startup_s, policy->hosters[index].startup_s);
        monitor_region(pilot, policy->hosters[index].region, true);
    }
    pilot->forecast_step_s = fmax(SHORTEST_FORECAST_STEP_S, pilot->startup_s / FORECAST_STEPS);
    return pilot;
}

void steering_destroy(steering *pilot)
{
    if (!pilot)
        return;
    planning_release(pilot);
    for (int index = 0; index < ACTIONS_KEPT; index++) {
        g_free(pilot->actions[index].what);
        g_free(pilot->actions[index].reason);
    }
    g_ptr_array_unref(pilot->servers);
    g_ptr_array_unref(pilot->shards);
    free(pilot->servers_by_id.entries);
    free(pilot->shards_by_id.entries);
    free(pilot->reservations.items);
    free(pilot->orders.items);
    free(pilot->queue.items);
    g_free(pilot);
}

void steering_record(steering *pilot, steering_event event, const char *reason, const char *what,
                     ...)
{
    logged_action *action = &pilot->actions[pilot->action_count++ % ACTIONS_KEPT];
    g_free(action->what);
    g_free(action->reason);
    va_list arguments;
    va_start(arguments, what);
    *action = (logged_action){.time_s = pilot->unix_s,
                              .event = event,
                              .what = g_strdup_vprintf(what, arguments),
                              .reason = g_strdup(reason)};
    va_end(arguments);
    if (pilot->log) {
        g_autofree char *line = g_strdup_printf("%s: %s", action->what, reason);
        pilot->log(line);
    }
}

void steering_remark(steering *pilot, steering_event event, const char *reason, const char *what)
{
    if (pilot->noted_s[event] && pilot->now_s < pilot->noted_s[event] + REMINDER_S)
        return;
    pilot->noted_s[event] = pilot->now_s;
    steering_record(pilot, event, reason, "%s", what);
}

steering_action steering_rule(steering *pilot, steering_event event, const char *reason)
{
    steering_action action = pilot->policy->rules[event];
    if (action == DO_LOG)
        steering_remark(pilot, event, reason, "only noted");
    return action == DO_LOG ? DO_NOTHING : action;
}

uint32_t ebb_update(const steering *pilot, ebb *tide, uint32_t wanted, uint32_t held)
{
    if (wanted >= held || !tide->since_s) {
        *tide = (ebb){pilot->now_s};
        return MAX(wanted, held);
    }
    tide->wanted = MAX(tide->wanted, wanted);
    if (pilot->now_s < tide->since_s + pilot->policy->calm_s)
        return held;
    uint32_t kept = MIN(tide->wanted, held);
    *tide = (ebb){pilot->now_s};
    return kept;
}

/* When a contract is broken, nothing waits for its usual pause. */
static void check_contracts(steering *pilot)
{
    g_autofree char *reason =
        pilot->too_slow || pilot->too_far
            ? g_strdup_printf("%u players get too few snapshots, and %u have too much latency",
                              pilot->too_slow, pilot->too_far)
            : NULL;
    bool relieves = reason && steering_rule(pilot, EVENT_CONTRACT_BROKEN, reason);
    pilot->is_urgent = relieves && pilot->too_slow;
    if (relieves)
        steering_remark(pilot, EVENT_CONTRACT_BROKEN, reason, "acting without the usual pauses");
}

static void advance_time(steering *pilot, double monotonic_s, double unix_s)
{
    bool is_first = !pilot->step_s;
    double elapsed_s = monotonic_s - pilot->monotonic_s;
    pilot->step_s = is_first ? 1 : CLAMP(elapsed_s, 0.01, 60);
    pilot->now_s = is_first ? unix_s : pilot->now_s + elapsed_s;
    pilot->monotonic_s = monotonic_s;
    pilot->unix_s = unix_s;
}

void steering_step(steering *pilot, double monotonic_s, double unix_s)
{
    if (!director_get_layout(pilot->director)->shards.count)
        return;
    advance_time(pilot, monotonic_s, unix_s);
    monitor_observe(pilot);
    scheduler_review(pilot);
    planning_forecast(pilot);
    pilot->is_acting = pilot->policy->enabled && director_can_act(pilot->director);
    if (!pilot->is_acting)
        return;
    check_contracts(pilot);
    broker_review(pilot);
    /* Mirrors first, so that they get what the hosters have: views cost more than progression, and
       every border adds traffic. */
    mirrors_steer(pilot);
    zones_steer(pilot);
    nodes_steer(pilot);
}
