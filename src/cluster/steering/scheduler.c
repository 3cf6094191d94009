#include "cluster/steering/state.h"

#include <assert.h>

enum { MOST_QUEUED = 5000, PLACE_KEPT_S = 15, NAMELESS_PLACE_KEPT_S = 2 };

static uint32_t room_in(const steering *pilot, uint32_t region)
{
    uint32_t room = 0;
    EACH (server, each, pilot->servers) {
        if (each->role == PROCESS_MIRROR && each->region == region && each->phase == SERVING)
            room += each->capacity - MIN(each->players, each->capacity);
    }
    return room;
}

static uint32_t unreserved_room(const steering *pilot, uint32_t region)
{
    uint32_t room = room_in(pilot, region);
    uint32_t reserved = planning_reserved(pilot, region, 0);
    return room - MIN(room, reserved);
}

void scheduler_offer(const steering *pilot, world_offer *offer)
{
    *offer = (world_offer){.bandwidth = pilot->game->bandwidth,
                           .snapshot_rate = round(1e8 / pilot->game->tick_us) / 100,
                           .waiting = pilot->queue.count,
                           .region_count = pilot->region_count};
    g_strlcpy(offer->game, pilot->game->name, sizeof offer->game);
    g_strlcpy(offer->genre, pilot->policy->genre, sizeof offer->genre);
    g_strlcpy(offer->difficulty, pilot->policy->difficulty, sizeof offer->difficulty);
    EACH (server, each, pilot->servers)
        offer->players +=
            each->role == PROCESS_MIRROR && each->phase != STOPPED ? each->players : 0;
    for (uint32_t index = 0; index < pilot->region_count; index++) {
        memcpy(offer->regions[index].name, pilot->regions[index].name, sizeof offer->regions->name);
        offer->regions[index].room = unreserved_room(pilot, index);
    }
}

/* Infinite if the region will not do. One that was not pinged will, if no limit is asked for. */
static double ping_to(const join_wishes *wishes, const char *region)
{
    for (uint32_t index = 0; index < wishes->ping_count; index++) {
        if (strcmp(wishes->pings[index].region, region) == 0)
            return !wishes->latency_ms || wishes->pings[index].ms <= wishes->latency_ms
                       ? wishes->pings[index].ms
                       : INFINITY;
    }
    return wishes->latency_ms ? INFINITY : 1e9;
}

static bool has_trait(const char *wanted, const char *offered)
{
    return !*wanted || g_ascii_strcasecmp(wanted, offered) == 0;
}

static const char *const requirements[] = {"game",      "genre",         "difficulty",
                                           "bandwidth", "snapshot_rate", "latency_ms"};

typedef struct appraisal {
    const world_offer *offer;
    uint32_t met; /* How many of `requirements`, in order. */
    uint32_t friends;
    bool is_open; /* It has room, and players enough. */
    double ping_ms;
} appraisal;

static int compare_hashes(const void *first, const void *second)
{
    return (*(const uint32_t *)first > *(const uint32_t *)second) -
           (*(const uint32_t *)first < *(const uint32_t *)second);
}

static appraisal appraise(const join_wishes *wishes, const world_offer *offer)
{
    appraisal found = {offer, .ping_ms = INFINITY};
    for (uint32_t index = 0; index < offer->region_count; index++) {
        double ping_ms = ping_to(wishes, offer->regions[index].name);
        found.ping_ms = fmin(found.ping_ms, ping_ms);
        found.is_open |= isfinite(ping_ms) && offer->regions[index].room;
    }
    found.is_open &= offer->players + offer->waiting + 1 >= wishes->min_players;
    const bool meets[COUNT_OF(requirements)] = {has_trait(wishes->game, offer->game),
                                                has_trait(wishes->genre, offer->genre),
                                                has_trait(wishes->difficulty, offer->difficulty),
                                                offer->bandwidth >= wishes->bandwidth,
                                                offer->snapshot_rate >= wishes->snapshot_rate,
                                                isfinite(found.ping_ms) || !wishes->latency_ms};
    while (found.met < COUNT_OF(meets) && meets[found.met])
        found.met++;
    for (uint32_t index = 0; offer->online.count && index < wishes->friend_count; index++)
        found.friends += !!bsearch(&wishes->friends[index], offer->online.items,
                                   offer->online.count, sizeof(uint32_t), compare_hashes);
    return found;
}

static bool is_better(appraisal first, appraisal second)
{
    if (first.met != second.met)
        return first.met > second.met;
    if (first.friends != second.friends)
        return first.friends > second.friends;
    return first.is_open != second.is_open ? first.is_open : first.ping_ms < second.ping_ms;
}

static join_verdict refuse(const join_wishes *wishes, appraisal nearest)
{
    join_verdict verdict = {JOIN_UNMET, .requirement = requirements[nearest.met]};
    const world_offer *offer = nearest.offer;
    const char *wanted[] = {wishes->game, wishes->genre, wishes->difficulty};
    if (nearest.met < COUNT_OF(wanted))
        g_snprintf(verdict.reason, sizeof verdict.reason,
                   "no world that would otherwise do has the %s '%s'", verdict.requirement,
                   wanted[nearest.met]);
    else if (nearest.met + 1 < COUNT_OF(requirements))
        g_snprintf(verdict.reason, sizeof verdict.reason, "%s offers a %s of only %g", offer->game,
                   verdict.requirement, nearest.met == 3 ? offer->bandwidth : offer->snapshot_rate);
    else
        g_snprintf(verdict.reason, sizeof verdict.reason,
                   "no region of %s has a ping within %g ms; see /v1/regions", offer->game,
                   wishes->latency_ms);
    return verdict;
}

/* The queue
 * ---------------------------------------------------------------------------------------- */

static void leave_queue(steering *pilot, queued_join *entry)
{
    pilot->queue.count--;
    const queued_join *end = pilot->queue.items + pilot->queue.count;
    assert(entry >= pilot->queue.items && entry <= end);
    memmove(entry, entry + 1, (end - entry) * sizeof *entry);
}

void scheduler_review(steering *pilot)
{
    uint32_t kept = 0;
    for (uint32_t index = 0; index < pilot->region_count; index++)
        pilot->regions[index].waiting = 0;
    for (uint32_t index = 0; index < pilot->queue.count; index++) {
        queued_join entry = pilot->queue.items[index];
        if (pilot->now_s > entry.until_s)
            continue;
        pilot->queue.items[kept++] = entry;
        pilot->regions[entry.nearest].waiting += entry.players;
    }
    pilot->queue.count = kept;
}

/* A join's regions, nearest first, and its standing in the queue. */
typedef struct claim {
    uint32_t regions[MOST_REGIONS], count, mask;
    queued_join *entry;
    uint32_t ahead, position, gathered;
} claim;

static claim make_claim(steering *pilot, const join_wishes *wishes, const reservation *held,
                        uint64_t place)
{
    claim made = {0};
    double pings[MOST_REGIONS];
    for (uint32_t index = 0; index < pilot->region_count; index++) {
        double ping_ms = ping_to(wishes, pilot->regions[index].name);
        if (!isfinite(ping_ms) || (held && strcmp(held->region, pilot->regions[index].name) != 0))
            continue;
        uint32_t at = made.count++;
        for (; at > 0 && pings[at - 1] > ping_ms; at--) {
            pings[at] = pings[at - 1];
            made.regions[at] = made.regions[at - 1];
        }
        pings[at] = ping_ms;
        made.regions[at] = index;
        made.mask |= 1U << index;
    }
    for (uint32_t index = 0; index < pilot->queue.count; index++) {
        queued_join *entry = &pilot->queue.items[index];
        made.entry = entry->place == place ? entry : made.entry;
        made.gathered += entry != made.entry ? entry->players : 0;
        if (!made.entry && entry->holds_turn && entry->regions & made.mask) {
            made.ahead += entry->players;
            made.position++;
        }
    }
    return made;
}

static join_verdict enqueue(steering *pilot, const join_wishes *wishes, const claim *made,
                            bool for_room, uint64_t fresh_place)
{
    join_verdict verdict = {JOIN_QUEUED, .position = made->position + 1,
                            .requirement = for_room ? "room" : "min_players"};
    g_strlcpy(verdict.reason,
              for_room ? "no mirror has room yet; try again in a moment"
                       : "waiting for more players",
              sizeof verdict.reason);
    queued_join *entry = made->entry;
    if (!made->count || (!entry && pilot->queue.count == MOST_QUEUED))
        return verdict;
    /* A client that knows nothing of the queue may never ask again. It counts as demand, and must
     * not stand in the way of others. */
    bool will_return = wishes->is_stated || wishes->place;
    verdict.place = entry ? entry->place : fresh_place;
    if (!entry)
        entry = ARRAY_PUSH(pilot->queue);
    *entry =
        (queued_join){verdict.place,
                      pilot->now_s + (will_return ? PLACE_KEPT_S : NAMELESS_PLACE_KEPT_S),
                      MAX(wishes->players, 1),
                      made->mask,
                      made->regions[0],
                      for_room && will_return};
    return verdict;
}

static server *pick_mirror(steering *pilot, uint32_t region)
{
    for (;;) {
        server *mirror = mirrors_roomiest(pilot, region);
        if (!mirror || director_hears(pilot->director, mirror->id))
            return mirror;
        mirror->capacity = 0; /* Until the next step. */
    }
}

static join_verdict admit(steering *pilot, const join_wishes *wishes, const claim *made,
                          server *mirror, uint32_t room)
{
    assert(room && mirror->players < mirror->capacity);
    uint32_t asking = MAX(wishes->players, 1);
    join_verdict verdict = {JOIN_ADMITTED, mirror->id,
                            MIN(MIN(asking, room), mirror->capacity - mirror->players),
                            pilot->regions[mirror->region].name};
    mirror->players += verdict.admitted;
    mirror->promised += verdict.admitted;
    if (made->entry && verdict.admitted == asking)
        leave_queue(pilot, made->entry);
    if (!wishes->is_stated)
        return verdict;
    verdict.contract =
        (join_contract){true, (uint16_t)wishes->latency_ms, (uint8_t)wishes->snapshot_rate};
    for (uint32_t index = made->count; index-- > 0;) {
        if (made->regions[index] != mirror->region)
            verdict.contract.other_region = g_str_hash(pilot->regions[made->regions[index]].name);
    }
    return verdict;
}

static join_verdict place_here(steering *pilot, const join_wishes *wishes, const world_offer *own,
                               uint64_t fresh_place)
{
    reservation *held = planning_find_reservation(pilot, wishes->reservation);
    if (*wishes->reservation && (!held || pilot->unix_s < held->from_s))
        return (join_verdict){JOIN_UNMET, .requirement = "reservation",
                              .reason = "there is no such reservation at this time"};
    held = held && held->taken < held->players ? held : NULL;
    claim made = make_claim(pilot, wishes, held, wishes->place ? wishes->place : fresh_place);
    if (held && !made.count)
        return (join_verdict){JOIN_UNMET, .requirement = "latency_ms",
                              .reason = "the reservation is in a region that is too far"};
    if (own->players + made.gathered + 1 < wishes->min_players)
        return enqueue(pilot, wishes, &made, false, fresh_place);
    uint32_t ahead = held ? 0 : made.ahead;
    for (uint32_t index = 0; index < made.count; index++) {
        uint32_t region = made.regions[index];
        uint32_t room = held ? room_in(pilot, region) : own->regions[region].room;
        server *mirror = room > ahead ? pick_mirror(pilot, region) : NULL;
        if (mirror && held)
            held->taken++;
        if (mirror)
            return admit(pilot, wishes, &made, mirror, room - ahead);
        ahead -= MIN(ahead, room);
    }
    return enqueue(pilot, wishes, &made, true, fresh_place);
}

join_verdict scheduler_match(steering *pilot, const join_wishes *wishes, const world_offer *known,
                             uint32_t known_count, uint64_t fresh_place)
{
    world_offer own;
    scheduler_offer(pilot, &own);
    for (uint32_t index = 0; index < known_count; index++)
        own.online = known[index].url ? own.online : known[index].online;
    appraisal best = appraise(wishes, &own);
    bool may_leave = wishes->is_stated && !wishes->place && !*wishes->reservation;
    for (uint32_t index = 0; may_leave && index < known_count; index++) {
        appraisal other = appraise(wishes, &known[index]);
        best = known[index].url && is_better(other, best) ? other : best;
    }
    if (best.met < COUNT_OF(requirements))
        return refuse(wishes, best);
    return best.offer == &own ? place_here(pilot, wishes, &own, fresh_place)
                              : (join_verdict){JOIN_ELSEWHERE, .url = best.offer->url};
}
