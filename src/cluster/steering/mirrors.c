/* Keeps enough mirrors in each region, and moves players off those that are full or are to go. */
#include "cluster/steering/state.h"

typedef struct mirror_counts {
    uint32_t count;        /* Serving or starting, and wanted. */
    uint32_t shedding;     /* Of those, the ones that have lately shed detail. */
    double serving_places; /* For players, on those that serve. */
    double places;         /* With those that start. */
    server *emptiest;      /* Of those that steering may drain. */
    server *unwanted;
} mirror_counts;

static bool is_mirror_of(const server *each, uint32_t region)
{
    return each->role == PROCESS_MIRROR && each->region == region && each->phase != STOPPED;
}

static mirror_counts count_mirrors(const steering *self, uint32_t region)
{
    mirror_counts found = {0};
    EACH (server, each, self->servers) {
        if (!is_mirror_of(each, region) || each->phase == DRAINING)
            continue;
        if (broker_is_unwanted(self, each)) {
            found.unwanted = each->phase == SERVING ? each : found.unwanted;
            continue;
        }
        double places = monitor_capacity_of(self, each);
        found.shedding += self->now_s < each->ceiling_until_s;
        found.count++;
        found.places += places;
        found.serving_places += each->phase == SERVING ? places : 0;
        if (each->phase == SERVING && each->hoster != NO_HOSTER &&
            (!found.emptiest || broker_stops_before(self, each, found.emptiest)))
            found.emptiest = each;
    }
    return found;
}

/* Only a region that could have mirrors needs one while it is empty, for players to ping. */
static uint32_t count_wanted(const steering *self, uint32_t region, const mirror_counts *found,
                             double players)
{
    uint32_t hoster = broker_choose(self, PROCESS_MIRROR, region);
    double places = monitor_mirror_capacity(self, hoster);
    double wanted = found->count + ceil((players - found->places) / places);
    return steering_count(fmax(wanted, found->count || hoster != NO_HOSTER));
}

static void scale(steering *self, uint32_t index)
{
    region_view *place = &self->regions[index];
    mirror_counts found = count_mirrors(self, index);
    uint32_t reserved = reservations_held(self, index, reservations_lead_s(self));
    double players = place->players.expected + place->awaited + reserved;
    place->wanted = count_wanted(self, index, &found, players);
    /* It keeps what it has until less has been enough for a whole calm. */
    if (place->kept == 0 || found.count <= place->kept)
        place->kept = cooldown_update(self, &place->surplus, place->wanted, found.count);
    place->kept = MAX(place->kept, place->wanted);
    if (place->kept == found.count && !found.unwanted)
        return;

    const char *told = place->awaited > 0 ? " with announced events"
                       : reserved         ? " with its reservations"
                                          : "";
    g_autofree char *reason =
        g_strdup_printf("%s has %.0f players, expects up to %.0f%s, and has room for %.0f%s",
                        place->name, place->players.now, players, told, found.places,
                        found.shedding ? " without shedding detail" : "");
    steering_event event = found.unwanted ? EVENT_HOSTER_SLOW : EVENT_MIRRORS_BUSY;
    for (uint32_t count = found.count; count < place->wanted; count++) {
        if (!steering_rule(self, EVENT_MIRRORS_BUSY, reason) ||
            !broker_start(self, PROCESS_MIRROR, index, event, reason))
            break;
    }
    if (found.unwanted && found.serving_places >= place->players.now)
        broker_drain(self, found.unwanted, EVENT_HOSTER_SLOW, "its hoster is slow");
    else if (found.count > place->kept && found.emptiest &&
             found.serving_places - found.emptiest->capacity >= players &&
             steering_rule(self, EVENT_SERVER_IDLE, reason))
        broker_drain(self, found.emptiest, EVENT_SERVER_IDLE, reason);
    else if (found.count > place->kept)
        place->kept = 0;
}

server *mirrors_roomiest(const steering *self, uint32_t region)
{
    server *best = NULL;
    double least = 1;
    EACH (server, each, self->servers) {
        if (!is_mirror_of(each, region) || each->phase != SERVING ||
            each->players >= each->capacity)
            continue;
        double fullness = (double)each->players / each->capacity;
        fullness = broker_is_unwanted(self, each) ? 0.99 + fullness / 101 : 0.99 * fullness;
        if (fullness < least) {
            best = each;
            least = fullness;
        }
    }
    return best;
}

/* How many of its players should be elsewhere. */
static uint32_t excess_of(const steering *self, const server *each)
{
    uint32_t players = each->status->players;
    if (each->phase == DRAINING)
        return players;
    double fit = each->capacity;
    if (each->load > 1)
        fit = fmin(fit, 0.9 * players / each->load);
    else if (self->is_urgent && each->quality.too_slow && each->work.wall > self->policy->busy)
        fit = fmin(fit, 0.75 * players);
    else if (players <= 1.02 * fit)
        return 0;
    return players - steering_count(fmin(fit, players));
}

static void shed(steering *self, server *each)
{
    uint32_t excess = excess_of(self, each);
    server *refuge = excess ? mirrors_roomiest(self, each->region) : NULL;
    if (!refuge || refuge == each) {
        director_shed(self->director, each->id, 0, 0);
        each->refuge = 0;
        return;
    }
    uint32_t moved = MIN(excess, refuge->capacity - refuge->players);
    director_shed(self->director, each->id, refuge->id, each->status->players - moved);
    refuge->players += moved;
    if (each->phase == SERVING && each->refuge != refuge->id) {
        g_autofree char *reason =
            g_strdup_printf("it has %u, %sand is at %.0f%% of its limit", each->status->players,
                            each->shedding_s > 0 ? "sheds detail, " : "", 100 * each->load);
        steering_record(self, self->is_urgent ? EVENT_CONTRACT_BROKEN : EVENT_MIRRORS_BUSY, reason,
                        "move %u players from mirror %u to %u", moved, each->id, refuge->id);
    }
    each->refuge = refuge->id;
}

void mirrors_steer(steering *self)
{
    for (uint32_t index = 0; index < self->region_count; index++)
        scale(self, index);
    EACH (server, each, self->servers) {
        if (each->role == PROCESS_MIRROR && each->is_present && each->phase != STOPPED)
            shed(self, each);
    }
}
