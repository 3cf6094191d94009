/* Forecasts each region's players, each subarea's crowd and so each shard's load, as far ahead as a
   server takes to start. Also the room that is reserved, and what is kept of all this. */
#include "cluster/steering/state.h"

#include "base/error.h"

enum { STATE_VERSION = 1, MOST_RESERVATIONS = 1000 };

/* A forecaster with little history is unsure, and must not double the fleet for it. */
static const double most_growth = 1.5;
/* The errors of many subareas do not add up, and a zone can be split in seconds. */
static const double subarea_confidence = 0.8;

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
                                               .horizon_seconds = self->startup_s};
    view->forecaster = throng_forecaster_create(&options, NULL);
    throng_forecaster_observe(view->forecaster, self->now_s, value);
}

static void forecast_demand(const steering *self, demand_forecast *view, double now,
                            double confidence, bool is_due)
{
    view->now = now;
    if (self->policy->confidence > 0 && is_due && (view->forecaster || now > 0)) {
        observe(self, view);
        view->expected = throng_forecaster_peak(view->forecaster, self->startup_s, confidence);
    }
    view->expected = view->forecaster ? CLAMP(view->expected, now, most_growth * now)
                                      : now * (1 + self->policy->buffer);
}

static uint32_t subarea_of(uint32_t cell)
{
    enum { SPAN = WORLD_CELLS / SUBAREAS };
    return cell / WORLD_CELLS / SPAN * SUBAREAS + cell % WORLD_CELLS / SPAN;
}

double planning_growth(const steering *self, uint32_t cell)
{
    const demand_forecast *area = &self->subareas[subarea_of(cell)];
    return area->now > 0 ? area->expected / area->now : 1;
}

static void forecast_shards(steering *self, bool is_due)
{
    double crowds[COUNT_OF(self->subareas)] = {0};
    for (uint32_t cell = 0; cell < COUNT_OF(self->cells); cell++)
        crowds[subarea_of(cell)] += self->cells[cell].players;
    for (size_t index = 0; index < COUNT_OF(crowds); index++)
        forecast_demand(self, &self->subareas[index], crowds[index], subarea_confidence, is_due);

    double total = 0;
    EACH (shard_view, shard, self->shards) {
        /* The measured cost is the better guide to the present, and the model to the change. */
        const cost_terms expected = monitor_shard_terms(self, shard, true);
        double rise =
            costs_predict(&self->shard_costs, expected) /
            fmax(costs_predict(&self->shard_costs, monitor_shard_terms(self, shard, false)), 1e-6);
        shard->expected = fmax(
            shard->load, fmax(shard->work.cpu * rise / self->policy->busy,
                              expected.of[COST_PLAYERS] * 1e3 / self->policy->players_per_shard));
        total += shard->load;
    }
    forecast_demand(self, &self->node_load, total, self->policy->confidence, is_due);
}

static void add_to_history(steering *self)
{
    history_point point = {.time_s = self->unix_s};
    for (uint32_t index = 0; index < self->region_count; index++) {
        point.players += self->regions[index].players.now;
        point.expected += self->regions[index].players.expected;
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
    double players[MOST_REGIONS] = {0};
    EACH (server, each, self->servers) {
        if (each->role == PROCESS_MIRROR && each->is_present)
            players[each->region] += each->status->players;
    }
    for (uint32_t index = 0; index < self->region_count; index++) {
        region_view *place = &self->regions[index];
        forecast_demand(self, &place->players, players[index] + place->waiting,
                        self->policy->confidence, is_due);
    }
    for (uint32_t index = 0; index < self->policy->hoster_count; index++) {
        demand_forecast *others = &self->hosters[index].others;
        forecast_demand(self, others, others->now, subarea_confidence, is_due);
    }
    forecast_shards(self, is_due);
    for (uint32_t index = self->reservations.count; index-- > 0;) {
        if (self->reservations.items[index].until_s < self->unix_s)
            self->reservations.items[index] = self->reservations.items[--self->reservations.count];
    }
    if (is_due) {
        self->forecast_s = self->now_s;
        add_to_history(self);
    }
}

void planning_release(steering *self)
{
    for (size_t index = 0; index < COUNT_OF(self->subareas); index++)
        throng_forecaster_destroy(self->subareas[index].forecaster);
    for (uint32_t index = 0; index < MOST_REGIONS; index++)
        throng_forecaster_destroy(self->regions[index].players.forecaster);
    for (uint32_t index = 0; index < MOST_HOSTERS; index++)
        throng_forecaster_destroy(self->hosters[index].others.forecaster);
    throng_forecaster_destroy(self->node_load.forecaster);
}

/* Reservations -----------------------------------------------------------------------------------
 */

static uint32_t reserved_between(const steering *self, const char *region, double from_s,
                                 double until_s, const char *except)
{
    uint32_t players = 0;
    for (uint32_t index = 0; index < self->reservations.count; index++) {
        const reservation *held = &self->reservations.items[index];
        if (held->from_s <= until_s && held->until_s >= from_s &&
            strcmp(held->region, region) == 0 && strcmp(held->name, except) != 0)
            players += held->players - MIN(held->taken, held->players);
    }
    return players;
}

uint32_t planning_reserved(const steering *self, uint32_t region, double ahead_s)
{
    return reserved_between(self, self->regions[region].name, self->unix_s, self->unix_s + ahead_s,
                            "");
}

reservation *planning_find_reservation(const steering *self, const char *name)
{
    for (uint32_t index = 0; index < self->reservations.count; index++) {
        if (strcmp(self->reservations.items[index].name, name) == 0)
            return &self->reservations.items[index];
    }
    return NULL;
}

static uint64_t most_players_in(const steering *self, uint32_t region)
{
    uint64_t players = 0;
    EACH (server, each, self->servers) {
        if (each->role == PROCESS_MIRROR && each->region == region && each->hoster == NO_HOSTER)
            players += each->capacity;
    }
    for (uint32_t index = 0; index < self->policy->hoster_count; index++) {
        const hoster_policy *hoster = &self->policy->hosters[index];
        if (hoster->mirrors && strcmp(hoster->region, self->regions[region].name) == 0)
            players += (uint64_t)hoster->capacity * monitor_mirror_capacity(self, index);
    }
    return players;
}

bool steering_reserve(steering *self, const reservation *wanted, throng_error *error)
{
    reservation made = *wanted;
    uint32_t region = *made.region ? monitor_region(self, made.region, false) : 0;
    if (region >= self->region_count)
        return error_set(error, THRONG_INVALID, "there is no region '%s'; see /v1/regions",
                         made.region);
    g_strlcpy(made.region, self->regions[region].name, sizeof made.region);
    uint64_t most = most_players_in(self, region);
    most -= MIN(most, reserved_between(self, made.region, made.from_s, made.until_s, made.name));
    if (made.players > most)
        return error_set(error, THRONG_INVALID,
                         "%s can hold %" G_GUINT64_FORMAT
                         " more players then; raise a hoster's capacity",
                         made.region, most);
    reservation *place = planning_find_reservation(self, made.name);
    if (!place && self->reservations.count == MOST_RESERVATIONS)
        return error_set(error, THRONG_INVALID, "there are %d reservations; cancel one",
                         MOST_RESERVATIONS);
    made.taken = place ? place->taken : 0;
    if (!place)
        place = ARRAY_PUSH(self->reservations);
    *place = made;
    return true;
}

bool steering_cancel(steering *self, const char *name)
{
    reservation *place = planning_find_reservation(self, name);
    if (place)
        *place = self->reservations.items[--self->reservations.count];
    return place;
}

/* state := u8 version, varint count, reservation*, f64 horizon, (text region, blob forecaster)* */
void steering_save(const steering *self, buffer *out)
{
    put_u8(out, STATE_VERSION);
    put_varint(out, self->reservations.count);
    for (uint32_t index = 0; index < self->reservations.count; index++) {
        const reservation *held = &self->reservations.items[index];
        put_text(out, held->name);
        put_text(out, held->region);
        put_varint(out, held->players);
        put_f64(out, held->from_s);
        put_f64(out, held->until_s);
    }
    put_f64(out, self->startup_s);
    for (uint32_t index = 0; index < self->region_count; index++) {
        const throng_forecaster *forecaster = self->regions[index].players.forecaster;
        size_t size = 0;
        g_autofree void *bytes = forecaster ? throng_forecaster_save(forecaster, &size) : NULL;
        put_text(out, self->regions[index].name);
        put_blob(out, bytes, size);
    }
}

bool steering_load(steering *self, cursor in, throng_error *error)
{
    uint32_t version = take_u8(&in);
    if (version > STATE_VERSION)
        return error_set(error, THRONG_INVALID,
                         "the stored reservations are of version %u, and this release reads %d; "
                         "upgrade Throng",
                         version, STATE_VERSION);
    for (uint32_t left = take_count(&in, MOST_RESERVATIONS); left; left--) {
        reservation held = {0};
        take_text(&in, held.name, sizeof held.name);
        take_text(&in, held.region, sizeof held.region);
        held.players = take_count(&in, UINT32_MAX);
        held.from_s = take_f64(&in);
        held.until_s = take_f64(&in);
        bool is_dated = fabs(held.from_s) < 1e12 && fabs(held.until_s) < 1e12;
        if (!in.failed && is_dated && !planning_find_reservation(self, held.name))
            *ARRAY_PUSH(self->reservations) = held;
    }
    /* What was learnt for another horizon is of no use. */
    for (bool fits = take_f64(&in) == self->startup_s && self->policy->confidence > 0;
         fits && in.left;) {
        char name[MAX_REGION_BYTES + 1];
        take_text(&in, name, sizeof name);
        cursor bytes = take_blob(&in);
        uint32_t region = monitor_region(self, name, false);
        if (region == MOST_REGIONS || !bytes.left)
            continue;
        throng_forecaster_destroy(self->regions[region].players.forecaster);
        self->regions[region].players.forecaster =
            throng_forecaster_load(bytes.at, bytes.left, NULL);
    }
    return true;
}
