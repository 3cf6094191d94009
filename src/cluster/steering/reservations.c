/* Crowds that an operator has told of: reservations, whose room others may not take, and announced
   events, which only add to what is expected. */
#include "cluster/steering/state.h"

#include "base/error.h"

enum { MOST_RESERVATIONS = 1000 };

/* A mirror's time for one entity in one view, from docs/crowds.md. Past some number in view, a
   player's bandwidth bounds the work. */
static const double update_us = 0.0044, most_in_view = 2000;

static uint32_t reserved_between(const steering *self, const char *region, double from_s,
                                 double until_s, const char *except)
{
    uint32_t players = 0;
    for (uint32_t index = 0; index < self->reservations.count; index++) {
        const reservation *held = &self->reservations.items[index];
        if (!held->is_event && held->from_s <= until_s && held->until_s >= from_s &&
            strcmp(held->region, region) == 0 && strcmp(held->name, except) != 0)
            players += held->players - MIN(held->taken, held->players);
    }
    return players;
}

uint32_t reservations_held(const steering *self, uint32_t region, double ahead_s)
{
    return reserved_between(self, self->regions[region].name, self->unix_s, self->unix_s + ahead_s,
                            "");
}

reservation *reservations_find(const steering *self, const char *name)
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

/* A reservation that names no region is in the first. */
static bool check_room(const steering *self, reservation *made, throng_error *error)
{
    uint32_t region = *made->region ? regions_find(self, made->region) : 0;
    if (region >= self->region_count)
        return error_set(error, THRONG_INVALID, "there is no region yet; see /v1/regions");
    g_strlcpy(made->region, self->regions[region].name, sizeof made->region);
    uint64_t most = most_players_in(self, region);
    most -=
        MIN(most, reserved_between(self, made->region, made->from_s, made->until_s, made->name));
    return made->players <= most || error_set(error, THRONG_INVALID,
                                              "%s can hold %" G_GUINT64_FORMAT
                                              " more players then; raise a hoster's capacity",
                                              made->region, most);
}

static bool is_for(const steering *self, const reservation *event, uint32_t region)
{
    return !*event->region || strcmp(event->region, self->regions[region].name) == 0;
}

static double expected_for(const steering *self, const reservation *event)
{
    double players = 0;
    for (uint32_t region = 0; region < self->region_count; region++)
        players += is_for(self, event, region) ? self->regions[region].players.expected : 0;
    return players;
}

static bool check_event(const steering *self, const reservation *event, throng_error *error)
{
    const throng_box *bounds = throng_geometry_bounds(self->game->geometry);
    if (event->radius > 0 && (event->x < bounds->min.x || event->x > bounds->max.x ||
                              event->y < bounds->min.y || event->y > bounds->max.y))
        return error_set(error, THRONG_INVALID,
                         "%g, %g is outside the world, which is from %g, %g to %g, %g", event->x,
                         event->y, bounds->min.x, bounds->min.y, bounds->max.x, bounds->max.y);
    uint64_t most = 0;
    for (uint32_t region = 0; region < self->region_count; region++)
        most += is_for(self, event, region) ? most_players_in(self, region) : 0;
    return event->players <= most ||
           error_set(error, THRONG_INVALID,
                     "the hosters can hold %" G_GUINT64_FORMAT " players; raise one's capacity",
                     most);
}

bool steering_reserve(steering *self, const reservation *wanted, throng_error *error)
{
    reservation made = *wanted;
    if (!steering_check_region(self, made.region, error) ||
        !(made.is_event ? check_event(self, &made, error) : check_room(self, &made, error)))
        return false;
    reservation *place = reservations_find(self, made.name);
    if (!place && self->reservations.count == MOST_RESERVATIONS)
        return error_set(error, THRONG_INVALID, "there are %d reservations and events; cancel one",
                         MOST_RESERVATIONS);
    if (place && place->is_event != made.is_event)
        return error_set(error, THRONG_INVALID, "'%s' is %s; cancel it, or give another name",
                         made.name, place->is_event ? "an event" : "a reservation");
    made.taken = place ? place->taken : 0;
    bool is_same_crowd = place && strcmp(place->region, made.region) == 0;
    made.usual = is_same_crowd ? place->usual : expected_for(self, &made);
    if (!place)
        place = ARRAY_PUSH(self->reservations);
    *place = made;
    return true;
}

bool steering_cancel(steering *self, const char *name)
{
    reservation *place = reservations_find(self, name);
    if (place)
        *place = self->reservations.items[--self->reservations.count];
    return place;
}

/* Those who have come are in the forecast already, so only the rest are added. They are shared out
   among the regions as the players are. */
static void await_in_regions(steering *self, const reservation *event, double surcharge)
{
    double expected = expected_for(self, event);
    double to_come = CLAMP(event->usual + event->players - expected, 0, event->players);
    uint32_t regions = 0;
    for (uint32_t region = 0; region < self->region_count; region++)
        regions += is_for(self, event, region);
    for (uint32_t index = 0; index < self->region_count; index++) {
        region_view *region = &self->regions[index];
        if (is_for(self, event, index))
            region->awaited +=
                (to_come + surcharge) * (region->players.expected + 1) / (expected + regions);
    }
    self->awaited_anywhere += event->radius > 0 ? 0 : to_come;
}

/* Spreads its crowd evenly over the cells within its radius, less those who are there. Returns how
   many those are. */
static double await_in_cells(steering *self, const reservation *event)
{
    const throng_box *bounds = throng_geometry_bounds(self->game->geometry);
    double width = (bounds->max.x - bounds->min.x) / WORLD_CELLS;
    double height = (bounds->max.y - bounds->min.y) / WORLD_CELLS;
    /* Some cell's middle is always this near. */
    double radius = fmax(event->radius, 0.51 * hypot(width, height));
    uint32_t first = self->awaited.count;
    double there = 0;
    for (uint32_t cell = 0; cell < COUNT_OF(self->cells); cell++) {
        uint32_t row = cell / WORLD_CELLS;
        throng_vec3 middle = {.x = (float)(bounds->min.x + (cell % WORLD_CELLS + 0.5) * width),
                              .y = (float)(bounds->min.y + (row + 0.5) * height)};
        if (hypot(middle.x - event->x, middle.y - event->y) > radius)
            continue;
        *ARRAY_PUSH(self->awaited) = (awaited_crowd){.cell = cell, .middle = middle};
        there += self->cells[cell].players;
    }
    /* Some who have come for it stand further off. */
    double playing = 0;
    for (uint32_t region = 0; region < self->region_count; region++)
        playing += is_for(self, event, region) ? self->regions[region].players.now : 0;
    there = fmax(there, fmin(playing - event->usual, 2 * there));
    for (uint32_t index = first; index < self->awaited.count; index++)
        self->awaited.items[index].players =
            fmax(0, event->players - there) / (self->awaited.count - first);
    return there;
}

/* What the fuller views of a gathering will cost the mirrors, as so many more players. The part
   that those who are there have caused is measured already. */
static double surcharge_for(const steering *self, const reservation *event, double there)
{
    double seen = fmin(1, pow(self->game->view_radius / event->radius, 2));
    double in_view = fmin(event->players * seen, most_in_view);
    double player_us = fmax(self->mirror_costs.line.weights[COST_PLAYERS], 1);
    double still_to_pay = fmax(0, 1 - pow(there / event->players, 2));
    return event->players * still_to_pay * in_view * update_us / player_us;
}

void reservations_review(steering *self)
{
    self->awaited.count = 0;
    self->awaited_anywhere = 0;
    for (uint32_t index = 0; index < self->region_count; index++)
        self->regions[index].awaited = 0;
    for (uint32_t index = self->reservations.count; index-- > 0;) {
        reservation *each = &self->reservations.items[index];
        if (each->until_s < self->unix_s) {
            *each = self->reservations.items[--self->reservations.count];
        } else if (each->is_event && self->unix_s + reservations_lead_s(self) < each->from_s) {
            each->usual = expected_for(self, each);
        } else if (each->is_event) {
            double surcharge =
                each->radius > 0 ? surcharge_for(self, each, await_in_cells(self, each)) : 0;
            await_in_regions(self, each, surcharge);
        }
    }
}

/* reservations := varint count, (text name, text region, varint players, f64 from, f64 until,
                                  and from version 2: u8 is_event, f64 x, y, radius, usual)* */
void reservations_save(const steering *self, buffer *out)
{
    put_varint(out, self->reservations.count);
    for (uint32_t index = 0; index < self->reservations.count; index++) {
        const reservation *held = &self->reservations.items[index];
        put_text(out, held->name);
        put_text(out, held->region);
        put_varint(out, held->players);
        put_f64(out, held->from_s);
        put_f64(out, held->until_s);
        put_u8(out, held->is_event);
        put_f64(out, held->x);
        put_f64(out, held->y);
        put_f64(out, held->radius);
        put_f64(out, held->usual);
    }
}

void reservations_load(steering *self, cursor *in, uint32_t version)
{
    for (uint32_t left = take_count(in, MOST_RESERVATIONS); left; left--) {
        reservation held = {0};
        take_text(in, held.name, sizeof held.name);
        take_text(in, held.region, sizeof held.region);
        held.players = take_count(in, UINT32_MAX);
        held.from_s = take_f64(in);
        held.until_s = take_f64(in);
        if (version >= 2) {
            held.is_event = take_u8(in);
            held.x = take_f64(in);
            held.y = take_f64(in);
            held.radius = take_f64(in);
            held.usual = take_f64(in);
        }
        double sizes = fabs(held.from_s) + fabs(held.until_s) + fabs(held.x) + fabs(held.y) +
                       fabs(held.radius) + fabs(held.usual);
        if (!in->failed && sizes < 1e13 && !reservations_find(self, held.name) &&
            self->reservations.count < MOST_RESERVATIONS)
            *ARRAY_PUSH(self->reservations) = held;
    }
}
