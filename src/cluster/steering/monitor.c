/* Turns the statuses that the director has heard into loads, and learns costs from them. */
#include "cluster/steering/state.h"

static const double smoothing_s = 3, surcharge_smoothing_s = 20;
/* Of a mirror's limit, kept free for the noise in what a crowd costs. */
static const double headroom = 0.03;
/* Below this, so little is measured that a capacity worked out from it would be a guess. */
enum { LEAST_MIRROR_CAPACITY = 100 };
/* A mirror that has shed detail for so long may keep this share of its players, or at least so
 * many.
 */
static const double shedding_limit_s = 2, share_after_shedding = 0.85;
enum { LEAST_AFTER_SHEDDING = 20 };

static void measure(const steering *self, tick_share *work, const tick_stats *now)
{
    const tick_stats last = now->wall.count < work->last.wall.count ? (tick_stats){0} : work->last;
    work->is_fresh = now->wall.count > last.wall.count;
    if (!work->is_fresh)
        return;
    double span_us = (double)(now->wall.count - last.wall.count) * self->game->tick_us;
    double share = last.wall.count ? 1 - exp(-self->step_s / smoothing_s) : 1;
    work->cpu += share * ((double)(now->cpu_us - last.cpu_us) / span_us - work->cpu);
    work->wall +=
        share * ((double)(now->wall.total_us - last.wall.total_us) / span_us - work->wall);
    work->last = *now;
}

static double slowdown_of(const steering *self, uint32_t hoster)
{
    return self->hosters[hoster].is_slow ? self->hosters[hoster].slowdown : 1;
}

uint32_t monitor_mirror_capacity(const steering *self, uint32_t hoster)
{
    const steering_policy *policy = self->policy;
    const double *weights = self->mirror_costs.line.weights;
    double budget_ms = self->game->tick_us / 1e3 * policy->busy * (1 - headroom);
    budget_ms /= fmax(1, self->mirror_surcharge);
    double players = 1000 * (budget_ms / slowdown_of(self, hoster) - weights[COST_FIXED]) /
                     fmax(weights[COST_PLAYERS], 1e-3);
    players = fmax(players, LEAST_MIRROR_CAPACITY);
    if (hoster != NO_HOSTER && self->bytes_a_player > 0)
        players = fmin(players, policy->hosters[hoster].bandwidth / self->bytes_a_player);
    return steering_count(
        fmax(1, fmin(players, MIN(policy->players_per_mirror, self->game->max_players))));
}

uint32_t monitor_capacity_of(const steering *self, const server *mirror)
{
    uint32_t capacity = monitor_mirror_capacity(self, mirror->hoster);
    return self->now_s < mirror->ceiling_until_s ? MIN(capacity, mirror->ceiling) : capacity;
}

static server *find_server(steering *self, const process_status *status)
{
    server *found = id_map_get(&self->servers_by_id, status->id);
    if (found && found->phase != STARTING)
        return found;
    EACH (server, each, self->servers)
        found = status->tag && each->tag == status->tag ? each : found;
    if (!found) {
        found = g_new(server, 1);
        *found = (server){.tag = status->tag, .role = status->role, .hoster = NO_HOSTER};
        g_ptr_array_add(self->servers, found);
    }
    if (found->id)
        id_map_remove(&self->servers_by_id, found->id);
    found->id = status->id;
    id_map_put(&self->servers_by_id, found->id, found);
    if (status->role == PROCESS_MIRROR)
        found->region = regions_add(self, *status->region ? status->region : DEFAULT_REGION);
    if (found->phase == STARTING) {
        found->phase = SERVING;
        found->since_s = self->now_s;
        self->hosters[found->hoster].failures = 0;
    }
    return found;
}

static double rate_since(const steering *self, uint64_t *last, uint64_t now)
{
    double rate = *last && now >= *last ? (double)(now - *last) / self->step_s : 0;
    *last = now;
    return rate;
}

static server *observe_process(steering *self, uint32_t id, bool draining)
{
    const process_status *status = director_status_of(self->director, id);
    if (!status)
        return NULL;
    server *each = find_server(self, status);
    each->status = status;
    each->is_present = true;
    if (draining && each->phase == SERVING)
        each->phase = DRAINING;
    each->cpu = rate_since(self, &each->last_cpu_us, status->usage.cpu_us) / 1e6;
    each->memory_bytes = status->usage.memory_bytes;
    each->load = 0;
    each->shards = 0;
    return each;
}

/* Returns the share of a tick that it needs. Its first reading holds its start, and is left out. */
static double measure_mirror(const steering *self, server *mirror)
{
    const process_status *status = mirror->status;
    const tick_stats whole = {.wall = status->beats.wall, .cpu_us = status->usage.cpu_us};
    if (mirror->whole.last.wall.count && whole.wall.count >= mirror->whole.last.wall.count)
        measure(self, &mirror->whole, &whole);
    else
        mirror->whole.last = whole;
    measure(self, &mirror->work, &status->beats);
    /* One that sheds detail takes less time than its players need. */
    double unshed = 1 + MIN(status->quality.shed_percent, 100) / 100.0;
    return fmax(mirror->work.cpu, mirror->whole.cpu) * unshed;
}

/* The costs are those of all mirrors, and a battle makes one's players dearer than that. */
static void watch_shedding(const steering *self, server *mirror)
{
    const process_status *status = mirror->status;
    mirror->shedding_s = status->quality.shed_percent ? mirror->shedding_s + self->step_s : 0;
    if (mirror->shedding_s < shedding_limit_s)
        return;
    mirror->ceiling =
        MAX(steering_count(share_after_shedding * status->players), LEAST_AFTER_SHEDDING);
    mirror->ceiling_until_s = self->now_s + self->policy->startup_s + self->policy->calm_s;
}

static void observe_mirror(steering *self, const layout_mirror *planned)
{
    server *each = observe_process(self, planned->id, planned->draining);
    if (!each)
        return;
    const process_status *status = each->status;
    each->need = measure_mirror(self, each);
    watch_shedding(self, each);
    each->bytes_a_second = rate_since(self, &each->last_bytes, status->counters[COUNT_BYTES_SENT]);
    /* Those who were sent there have connected within a few seconds, or never will. */
    each->promised = (uint32_t)(each->promised * exp(-self->step_s));
    each->players = status->players + each->promised;
    each->capacity = monitor_capacity_of(self, each);
    each->load = fmax(each->need * slowdown_of(self, each->hoster) / self->policy->busy,
                      (double)status->players / self->policy->players_per_mirror);
    each->quality = status->quality;
    if (each->work.is_fresh)
        costs_observe(&self->mirror_costs, (cost_terms){{1, status->players / 1e3}},
                      each->need * self->game->tick_us / 1e3);
}

/* Costs are learnt over half an hour, and a crowd that gathers makes every view dearer at once. */
static void update_surcharge(steering *self)
{
    double tick_ms = self->game->tick_us / 1e3;
    double measured_ms = 0;
    double learnt_ms = 0;
    EACH (server, each, self->servers) {
        if (each->role != PROCESS_MIRROR || !each->is_present ||
            each->need < self->policy->busy / 2)
            continue;
        measured_ms += each->need * tick_ms;
        learnt_ms +=
            costs_predict(&self->mirror_costs, (cost_terms){{1, each->status->players / 1e3}});
    }
    double ratio = learnt_ms > 0 ? measured_ms / learnt_ms : 1;
    self->mirror_surcharge +=
        (ratio - self->mirror_surcharge) * (1 - exp(-self->step_s / surcharge_smoothing_s));
}

static void sum_quality(steering *self)
{
    double players = 0;
    double bytes = 0;
    double latency_ms = 0;
    self->contracts = 0;
    self->too_slow = 0;
    self->too_far = 0;
    EACH (server, each, self->servers) {
        if (!each->is_present || each->role != PROCESS_MIRROR)
            continue;
        players += each->status->players;
        bytes += each->bytes_a_second;
        latency_ms += (double)each->quality.latency_ms * each->status->players;
        self->contracts += each->quality.contracts;
        self->too_slow += each->quality.too_slow;
        self->too_far += each->quality.too_far;
    }
    self->bytes_a_player = players && bytes ? bytes / players : self->bytes_a_player;
    self->latency_ms = players ? latency_ms / players : 0;
    self->contract_s += self->contracts * self->step_s;
    self->broken_s += (self->too_slow + self->too_far) * self->step_s;
}

static void observe_shard(steering *self, const layout_shard *planned)
{
    shard_view *shard = id_map_get(&self->shards_by_id, planned->id);
    if (!shard) {
        shard = g_new(shard_view, 1);
        *shard = (shard_view){.planned = *planned, .changed_s = self->now_s, .busy_s = self->now_s};
        g_ptr_array_add(self->shards, shard);
        id_map_put(&self->shards_by_id, planned->id, shard);
    }
    if (shard->planned.epoch != planned->epoch)
        shard->work.last = (tick_stats){0};
    if (!rectangle_equal(shard->planned.region, planned->region)) {
        shard->changed_s = self->now_s;
        shard->busy_s = self->now_s;
    }
    shard->planned = *planned;
    shard->is_present = true;
    shard->cell_count = 0;
    shard->work.is_fresh = false;
    const server *node = id_map_get(&self->servers_by_id, planned->node);
    for (uint32_t index = 0; node && node->is_present && index < node->status->shards.count;
         index++) {
        const shard_status *status = &node->status->shards.items[index];
        if (status->id != planned->id || status->epoch != planned->epoch || !status->running)
            continue;
        measure(self, &shard->work, &status->ticks);
        shard->cells = status->cell_count ? node->status->cells.items + status->first_cell : NULL;
        shard->cell_count = status->cell_count;
        shard->players = status->connected;
        shard->entities = status->entities;
    }
    bool is_open_world = planned->role == SHARD_ZONE && !planned->instance;
    for (uint32_t index = 0; is_open_world && index < shard->cell_count; index++) {
        cell_count *total = &self->cells[shard->cells[index].cell];
        total->players += shard->cells[index].players;
        total->entities += shard->cells[index].entities;
    }
}

cost_terms monitor_shard_terms(const steering *self, const shard_view *shard, const double *growth)
{
    cost_terms terms = {{1, 0, (shard->entities - MIN(shard->players, shard->entities)) / 1e3}};
    for (uint32_t index = 0; index < shard->cell_count; index++) {
        const cell_count *own = &shard->cells[index];
        double times = growth ? growth[subarea_of(own->cell)] : 1;
        bool is_open_world = shard->planned.role == SHARD_ZONE && !shard->planned.instance;
        double near = is_open_world ? self->cells[own->cell].players : own->players;
        /* How those of a whole area stand is not known. */
        near = shard->planned.instance == SHARED_AREAS ? 1 : near;
        terms.of[COST_PLAYERS] += times * own->players;
        terms.of[COST_CROWDING] += times * own->players * times * near;
    }
    terms.of[COST_PLAYERS] /= 1e3;
    terms.of[COST_CROWDING] /= 1e6;
    return terms;
}

static void update_shard_load(steering *self, shard_view *shard)
{
    server *node = id_map_get(&self->servers_by_id, shard->planned.node);
    shard->terms = monitor_shard_terms(self, shard, NULL);
    if (shard->work.is_fresh) {
        double time_load = shard->work.cpu / self->policy->busy;
        shard->load = fmax(time_load, (double)shard->players / self->policy->players_per_shard);
        shard->time_share = shard->load > 0 ? time_load / shard->load : 1;
        if (!is_fixed_role(shard->planned.role) && self->now_s > shard->changed_s + 2 * smoothing_s)
            costs_observe(&self->shard_costs, shard->terms,
                          shard->work.cpu * self->game->tick_us / 1e3);
    }
    if (!node)
        return;
    node->load += slowed_load(shard, slowdown_of(self, node->hoster));
    node->shards++;
    node->work.cpu += shard->work.cpu;
    node->work.wall += shard->work.wall;
}

static void forget_absent(steering *self)
{
    for (guint index = self->shards->len; index-- > 0;) {
        const shard_view *shard = self->shards->pdata[index];
        if (shard->is_present)
            continue;
        id_map_remove(&self->shards_by_id, shard->planned.id);
        g_ptr_array_remove_index(self->shards, index);
    }
    for (guint index = self->servers->len; index-- > 0;) {
        server *each = self->servers->pdata[index];
        /* It may only have stalled, so it gets as long to come back as it had to start. */
        if (!each->is_present && each->phase == SERVING && each->hoster != NO_HOSTER)
            *each = (server){.tag = each->tag,
                             .id = each->id,
                             .role = each->role,
                             .phase = STARTING,
                             .hoster = each->hoster,
                             .region = each->region,
                             .since_s = self->now_s};
        if (each->is_present || each->phase == STARTING)
            continue;
        broker_stop(self, each);
        if (each->id)
            id_map_remove(&self->servers_by_id, each->id);
        g_ptr_array_remove_index(self->servers, index);
    }
}

void monitor_observe(steering *self)
{
    const layout *plan = director_get_layout(self->director);
    memset(self->cells, 0, sizeof self->cells);
    EACH (server, each, self->servers) {
        each->is_present = false;
        if (each->role == PROCESS_NODE)
            each->work = (tick_share){0};
    }
    EACH (shard_view, shard, self->shards)
        shard->is_present = false;
    for (uint32_t index = 0; index < plan->nodes.count; index++)
        observe_process(self, plan->nodes.items[index].id, plan->nodes.items[index].draining);
    for (uint32_t index = 0; index < plan->mirrors.count; index++)
        observe_mirror(self, &plan->mirrors.items[index]);
    for (uint32_t index = 0; index < plan->shards.count; index++)
        observe_shard(self, &plan->shards.items[index]);
    forget_absent(self);
    EACH (shard_view, shard, self->shards)
        update_shard_load(self, shard);
    sum_quality(self);
    update_surcharge(self);
    costs_fit(&self->shard_costs, self->step_s);
    costs_fit(&self->mirror_costs, self->step_s);
}
