/* One step of steering. */
#include "cluster/steering/state.h"

enum { SHORTEST_FORECAST_STEP_S = 5, FORECAST_STEPS = 20 };

/* A player costs a zone 0.14 µs more for each thousand to the km² around them. Cells that are
   narrower than a player's reach exaggerate that density. */
static double guess_crowding(const loaded_game *game)
{
    const throng_box *bounds = throng_geometry_bounds(game->geometry);
    double cell_m2 = (double)(bounds->max.x - bounds->min.x) * (bounds->max.y - bounds->min.y) /
                     (WORLD_CELLS * WORLD_CELLS);
    return 0.14 / (fmax(cell_m2, fmax(1, pow(2 * game->reach, 2))) / 1e6);
}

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
    /* From the benchmarks, until it has measured this game on these machines. */
    self->shard_costs = (cost_model){.guess = {0.05, 1, 0.3, guess_crowding(game)}};
    self->mirror_costs = (cost_model){.guess = {0.2, 15}};
    costs_fit(&self->shard_costs, 0);
    costs_fit(&self->mirror_costs, 0);
    for (uint32_t index = 0; index <= MOST_HOSTERS; index++)
        self->hosters[index].slowdown = 1;
    for (uint32_t index = 0; index < policy->hoster_count; index++)
        self->hosters[index].region = regions_add(self, policy->hosters[index].region);
    self->forecast_step_s = fmax(SHORTEST_FORECAST_STEP_S, policy->startup_s / FORECAST_STEPS);
    return self;
}

void steering_take_game(steering *self, const loaded_game *game)
{
    self->game = game;
}

void steering_destroy(steering *self)
{
    if (!self)
        return;
    planning_release(self);
    g_queue_clear_full(&self->actions, actions_free);
    g_ptr_array_unref(self->servers);
    g_ptr_array_unref(self->shards);
    free(self->servers_by_id.entries);
    free(self->shards_by_id.entries);
    free(self->reservations.items);
    free(self->awaited.items);
    free(self->holds.items);
    free(self->orders.items);
    free(self->queue.items);
    g_free(self);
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
    self->began_s = is_first ? self->now_s : self->began_s;
    self->monotonic_s = monotonic_s;
    self->unix_s = unix_s;
}

void steering_step(steering *self, double monotonic_s, double unix_s)
{
    advance_time(self, monotonic_s, unix_s);
    if (!director_get_layout(self->director)->shards.count)
        return;
    monitor_observe(self);
    regions_review(self);
    holds_review(self);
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
