#include "cluster/steering/state.h"

#include <assert.h>

enum { MOST_QUEUED = 5000, PLACE_KEPT_S = 15, NAMELESS_PLACE_KEPT_S = 2 };

static uint32_t room_in(const steering *self, uint32_t region)
{
    uint32_t room = 0;
    EACH (server, each, self->servers) {
        if (each->role == PROCESS_MIRROR && each->region == region && each->phase == SERVING)
            room += each->capacity - MIN(each->players, each->capacity);
    }
    return room;
}

static uint32_t unreserved_room(const steering *self, uint32_t region)
{
    uint32_t room = room_in(self, region);
    uint32_t reserved = reservations_held(self, region, 0);
    return room - MIN(room, reserved);
}

void scheduler_offer(const steering *self, world_offer *offer)
{
    *offer = (world_offer){.bandwidth = self->game->bandwidth,
                           .snapshot_rate = round(1e8 / self->game->tick_us) / 100,
                           .waiting = self->queue.count,
                           .region_count = self->region_count};
    g_strlcpy(offer->game, self->game->name, sizeof offer->game);
    g_strlcpy(offer->genre, self->policy->genre, sizeof offer->genre);
    g_strlcpy(offer->difficulty, self->policy->difficulty, sizeof offer->difficulty);
    EACH (server, each, self->servers)
        offer->players +=
            each->role == PROCESS_MIRROR && each->phase != STOPPED ? each->players : 0;
    for (uint32_t index = 0; index < self->region_count; index++) {
        memcpy(offer->regions[index].name, self->regions[index].name, sizeof offer->regions->name);
        offer->regions[index].room = unreserved_room(self, index);
        offer->regions[index].log_ms = regions_log_ms(self, index);
    }
}

/* Infinite if the region will not do. One that was not pinged will, if no limit is asked for. */
static double ping_to(const join_requirements *needs, const char *region, double log_ms)
{
    for (uint32_t index = 0; index < needs->ping_count; index++) {
        if (strcmp(needs->pings[index].region, region) == 0)
            return !needs->latency_ms || needs->pings[index].ms + log_ms <= needs->latency_ms
                       ? needs->pings[index].ms
                       : INFINITY;
    }
    return needs->latency_ms ? INFINITY : 1e9;
}

static bool has_trait(const char *wanted, const char *offered)
{
    return !*wanted || g_ascii_strcasecmp(wanted, offered) == 0;
}

static const char *const requirement_names[] = {"game",      "genre",         "difficulty",
                                                "bandwidth", "snapshot_rate", "latency_ms"};

typedef struct offer_score {
    const world_offer *offer;
    uint32_t met; /* How many of `requirement_names`, in order. */
    uint32_t friends;
    bool is_open; /* It has room, and players enough. */
    double ping_ms;
} offer_score;

static int compare_hashes(const void *first, const void *second)
{
    return (*(const uint32_t *)first > *(const uint32_t *)second) -
           (*(const uint32_t *)first < *(const uint32_t *)second);
}

static offer_score score_offer(const join_requirements *needs, const world_offer *offer)
{
    offer_score found = {.offer = offer, .ping_ms = INFINITY};
    for (uint32_t index = 0; index < offer->region_count; index++) {
        double ping_ms = ping_to(needs, offer->regions[index].name, offer->regions[index].log_ms);
        found.ping_ms = fmin(found.ping_ms, ping_ms);
        found.is_open |= isfinite(ping_ms) && offer->regions[index].room;
    }
    found.is_open &= offer->players + offer->waiting + 1 >= needs->min_players;
    const bool meets[COUNT_OF(requirement_names)] = {
        has_trait(needs->game, offer->game),
        has_trait(needs->genre, offer->genre),
        has_trait(needs->difficulty, offer->difficulty),
        offer->bandwidth >= needs->bandwidth,
        offer->snapshot_rate >= needs->snapshot_rate,
        isfinite(found.ping_ms) || !needs->latency_ms};
    while (found.met < COUNT_OF(meets) && meets[found.met])
        found.met++;
    for (uint32_t index = 0; offer->online.count && index < needs->friend_count; index++)
        found.friends += !!bsearch(&needs->friends[index], offer->online.items, offer->online.count,
                                   sizeof(uint32_t), compare_hashes);
    return found;
}

static bool is_better(offer_score first, offer_score second)
{
    if (first.met != second.met)
        return first.met > second.met;
    if (first.friends != second.friends)
        return first.friends > second.friends;
    return first.is_open != second.is_open ? first.is_open : first.ping_ms < second.ping_ms;
}

static join_verdict refuse(const join_requirements *needs, offer_score nearest)
{
    join_verdict verdict = {.kind = JOIN_UNMET, .requirement = requirement_names[nearest.met]};
    const world_offer *offer = nearest.offer;
    const char *wanted[] = {needs->game, needs->genre, needs->difficulty};
    if (nearest.met < COUNT_OF(wanted))
        g_snprintf(verdict.reason, sizeof verdict.reason,
                   "no world that would otherwise do has the %s '%s'", verdict.requirement,
                   wanted[nearest.met]);
    else if (nearest.met + 1 < COUNT_OF(requirement_names))
        g_snprintf(verdict.reason, sizeof verdict.reason, "%s offers a %s of only %g", offer->game,
                   verdict.requirement, nearest.met == 3 ? offer->bandwidth : offer->snapshot_rate);
    else
        g_snprintf(
            verdict.reason, sizeof verdict.reason,
            "no region of %s has a ping within %g ms, with its way to the log; see /v1/regions",
            offer->game, needs->latency_ms);
    return verdict;
}

/* The queue
 * ---------------------------------------------------------------------------------------- */

static void leave_queue(steering *self, queued_join *entry)
{
    self->queue.count--;
    const queued_join *end = self->queue.items + self->queue.count;
    assert(entry >= self->queue.items && entry <= end);
    memmove(entry, entry + 1, (end - entry) * sizeof *entry);
}

void scheduler_review(steering *self)
{
    uint32_t kept = 0;
    for (uint32_t index = 0; index < self->region_count; index++)
        self->regions[index].waiting = 0;
    for (uint32_t index = 0; index < self->queue.count; index++) {
        queued_join entry = self->queue.items[index];
        if (self->now_s > entry.until_s)
            continue;
        self->queue.items[kept++] = entry;
        self->regions[entry.nearest].waiting += entry.players;
    }
    self->queue.count = kept;
}

/* A join's regions, nearest first, and its standing in the queue. */
typedef struct queue_standing {
    uint32_t regions[MOST_REGIONS], count, mask;
    queued_join *entry;
    uint32_t ahead, position, gathered;
} queue_standing;

static queue_standing find_standing(steering *self, const join_requirements *needs,
                                    const reservation *held, uint64_t place)
{
    queue_standing standing = {0};
    double pings[MOST_REGIONS];
    for (uint32_t index = 0; index < self->region_count; index++) {
        double ping_ms = ping_to(needs, self->regions[index].name, regions_log_ms(self, index));
        if (!isfinite(ping_ms) || (held && strcmp(held->region, self->regions[index].name) != 0))
            continue;
        uint32_t at = standing.count++;
        for (; at > 0 && pings[at - 1] > ping_ms; at--) {
            pings[at] = pings[at - 1];
            standing.regions[at] = standing.regions[at - 1];
        }
        pings[at] = ping_ms;
        standing.regions[at] = index;
        standing.mask |= 1U << index;
    }
    for (uint32_t index = 0; index < self->queue.count; index++) {
        queued_join *entry = &self->queue.items[index];
        standing.entry = entry->place == place ? entry : standing.entry;
        standing.gathered += entry != standing.entry ? entry->players : 0;
        if (!standing.entry && entry->holds_turn && entry->regions & standing.mask) {
            standing.ahead += entry->players;
            standing.position++;
        }
    }
    return standing;
}

/* Where to make room for a join: not in a region that has no mirror left, or no more to offer. */
static uint32_t likeliest_region(const steering *self, const queue_standing *standing)
{
    uint32_t serving = 0;
    EACH (server, each, self->servers) {
        if (each->role == PROCESS_MIRROR && each->phase == SERVING)
            serving |= 1U << each->region;
    }
    for (uint32_t index = 0; index < standing->count; index++) {
        uint32_t region = standing->regions[index];
        if (serving >> region & 1 && broker_choose(self, PROCESS_MIRROR, region) != NO_HOSTER)
            return region;
    }
    return standing->regions[0];
}

static join_verdict enqueue(steering *self, const join_requirements *needs,
                            const queue_standing *standing, bool for_room, uint64_t fresh_place)
{
    join_verdict verdict = {.kind = JOIN_QUEUED,
                            .position = standing->position + 1,
                            .requirement = for_room ? "room" : "min_players"};
    g_strlcpy(verdict.reason,
              for_room ? "no mirror has room yet; try again in a moment"
                       : "waiting for more players",
              sizeof verdict.reason);
    queued_join *entry = standing->entry;
    if (!standing->count || (!entry && self->queue.count == MOST_QUEUED))
        return verdict;
    /* A client that knows nothing of the queue may never ask again. It counts as demand, and must
     * not stand in the way of others. */
    bool will_return = needs->is_stated || needs->place;
    verdict.place = entry ? entry->place : fresh_place;
    if (!entry)
        entry = ARRAY_PUSH(self->queue);
    *entry =
        (queued_join){.place = verdict.place,
                      .until_s = self->now_s + (will_return ? PLACE_KEPT_S : NAMELESS_PLACE_KEPT_S),
                      .players = MAX(needs->players, 1),
                      .regions = standing->mask,
                      .nearest = likeliest_region(self, standing),
                      .holds_turn = for_room && will_return};
    return verdict;
}

static server *pick_mirror(steering *self, uint32_t region)
{
    for (;;) {
        server *mirror = mirrors_roomiest(self, region);
        if (!mirror || director_hears(self->director, mirror->id))
            return mirror;
        mirror->capacity = 0; /* Until the next step. */
    }
}

static join_verdict admit(steering *self, const join_requirements *needs,
                          const queue_standing *standing, server *mirror, uint32_t room)
{
    assert(room && mirror->players < mirror->capacity);
    uint32_t asking = MAX(needs->players, 1);
    join_verdict verdict = {.kind = JOIN_ADMITTED,
                            .mirror = mirror->id,
                            .admitted = MIN(MIN(asking, room), mirror->capacity - mirror->players),
                            .region = self->regions[mirror->region].name,
                            .log_ms = regions_log_ms(self, mirror->region)};
    mirror->players += verdict.admitted;
    mirror->promised += verdict.admitted;
    if (standing->entry && verdict.admitted == asking)
        leave_queue(self, standing->entry);
    if (!needs->is_stated)
        return verdict;
    /* The mirror can watch only the player's own leg, so it is told what is left for that. */
    double own_leg_ms = needs->latency_ms ? fmax(1, needs->latency_ms - verdict.log_ms) : 0;
    verdict.contract = (join_contract){.is_made = true,
                                       .latency_ms = (uint16_t)own_leg_ms,
                                       .snapshot_rate = (uint8_t)needs->snapshot_rate};
    for (uint32_t index = standing->count; index-- > 0;) {
        if (standing->regions[index] != mirror->region)
            verdict.contract.other_region =
                g_str_hash(self->regions[standing->regions[index]].name);
    }
    return verdict;
}

static join_verdict place_here(steering *self, const join_requirements *needs,
                               const world_offer *own, uint64_t fresh_place)
{
    reservation *held = reservations_find(self, needs->reservation);
    held = held && !held->is_event ? held : NULL;
    if (*needs->reservation && (!held || self->unix_s < held->from_s))
        return (join_verdict){.kind = JOIN_UNMET,
                              .requirement = "reservation",
                              .reason = "there is no such reservation at this time"};
    held = held && held->taken < held->players ? held : NULL;
    queue_standing standing =
        find_standing(self, needs, held, needs->place ? needs->place : fresh_place);
    if (held && !standing.count)
        return (join_verdict){.kind = JOIN_UNMET,
                              .requirement = "latency_ms",
                              .reason = "the reservation is in a region that is too far"};
    if (own->players + standing.gathered + 1 < needs->min_players)
        return enqueue(self, needs, &standing, false, fresh_place);
    uint32_t ahead = held ? 0 : standing.ahead;
    for (uint32_t index = 0; index < standing.count; index++) {
        uint32_t region = standing.regions[index];
        uint32_t room = held ? room_in(self, region) : own->regions[region].room;
        server *mirror = room > ahead ? pick_mirror(self, region) : NULL;
        if (mirror && held)
            held->taken++;
        if (mirror)
            return admit(self, needs, &standing, mirror, room - ahead);
        ahead -= MIN(ahead, room);
    }
    return enqueue(self, needs, &standing, true, fresh_place);
}

join_verdict scheduler_match(steering *self, const join_requirements *needs,
                             const world_offer *known, uint32_t known_count, uint64_t fresh_place)
{
    world_offer own;
    scheduler_offer(self, &own);
    for (uint32_t index = 0; index < known_count; index++)
        own.online = known[index].url ? own.online : known[index].online;
    offer_score best = score_offer(needs, &own);
    bool may_leave = needs->is_stated && !needs->place && !*needs->reservation;
    for (uint32_t index = 0; may_leave && index < known_count; index++) {
        offer_score other = score_offer(needs, &known[index]);
        best = known[index].url && is_better(other, best) ? other : best;
    }
    if (best.met < COUNT_OF(requirement_names))
        return refuse(needs, best);
    return best.offer == &own ? place_here(self, needs, &own, fresh_place)
                              : (join_verdict){.kind = JOIN_ELSEWHERE, .url = best.offer->url};
}
