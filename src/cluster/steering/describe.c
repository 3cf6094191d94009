/* What steering knows, as JSON for the console. */
#include "cluster/steering/state.h"

static json_t *rounded(double value)
{
    return isfinite(value) ? json_real(round(value * 1000) / 1000) : json_null();
}

static json_t *time_of(double unix_s)
{
    g_autoptr(GDateTime) moment = g_date_time_new_from_unix_utc((gint64)unix_s);
    g_autofree char *text = moment ? g_date_time_format_iso8601(moment) : NULL;
    return text ? json_string(text) : json_null();
}

static json_t *describe_shards(const steering *self)
{
    json_t *shards = json_array();
    EACH (shard_view, shard, self->shards) {
        const layout_shard *planned = &shard->planned;
        const throng_box *bounds = areas_bounds(&self->game->areas, planned->instance);
        const rectangle area = planned->region;
        json_array_append_new(
            shards,
            json_pack("{sI ss s[ffff] sI sb sb sI sI so so so ss?}", "id", (json_int_t)planned->id,
                      "role", areas_role_name(&self->game->areas, planned), "region",
                      fmaxf(area.min_x, bounds->min.x), fmaxf(area.min_y, bounds->min.y),
                      fminf(area.max_x, bounds->max.x), fminf(area.max_y, bounds->max.y), "node",
                      (json_int_t)planned->node, "closing", planned->closing, "full",
                      planned->is_full, "players", (json_int_t)shard->players, "entities",
                      (json_int_t)shard->entities, "tick_ms",
                      rounded(shard->work.wall * self->game->tick_us / 1e3), "load",
                      rounded(shard->load), "expected", rounded(shard->expected), "area",
                      areas_label(&self->game->areas, planned->instance)));
    }
    return shards;
}

static json_t *describe_servers(const steering *self)
{
    static const char *const phases[] = {"starting", "serving", "draining", "stopped"};
    json_t *servers = json_array();
    EACH (server, each, self->servers) {
        if (each->phase == STOPPED)
            continue;
        bool is_mirror = each->role == PROCESS_MIRROR;
        json_t *described = json_pack(
            "{sI ss ss ss? so so so sI}", "id", (json_int_t)each->id, "role",
            is_mirror ? "mirror" : "node", "state", phases[each->phase], "hoster",
            each->hoster == NO_HOSTER ? NULL : self->policy->hosters[each->hoster].name, "load",
            rounded(each->load), "tick_ms", rounded(each->work.wall * self->game->tick_us / 1e3),
            "cpu", rounded(each->cpu), "memory_bytes", (json_int_t)each->memory_bytes);
        /* A director that is cut off from the log hears nobody. */
        bool is_heard =
            director_can_act(self->director) && director_hears(self->director, each->id);
        json_object_set_new(described, "silent", json_boolean(each->id && !is_heard));
        json_object_update_new(
            described,
            is_mirror ? json_pack("{ss sI sI so sI sI}", "region", self->regions[each->region].name,
                                  "players",
                                  (json_int_t)(each->players - MIN(each->promised, each->players)),
                                  "capacity", (json_int_t)each->capacity, "bytes_per_second",
                                  rounded(each->bytes_a_second), "latency_ms",
                                  (json_int_t)each->quality.latency_ms, "shed_percent",
                                  (json_int_t)each->quality.shed_percent)
                      : json_pack("{sI}", "shards", (json_int_t)each->shards));
        json_array_append_new(servers, described);
    }
    return servers;
}

static json_t *describe_hosters(const steering *self)
{
    json_t *hosters = json_array();
    for (uint32_t index = 0; index < self->policy->hoster_count; index++) {
        const hoster_policy *pool = &self->policy->hosters[index];
        const hoster_view *view = &self->hosters[index];
        json_array_append_new(hosters, json_pack("{ss ss sf sI sI sI so ss}", "name", pool->name,
                                                 "region", pool->region, "price", pool->price,
                                                 "capacity", (json_int_t)pool->capacity, "servers",
                                                 (json_int_t)view->servers, "offer",
                                                 (json_int_t)broker_offer(self, index), "slowdown",
                                                 rounded(view->slowdown), "state",
                                                 self->now_s < view->avoid_until_s ? "failing"
                                                 : view->is_slow                   ? "slow"
                                                                                   : "ready"));
    }
    return hosters;
}

static json_t *describe_actions(const steering *self)
{
    json_t *actions = json_array();
    for (const GList *link = self->actions.tail; link; link = link->prev) {
        const logged_action *action = link->data;
        json_array_append_new(actions,
                              json_pack("{so ss ss ss ss}", "time", time_of(action->time_s),
                                        "event", action->event, "author", action->author, "action",
                                        action->what, "reason", action->reason));
    }
    return actions;
}

static json_t *describe_holds(const steering *self)
{
    json_t *holds = json_array();
    for (uint32_t index = 0; index < self->holds.count; index++) {
        const operator_hold *hold = &self->holds.items[index];
        json_array_append_new(holds,
                              json_pack("{sI ss ss so}", "shard", (json_int_t)hold->shard, "keeps",
                                        hold_names[hold->kind], "author", hold->author, "until",
                                        time_of(hold->until_s - self->now_s + self->unix_s)));
    }
    return holds;
}

static const char *forecast_name(const steering *self, uint32_t region)
{
    if (self->policy->confidence == 0)
        return "none";
    return planning_has_outlook(self, region) ? throng_predictor_name(self->policy->predictor)
                                              : "quick";
}

static json_t *describe_regions(const steering *self)
{
    json_t *regions = json_array();
    for (uint32_t index = 0; index < self->region_count; index++) {
        const region_view *region = &self->regions[index];
        json_array_append_new(regions, json_pack("{ss sf sf ss so}", "name", region->name,
                                                 "players", region->players.now, "expected",
                                                 round(region->players.expected + region->awaited),
                                                 "forecast", forecast_name(self, index), "log_ms",
                                                 rounded(region->log_ms)));
    }
    return regions;
}

static json_t *describe_history(const steering *self)
{
    json_t *history = json_array();
    for (uint64_t back = MIN(self->history_count, HISTORY_KEPT); back > 0; back--) {
        const history_point *point = &self->history[(self->history_count - back) % HISTORY_KEPT];
        json_array_append_new(history,
                              json_pack("{sf sf sf sf sf}", "time", round(point->time_s), "players",
                                        point->players, "expected", round(point->expected),
                                        "capacity", point->capacity, "servers", point->servers));
    }
    return history;
}

static json_t *describe_map(const steering *self)
{
    const throng_box *bounds = throng_geometry_bounds(self->game->geometry);
    json_t *cells = json_array();
    for (int cell = 0; cell < WORLD_CELLS * WORLD_CELLS; cell++) {
        if (self->cells[cell].entities)
            json_array_append_new(cells, json_pack("[iiII]", cell % WORLD_CELLS, cell / WORLD_CELLS,
                                                   (json_int_t)self->cells[cell].players,
                                                   (json_int_t)self->cells[cell].entities));
    }
    return json_pack("{s[ffff] si so}", "bounds", bounds->min.x, bounds->min.y, bounds->max.x,
                     bounds->max.y, "side", WORLD_CELLS, "cells", cells);
}

json_t *steering_describe_reservations(const steering *self, bool are_events)
{
    json_t *list = json_array();
    for (uint32_t index = 0; index < self->reservations.count; index++) {
        const reservation *held = &self->reservations.items[index];
        if (held->is_event != are_events)
            continue;
        json_t *described = json_pack("{ss ss sI so so}", "name", held->name, "region",
                                      held->region, "players", (json_int_t)held->players, "from",
                                      time_of(held->from_s), "until", time_of(held->until_s));
        if (!are_events)
            json_object_set_new(described, "taken", json_integer(held->taken));
        else if (held->radius > 0)
            json_object_update_new(described, json_pack("{sf sf sf}", "x", held->x, "y", held->y,
                                                        "radius", held->radius));
        json_array_append_new(list, described);
    }
    return list;
}

json_t *steering_describe(const steering *self)
{
    const double *shard = self->shard_costs.line.weights;
    json_t *costs = json_pack(
        "{so so so so}", "mirror_player", rounded(self->mirror_costs.line.weights[COST_PLAYERS]),
        "shard_player", rounded(shard[COST_PLAYERS]), "shard_entity", rounded(shard[COST_OTHERS]),
        "shard_thousand_pairs", rounded(shard[COST_CROWDING]));
    json_t *contracts =
        json_pack("{sI sI sI sf so sI}", "open", (json_int_t)self->contracts, "too_slow",
                  (json_int_t)self->too_slow, "too_far", (json_int_t)self->too_far, "held",
                  self->contract_s ? 1 - self->broken_s / self->contract_s : 1, "latency_ms",
                  rounded(self->latency_ms), "queued", (json_int_t)self->queue.count);
    return json_pack(
        "{ss sb sf sb so so so so so so so so so so so so}", "world", self->game->name, "steering",
        self->is_acting, "ahead_seconds", self->policy->startup_s, "spatial",
        planning_has_subareas(self), "regions", describe_regions(self), "holds",
        describe_holds(self), "events", steering_describe_reservations(self, true), "shards",
        describe_shards(self), "servers", describe_servers(self), "hosters", describe_hosters(self),
        "contracts", contracts, "reservations", steering_describe_reservations(self, false),
        "microseconds", costs, "actions", describe_actions(self), "history", describe_history(self),
        "map", describe_map(self));
}
