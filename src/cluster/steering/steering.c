/* One step of steering, and the log of its actions. */
#include "cluster/steering/state.h"

enum { REMINDER_S = 60, SHORTEST_FORECAST_STEP_S = 5, FORECAST_STEPS = 20 };

steering *steering_create(const steering_policy *policy, const loaded_game *game,
                          throng_director *director, uint32_t least_zones,
                          void (*log)(const char *line))
{
    steering *self = g_new0(steering, 1);
    self->policy = policy;
    self->game = game;
    self->director = director;
    self->least_zones = least_zones;
    self->log = log;
    self->servers = g_ptr_array_new_with_free_func(g_free);
    self->shards = g_ptr_array_new_with_free_func(g_free);
    /* From docs/benchmarks.md, until it has measured this game on these machines. */
    self->shard_costs = (cost_model){.guess = {0.05, 1, 0.3, 0}};
    self->mirror_costs = (cost_model){.guess = {0.2, 15}};
    costs_fit(&self->shard_costs, 0);
    costs_fit(&self->mirror_costs, 0);
    self->startup_s = SHORTEST_FORECAST_STEP_S;
    for (uint32_t index = 0; index <= MOST_HOSTERS; index++)
        self->hosters[index].slowdown = 1;
    for (uint32_t index = 0; index < policy->hoster_count; index++) {
        self->startup_s = fmax(self->startup_s, policy->hosters[index].startup_s);
        monitor_region(self, policy->hosters[index].region, true);
    }
    self->forecast_step_s = fmax(SHORTEST_FORECAST_STEP_S, self->startup_s / FORECAST_STEPS);
    return self;
}

void steering_destroy(steering *self)
{
    if (!self)
        return;
    planning_release(self);
    for (int index = 0; index < ACTIONS_KEPT; index++) {
        g_free(self->actions[index].what);
        g_free(self->actions[index].reason);
    }
    g_ptr_array_unref(self->servers);
    g_ptr_array_unref(self->shards);
    free(self->servers_by_id.entries);
    free(self->shards_by_id.entries);
    free(self->reservations.items);
    free(self->orders.items);
    free(self->queue.items);
    g_free(self);
}

void steering_record(steering *self, steering_event event, const char *reason, const char *what,
                     ...)
{
    logged_action *action = &self->actions[self->action_count++ % ACTIONS_KEPT];
    g_free(action->what);
    g_free(action->reason);
    va_list arguments;
    va_start(arguments, what);
    *action = (logged_action){.time_s = self->unix_s,
                              .event = event,
                              .what = g_strdup_vprintf(what, arguments),
                              .reason = g_strdup(reason)};
    va_end(arguments);
    if (self->log) {
        g_autofree char *line = g_strdup_printf("%s: %s", action->what, reason);
        self->log(line);
    }
}

void steering_record_once_a_minute(steering *self, steering_event event, const char *reason,
                                   const char *what)
{
    if (self->noted_s[event] && self->now_s < self->noted_s[event] + REMINDER_S)
        return;
    self->noted_s[event] = self->now_s;
    steering_record(self, event, reason, "%s", what);
}

steering_action steering_rule(steering *self, steering_event event, const char *reason)
{
    steering_action action = self->policy->rules[event];
    if (action == DO_LOG)
        steering_record_once_a_minute(self, event, reason, "only noted");
    return action == DO_LOG ? DO_NOTHING : action;
}

uint32_t cooldown_update(const steering *self, cooldown *wait, uint32_t wanted, uint32_t held)
{
    if (wanted >= held || !wait->since_s) {
        *wait = (cooldown){.since_s = self->now_s};
        return MAX(wanted, held);
    }
    wait->wanted = MAX(wait->wanted, wanted);
    if (self->now_s < wait->since_s + self->policy->calm_s)
        return held;
    uint32_t kept = MIN(wait->wanted, held);
    *wait = (cooldown){.since_s = self->now_s};
    return kept;
}

/* When a contract is broken, nothing waits for its usual pause. */
static void check_contracts(steering *self)
{
    g_autofree char *reason =
        self->too_slow || self->too_far
            ? g_strdup_printf("%u players get too few snapshots, and %u have too much latency",
                              self->too_slow, self->too_far)
            : NULL;
    bool relieves = reason && steering_rule(self, EVENT_CONTRACT_BROKEN, reason);
    self->is_urgent = relieves && self->too_slow;
    if (relieves)
        steering_record_once_a_minute(self, EVENT_CONTRACT_BROKEN, reason,
                                      "acting without the usual pauses");
}

static void advance_time(steering *self, double monotonic_s, double unix_s)
{
    bool is_first = !self->step_s;
    double elapsed_s = monotonic_s - self->monotonic_s;
    self->step_s = is_first ? 1 : CLAMP(elapsed_s, 0.01, 60);
    self->now_s = is_first ? unix_s : self->now_s + elapsed_s;
    self->monotonic_s = monotonic_s;
    self->unix_s = unix_s;
}

void steering_step(steering *self, double monotonic_s, double unix_s)
{
    if (!director_get_layout(self->director)->shards.count)
        return;
    advance_time(self, monotonic_s, unix_s);
    monitor_observe(self);
    scheduler_review(self);
    planning_forecast(self);
    self->is_acting = self->policy->enabled && director_can_act(self->director);
    if (!self->is_acting)
        return;
    check_contracts(self);
    broker_review(self);
    /* Mirrors first, so that they get what the hosters have: views cost more than progression, and
       every border adds traffic. */
    mirrors_steer(self);
    zones_steer(self);
    nodes_steer(self);
}
