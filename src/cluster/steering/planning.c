/* What to expect of each region's players, and so of each shard's load, until a new server could be
   ready. It goes by the crowd_forecaster's outlook, and by quick forecasts until there is one. */
#include "cluster/steering/state.h"

#include "forecast/ceiling.h"

/* A forecaster with little history is unsure, and must not double the fleet for it. One with a
   history may have been given the wrong one. */
static const double most_quick_growth = 1.5, most_growth = 3;
/* Of what others use of a hoster. An offer that proves too good only costs a failed start. */
static const double others_confidence = 0.8;
enum { OUTLOOK_KEPT_S = 60 };

static void observe(const steering *self, demand_forecast *view)
{
    double value = fmin(view->now, 1e12);
    if (view->forecaster && throng_forecaster_observe(view->forecaster, self->now_s, value))
        return;
    /* One that was stored while the wall clock was fast would learn nothing until that time. */
    throng_forecaster_destroy(view->forecaster);
    const throng_forecaster_options options = {.size = sizeof options,
                                               .predictor = THRONG_PREDICT_QUICK,
                                               .step_seconds = self->forecast_step_s,
                                               .horizon_seconds = self->policy->startup_s};
    view->forecaster = throng_forecaster_create(&options, NULL);
    throng_forecaster_observe(view->forecaster, self->now_s, value);
}

static void forecast_quickly(const steering *self, demand_forecast *view, double confidence,
                             bool is_due)
{
    double ahead_s = self->policy->startup_s;
    if (self->policy->confidence > 0 && is_due && (view->forecaster || view->now > 0)) {
        observe(self, view);
        double peak = ceiling_peak(view->forecaster, ahead_s, confidence, 0);
        view->rise = peak - view->now;
        view->likely_rise =
            fmin(throng_forecaster_predict(view->forecaster, ahead_s), peak) - view->now;
    }
    view->expected = view->forecaster
                         ? view->now + CLAMP(view->rise, 0, (most_quick_growth - 1) * view->now)
                         : view->now * (1 + self->policy->buffer);
}

bool planning_has_outlook(const steering *self, uint32_t region)
{
    return self->outlook.regions[region].is_known &&
           self->now_s < self->outlook.time_s + OUTLOOK_KEPT_S;
}

bool planning_has_subareas(const steering *self)
{
    return self->outlook.knows_subareas && self->now_s < self->outlook.time_s + OUTLOOK_KEPT_S;
}

static void forecast_region(steering *self, uint32_t region, bool is_due)
{
    demand_forecast *view = &self->regions[region].players;
    forecast_quickly(self, view, self->policy->confidence, is_due);
    if (!planning_has_outlook(self, region))
        return;
    /* The quick one has finer steps, so it is the first to see a rush begin. */
    double rush = fmin(view->likely_rise, view->expected - view->now);
    double rise = fmax(self->outlook.regions[region].rise, rush);
    view->expected = view->now + CLAMP(rise, 0, (most_growth - 1) * view->now);
}

/* Returns what the whole crowd may be multiplied by. */
static double forecast_regions(steering *self, bool is_due)
{
    for (uint32_t index = 0; index < self->region_count; index++)
        self->regions[index].players.now = self->regions[index].waiting;
    double playing = 0;
    EACH (server, each, self->servers) {
        if (each->role != PROCESS_MIRROR || !each->is_present)
            continue;
        self->regions[each->region].players.now += each->status->players;
        playing += each->status->players;
    }
    double expected = 0;
    for (uint32_t index = 0; index < self->region_count; index++) {
        forecast_region(self, index, is_due);
        expected += self->regions[index].players.expected;
    }
    return playing > 0 ? fmin(expected / playing, most_growth) : 1;
}

/* Replicas share a zone's crowd. */
static void add_awaited(const steering *self, shard_view *shard, cost_terms *terms)
{
    shard->awaited = 0;
    if (!self->awaited.count || shard->planned.role != SHARD_ZONE || shard->planned.closing ||
        shard->planned.instance)
        return;
    uint32_t replicas = 0;
    EACH (shard_view, other, self->shards)
        replicas += other->planned.role == SHARD_ZONE && !other->planned.closing &&
                    layout_is_same_zone(&other->planned, &shard->planned);
    for (uint32_t index = 0; index < self->awaited.count; index++) {
        const awaited_crowd *crowd = &self->awaited.items[index];
        if (!rectangle_holds(shard->planned.region, crowd->middle))
            continue;
        double own = crowd->players / replicas;
        shard->awaited += own;
        terms->of[COST_PLAYERS] += own / 1e3;
        terms->of[COST_CROWDING] +=
            own * (crowd->players + 2.0 * self->cells[crowd->cell].players) / 1e6;
    }
}

/* The measured cost is the better guide to the present, and the model to the change. */
static double load_with(const steering *self, const shard_view *shard, cost_terms terms)
{
    const cost_model *costs = &self->shard_costs;
    double added_ms = costs_predict(costs, terms) - costs_predict(costs, shard->terms);
    double cpu = shard->work.cpu + added_ms * 1e3 / self->game->tick_us;
    return fmax(shard->load, fmax(cpu / self->policy->busy,
                                  terms.of[COST_PLAYERS] * 1e3 / self->policy->players_per_shard));
}

/* Each zone must be ready for what may come to its subareas. Those bounds are not all reached at
   once, so the nodes need only be ready for what may come to the whole world. */
static void forecast_shards(steering *self, double world_growth)
{
    double even[COUNT_OF(self->growth)]; /* Only the open world has subareas. */
    for (size_t index = 0; index < COUNT_OF(self->growth); index++) {
        even[index] = world_growth;
        self->growth[index] = planning_has_subareas(self)
                                  ? CLAMP(self->outlook.subarea_growth[index], 1, most_growth)
                                  : world_growth;
    }
    self->node_load = 0;
    self->expected_node_load = 0;
    EACH (shard_view, shard, self->shards) {
        cost_terms terms =
            monitor_shard_terms(self, shard, shard->planned.instance ? even : self->growth);
        double unannounced = load_with(self, shard, terms);
        add_awaited(self, shard, &terms);
        shard->expected = load_with(self, shard, terms);
        self->node_load += shard->load;
        self->expected_node_load += shard->load * world_growth + shard->expected - unannounced;
    }
}

static void add_to_history(steering *self)
{
    history_point point = {.time_s = self->unix_s};
    for (uint32_t index = 0; index < self->region_count; index++) {
        point.players += self->regions[index].players.now;
        point.expected += self->regions[index].players.expected + self->regions[index].awaited;
    }
    EACH (server, each, self->servers) {
        point.servers += each->phase != STOPPED;
        point.capacity += each->phase == SERVING ? each->capacity : 0;
    }
    self->history[self->history_count++ % HISTORY_KEPT] = point;
}

void planning_forecast(steering *self)
{
    bool is_due = self->now_s - self->forecast_s >= self->forecast_step_s;
    double world_growth = forecast_regions(self, is_due);
    for (uint32_t index = 0; index < self->policy->hoster_count; index++)
        forecast_quickly(self, &self->hosters[index].others, others_confidence, is_due);
    reservations_review(self);
    forecast_shards(self, world_growth);
    if (is_due) {
        self->forecast_s = self->now_s;
        add_to_history(self);
    }
}

void steering_sample(const steering *self, crowd_sample *sample)
{
    *sample = (crowd_sample){.time_s = self->now_s, .region_count = self->region_count};
    for (uint32_t index = 0; index < self->region_count; index++) {
        const region_view *region = &self->regions[index];
        memcpy(sample->regions[index].name, region->name, sizeof region->name);
        sample->regions[index].players = region->players.now;
    }
    for (uint32_t cell = 0; cell < COUNT_OF(self->cells); cell++)
        sample->subareas[subarea_of(cell)] += self->cells[cell].players;
}

void steering_note_outlook(steering *self, const crowd_outlook *outlook)
{
    self->outlook = *outlook;
}

void planning_release(steering *self)
{
    for (uint32_t index = 0; index < MOST_REGIONS; index++)
        throng_forecaster_destroy(self->regions[index].players.forecaster);
    for (uint32_t index = 0; index < MOST_HOSTERS; index++)
        throng_forecaster_destroy(self->hosters[index].others.forecaster);
}
