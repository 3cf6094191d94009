/* Which hoster gets each order, and what becomes of the servers that it starts. */
#include "cluster/steering/state.h"

#include "base/random.h"

#include <assert.h>

static const double slow_ratio = 1.6;
/* An idle server's times are all noise. */
static const double least_measurable_cpu = 0.1;
enum {
    SLOW_FOR_S = 20,
    AVOID_SLOW_S = 900,
    AVOID_FAILED_S = 15,
    LONGEST_AVOIDED_S = 900,
    JOIN_GRACE_S = 30
};

static const char *role_name(process_role role)
{
    return role == PROCESS_NODE ? "node" : "mirror";
}

uint32_t broker_offer(const steering *self, uint32_t hoster)
{
    const hoster_view *view = &self->hosters[hoster];
    double free = self->policy->hosters[hoster].capacity - view->others.expected - view->servers;
    return self->now_s < view->avoid_until_s ? 0 : steering_count(free);
}

static bool can_run(const steering *self, uint32_t hoster, process_role role, uint32_t region)
{
    const hoster_policy *pool = &self->policy->hosters[hoster];
    return role == PROCESS_NODE
               ? pool->nodes
               : pool->mirrors && strcmp(pool->region, self->regions[region].name) == 0;
}

/* Slow hosters come last, and for a node those that are far from the log come before them. Then the
   cheapest wins, and then the one with the most free. */
static bool is_better_offer(const steering *self, process_role role, uint32_t first,
                            uint32_t second)
{
    const hoster_policy *pools = self->policy->hosters;
    if (self->hosters[first].is_slow != self->hosters[second].is_slow)
        return self->hosters[second].is_slow;
    double further_ms = regions_detour_ms(self, first) - regions_detour_ms(self, second);
    if (role == PROCESS_NODE && further_ms != 0)
        return further_ms < 0;
    if (pools[first].price != pools[second].price)
        return pools[first].price < pools[second].price;
    return broker_offer(self, first) > broker_offer(self, second);
}

uint32_t broker_choose(const steering *self, process_role role, uint32_t region)
{
    uint32_t best = NO_HOSTER;
    for (uint32_t index = 0; index < self->policy->hoster_count; index++) {
        if (broker_offer(self, index) && can_run(self, index, role, region) &&
            (best == NO_HOSTER || is_better_offer(self, role, index, best)))
            best = index;
    }
    return best;
}

static server *add_server(steering *self, uint32_t hoster, uint32_t tag)
{
    server *added = g_new(server, 1);
    *added = (server){.tag = tag,
                      .id = 0,
                      .role = tag_role(tag),
                      .phase = STARTING,
                      .hoster = hoster,
                      .region = self->hosters[hoster].region,
                      .since_s = self->now_s};
    g_ptr_array_add(self->servers, added);
    self->hosters[hoster].servers++;
    return added;
}

static server *find_tag(const steering *self, uint32_t tag)
{
    EACH (server, each, self->servers) {
        if (each->tag == tag)
            return each;
    }
    return NULL;
}

/* The time is only a seed, so that an earlier director is unlikely to have given the same. */
static uint32_t unused_tag(steering *self, process_role role)
{
    for (;;) {
        self->last_tag++;
        uint64_t drawn = random_mix((uint64_t)(self->now_s * 1e3) + self->last_tag);
        uint32_t tag = (drawn % 49000000 + 1000000) * 2 + (role == PROCESS_MIRROR);
        if (!find_tag(self, tag))
            return tag;
    }
}

bool broker_start(steering *self, process_role role, uint32_t region, steering_event event,
                  const char *reason)
{
    assert(self->is_acting);
    uint32_t hoster = broker_choose(self, role, region);
    if (hoster == NO_HOSTER) {
        steering_record_once_a_minute(self, event, reason, "no hoster has a server to offer");
        return false;
    }
    uint32_t tag = unused_tag(self, role);
    add_server(self, hoster, tag);
    *ARRAY_PUSH(self->orders) = (server_order){.start = true, .hoster = hoster, .tag = tag};
    steering_record(self, event, reason, "start a %s on %s", role_name(role),
                    self->policy->hosters[hoster].name);
    return true;
}

void broker_stop(steering *self, server *stopped)
{
    if (stopped->phase != STOPPED && stopped->hoster != NO_HOSTER) {
        assert(self->hosters[stopped->hoster].servers);
        self->hosters[stopped->hoster].servers--;
        *ARRAY_PUSH(self->orders) =
            (server_order){.start = false, .hoster = stopped->hoster, .tag = stopped->tag};
    }
    stopped->phase = STOPPED;
}

bool broker_stops_before(const steering *self, const server *first, const server *second)
{
    const hoster_policy *hosters = self->policy->hosters;
    double further_ms =
        regions_detour_ms(self, first->hoster) - regions_detour_ms(self, second->hoster);
    if (first->role == PROCESS_NODE && further_ms != 0)
        return further_ms > 0;
    double dearer_by = hosters[first->hoster].price - hosters[second->hoster].price;
    return dearer_by ? dearer_by > 0 : first->load < second->load;
}

void broker_drain(steering *self, server *drained, steering_event event, const char *reason)
{
    assert(self->is_acting && drained->hoster != NO_HOSTER); /* An operator's are left alone. */
    if (!director_drain(self->director, drained->id, NULL))
        return;
    drained->phase = DRAINING;
    drained->since_s = self->now_s;
    steering_record(self, event, reason, "drain %s %u on %s", role_name(drained->role), drained->id,
                    self->policy->hosters[drained->hoster].name);
}

bool steering_take_order(steering *self, server_order *order)
{
    if (!self->orders.count)
        return false;
    *order = self->orders.items[0];
    self->orders.count--;
    memmove(self->orders.items, self->orders.items + 1, self->orders.count * sizeof *order);
    return true;
}

/* The next step finds the server missing, and orders it from whoever then has the best offer. */
void steering_note_gone(steering *self, uint32_t tag, const char *why)
{
    server *gone = find_tag(self, tag);
    if (!gone || gone->phase == STOPPED || gone->hoster == NO_HOSTER)
        return;
    hoster_view *hoster = &self->hosters[gone->hoster];
    if (gone->phase == STARTING && !gone->id && self->now_s >= hoster->avoid_until_s) {
        double avoided_s =
            fmin(ldexp(AVOID_FAILED_S, MIN((int)hoster->failures, 10)), LONGEST_AVOIDED_S);
        hoster->failures++;
        hoster->avoid_until_s = self->now_s + avoided_s;
        steering_record(self, gone->role == PROCESS_NODE ? EVENT_NODES_BUSY : EVENT_MIRRORS_BUSY,
                        why, "order nothing from %s for %.0f s, since a %s did not start",
                        self->policy->hosters[gone->hoster].name, avoided_s, role_name(gone->role));
    }
    broker_stop(self, gone);
}

void steering_note_found(steering *self, uint32_t hoster, uint32_t tag)
{
    server *found = find_tag(self, tag);
    if (!found) {
        add_server(self, hoster, tag);
    } else if (found->phase == STOPPED) {
        *ARRAY_PUSH(self->orders) = (server_order){.start = false, .hoster = hoster, .tag = tag};
    } else if (found->hoster == NO_HOSTER) {
        found->hoster = hoster;
        self->hosters[hoster].servers++;
    }
}

void steering_note_others(steering *self, uint32_t hoster, double servers)
{
    self->hosters[hoster].others.now = servers;
}

bool broker_is_unwanted(const steering *self, const server *each)
{
    if (!self->hosters[each->hoster].is_slow ||
        self->policy->rules[EVENT_HOSTER_SLOW] != DO_LEAVE_HOSTER)
        return false;
    for (uint32_t index = 0; index < self->policy->hoster_count; index++) {
        const hoster_view *other = &self->hosters[index];
        if (!other->is_slow && !other->failures && self->policy->hosters[index].capacity &&
            can_run(self, index, each->role, each->region))
            return true;
    }
    return false;
}

/* A hoster with no work cannot be measured, so it counts as slow only for a while after that. */
static void judge_speed(steering *self, uint32_t index, double wall, double cpu)
{
    hoster_view *hoster = &self->hosters[index];
    if (cpu < least_measurable_cpu * self->policy->busy) {
        hoster->is_slow &= self->now_s < hoster->slowed_s + AVOID_SLOW_S;
        hoster->slow_s = 0;
        return;
    }
    hoster->slowdown = fmax(1, wall / cpu);
    bool seems_slow = hoster->slowdown > slow_ratio;
    hoster->slow_s = seems_slow ? hoster->slow_s + self->step_s : 0;
    hoster->slowed_s = seems_slow ? self->now_s : hoster->slowed_s;
    hoster->is_slow &= self->now_s < hoster->slowed_s + self->policy->calm_s;
    if (hoster->is_slow || !seems_slow || (hoster->slow_s < SLOW_FOR_S && !self->is_urgent))
        return;
    hoster->is_slow = true;
    g_autofree char *reason =
        g_strdup_printf("ticks there take %.1f times their processor time", hoster->slowdown);
    if (steering_rule(self, EVENT_HOSTER_SLOW, reason))
        steering_record(self, EVENT_HOSTER_SLOW, reason, "prefer other hosters to %s",
                        self->policy->hosters[index].name);
}

/* Until a moved shard runs again, its former node has the only copy outside the log. */
static bool keeps_a_shard(const steering *self, const server *node)
{
    EACH (shard_view, shard, self->shards) {
        const shard_custody *custody = &shard->planned.custody;
        for (uint32_t index = 0; index < custody->holder_count; index++) {
            if (custody->holders[index].node == node->id)
                return true;
        }
    }
    return false;
}

void broker_review(steering *self)
{
    double wall[MOST_HOSTERS + 1] = {0};
    double cpu[MOST_HOSTERS + 1] = {0};
    EACH (server, each, self->servers) {
        wall[each->hoster] += each->work.wall;
        cpu[each->hoster] += each->work.cpu;
        if (each->hoster == NO_HOSTER)
            continue;
        double patience_s = 2 * self->policy->hosters[each->hoster].startup_s + JOIN_GRACE_S;
        if (each->phase == STARTING && self->now_s > each->since_s + patience_s)
            steering_note_gone(self, each->tag, "it did not join in time");
        /* A player who holds a token for it may still be on the way. */
        if (each->phase == DRAINING && !each->players && !each->status->shards.count &&
            self->now_s > each->since_s + 2 && !keeps_a_shard(self, each))
            broker_stop(self, each);
    }
    for (uint32_t index = 0; index < self->policy->hoster_count; index++)
        judge_speed(self, index, wall[index], cpu[index]);
}
