/* How far each region is from the log. An input goes from its mirror to the log and on to a shard,
   and the frame comes back the same way, so a player waits for the round trips of both. */
#include "cluster/steering/state.h"

#include "base/error.h"

/* Regions whose legs differ by less are as near as each other. */
static const double same_place_ms = 5;
/* One slow measurement says little of the distance, so a leg falls at once and rises slowly. */
static const double rise_share = 0.1;

uint32_t regions_find(const steering *self, const char *name)
{
    for (uint32_t index = 0; index < self->region_count; index++) {
        if (strcmp(self->regions[index].name, name) == 0)
            return index;
    }
    return MOST_REGIONS;
}

uint32_t regions_add(steering *self, const char *name)
{
    uint32_t found = regions_find(self, name);
    if (found < MOST_REGIONS || self->region_count == MOST_REGIONS)
        return found % MOST_REGIONS;
    region_view *added = &self->regions[self->region_count];
    g_strlcpy(added->name, name, sizeof added->name);
    added->log_ms = policy_log_ms(self->policy, name);
    return self->region_count++;
}

bool steering_check_region(const steering *self, const char *name, throng_error *error)
{
    return !*name || regions_find(self, name) < MOST_REGIONS ||
           error_set(error, THRONG_INVALID, "there is no region '%s'; see /v1/regions", name);
}

void steering_note_leg(steering *self, const char *region, double round_trip_ms)
{
    uint32_t index = regions_find(self, region);
    if (index == MOST_REGIONS || !isnan(policy_log_ms(self->policy, region)))
        return;
    double *leg_ms = &self->regions[index].log_ms;
    *leg_ms =
        round_trip_ms > *leg_ms ? *leg_ms + rise_share * (round_trip_ms - *leg_ms) : round_trip_ms;
}

/* Until a region's leg is known, the first hoster's counts as beside the log, and others as far. */
static double distance_of(const steering *self, uint32_t hoster)
{
    uint32_t region = self->hosters[hoster].region;
    double leg_ms = self->regions[region].log_ms;
    return !isnan(leg_ms) ? leg_ms : region == 0 ? 0 : 1e6;
}

double regions_detour_ms(const steering *self, uint32_t hoster)
{
    if (hoster == NO_HOSTER)
        return 0;
    double detour_ms = 0;
    for (uint32_t index = 0; index < self->policy->hoster_count; index++) {
        if (self->policy->hosters[index].nodes && self->policy->hosters[index].capacity)
            detour_ms = fmax(detour_ms, distance_of(self, hoster) - distance_of(self, index));
    }
    return detour_ms > same_place_ms ? detour_ms : 0;
}

double regions_log_ms(const steering *self, uint32_t region)
{
    return floor(fmax(self->regions[region].log_ms, 0) + self->shard_log_ms);
}

void regions_review(steering *self)
{
    self->shard_log_ms = 0;
    EACH (server, each, self->servers) {
        if (each->role == PROCESS_NODE && each->shards && each->hoster != NO_HOSTER)
            self->shard_log_ms =
                fmax(self->shard_log_ms, self->regions[self->hosters[each->hoster].region].log_ms);
    }
}
