/* Which hoster gets each order, and what becomes of the servers that it starts. */
#include "cluster/steering/state.h"

#include "base/random.h"

#include <assert.h>

static const double slow_ratio = 1.6;
/* An idle server's times are all noise. */
static const double least_telling_cpu = 0.1;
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

uint32_t broker_offer(const steering *pilot, uint32_t hoster)
{
    const hoster_view *view = &pilot->hosters[hoster];
    double free = pilot->policy->hosters[hoster].capacity - view->others.coming - view->servers;
    return pilot->now_s < view->avoid_until_s ? 0 : steering_count(free);
}

static bool can_run(const steering *pilot, uint32_t hoster, process_role role, uint32_t region)
{
    const hoster_policy *pool = &pilot->policy->hosters[hoster];
    return role == PROCESS_NODE
               ? pool->nodes
               : pool->mirrors && strcmp(pool->region, pilot->regions[region].name) == 0;
}

uint32_t broker_choose(const steering *pilot, process_role role, uint32_t region)
{
    uint32_t best = NO_HOSTER;
    double least = INFINITY;
    for (uint32_t index = 0; index < pilot->policy->hoster_count; index++) {
        /* Slow hosters come last. Then the cheapest wins, and then the one with the most free. */
        uint32_t offer = broker_offer(pilot, index);
        double cost = pilot->policy->hosters[index].price + 1e10 * pilot->hosters[index].is_slow +
                      1e-4 / (offer + 1);
        if (offer && can_run(pilot, index, role, region) && cost < least) {
            best = index;
            least = cost;
        }
    }
    return best;
}

static server *add_server(steering *pilot, uint32_t hoster, uint32_t tag)
{
    server *added = g_new(server, 1);
    uint32_t region = monitor_region(pilot, pilot->policy->hosters[hoster].region, true);
    *added = (server){tag, 0, tag_role(tag), STARTING, hoster, region, pilot->now_s};
    g_ptr_array_add(pilot->servers, added);
    pilot->hosters[hoster].servers++;
    return added;
}

static server *find_tag(const steering *pilot, uint32_t tag)
{
    EACH (server, each, pilot->servers) {
        if (each->tag == tag)
            return each;
    }
    return NULL;
}

/* The time is only a seed, so that an earlier director is unlikely to have given the same. */
static uint32_t unused_tag(steering *pilot, process_role role)
{
    for (;;) {
        pilot->last_tag++;
        uint64_t drawn = random_mix((uint64_t)(pilot->now_s * 1e3) + pilot->last_tag);
        uint32_t tag = (drawn % 49000000 + 1000000) * 2 + (role == PROCESS_MIRROR);
        if (!find_tag(pilot, tag))
            return tag;
    }
}

bool broker_start(steering *pilot, process_role role, uint32_t region, steering_event event,
                  const char *reason)
{
    assert(pilot->is_acting);
    uint32_t hoster = broker_choose(pilot, role, region);
    if (hoster == NO_HOSTER) {
        steering_remark(pilot, event, reason, "no hoster has a server to offer");
        return false;
    }
    uint32_t tag = unused_tag(pilot, role);
    add_server(pilot, hoster, tag);
    *ARRAY_PUSH(pilot->orders) = (server_order){true, hoster, tag};
    steering_record(pilot, event, reason, "start a %s on %s", role_name(role),
                    pilot->policy->hosters[hoster].name);
    return true;
}

void broker_stop(steering *pilot, server *stopped)
{
    if (stopped->phase != STOPPED && stopped->hoster != NO_HOSTER) {
        assert(pilot->hosters[stopped->hoster].servers);
        pilot->hosters[stopped->hoster].servers--;
        *ARRAY_PUSH(pilot->orders) = (server_order){false, stopped->hoster, stopped->tag};
    }
    stopped->phase = STOPPED;
}

bool broker_rather_stops(const steering *pilot, const server *first, const server *second)
{
    const hoster_policy *hosters = pilot->policy->hosters;
    double dearer_by = hosters[first->hoster].price - hosters[second->hoster].price;
    return dearer_by ? dearer_by > 0 : first->load < second->load;
}

void broker_drain(steering *pilot, server *drained, steering_event event, const char *reason)
{
    assert(pilot->is_acting && drained->hoster != NO_HOSTER); /* An operator's are left alone. */
    if (!director_drain(pilot->director, drained->id, NULL))
        return;
    drained->phase = DRAINING;
    drained->since_s = pilot->now_s;
    steering_record(pilot, event, reason, "drain %s %u on %s", role_name(drained->role),
                    drained->id, pilot->policy->hosters[drained->hoster].name);
}

bool steering_take_order(steering *pilot, server_order *order)
{
    if (!pilot->orders.count)
        return false;
    *order = pilot->orders.items[0];
    pilot->orders.count--;
    memmove(pilot->orders.items, pilot->orders.items + 1, pilot->orders.count * sizeof *order);
    return true;
}

/* The next step finds the server missing, and orders it from whoever then has the best offer. */
void steering_note_gone(steering *pilot, uint32_t tag, const char *why)
{
    server *gone = find_tag(pilot, tag);
    if (!gone || gone->phase == STOPPED || gone->hoster == NO_HOSTER)
        return;
    hoster_view *hoster = &pilot->hosters[gone->hoster];
    if (gone->phase == STARTING && !gone->id && pilot->now_s >= hoster->avoid_until_s) {
        double avoided_s =
            fmin(ldexp(AVOID_FAILED_S, MIN((int)hoster->failures, 10)), LONGEST_AVOIDED_S);
        hoster->failures++;
        hoster->avoid_until_s = pilot->now_s + avoided_s;
        steering_record(pilot, gone->role == PROCESS_NODE ? EVENT_NODES_BUSY : EVENT_MIRRORS_BUSY,
                        why, "order nothing from %s for %.0f s, since a %s did not start",
                        pilot->policy->hosters[gone->hoster].name, avoided_s,
                        role_name(gone->role));
    }
    broker_stop(pilot, gone);
}

void steering_note_found(steering *pilot, uint32_t hoster, uint32_t tag)
{
    server *found = find_tag(pilot, tag);
    if (!found) {
        add_server(pilot, hoster, tag);
    } else if (found->phase == STOPPED) {
        *ARRAY_PUSH(pilot->orders) = (server_order){false, hoster, tag};
    } else if (found->hoster == NO_HOSTER) {
        found->hoster = hoster;
        pilot->hosters[hoster].servers++;
    }
}

void steering_note_others(steering *pilot, uint32_t hoster, double servers)
{
    pilot->hosters[hoster].others.now = servers;
}

bool broker_is_unwanted(const steering *pilot, const server *each)
{
    if (!pilot->hosters[each->hoster].is_slow ||
        pilot->policy->rules[EVENT_HOSTER_SLOW] != DO_LEAVE_HOSTER)
        return false;
    for (uint32_t index = 0; index < pilot->policy->hoster_count; index++) {
        const hoster_view *other = &pilot->hosters[index];
        if (!other->is_slow && !other->failures && pilot->policy->hosters[index].capacity &&
            can_run(pilot, index, each->role, each->region))
            return true;
    }
    return false;
}

/* A hoster with no work cannot be measured, so it counts as slow only for a while after that. */
static void judge_speed(steering *pilot, uint32_t index, double wall, double cpu)
{
    hoster_view *hoster = &pilot->hosters[index];
    if (cpu < least_telling_cpu * pilot->policy->busy) {
        hoster->is_slow &= pilot->now_s < hoster->slowed_s + AVOID_SLOW_S;
        hoster->slow_s = 0;
        return;
    }
    hoster->slowdown = fmax(1, wall / cpu);
    bool seems_slow = hoster->slowdown > slow_ratio;
    hoster->slow_s = seems_slow ? hoster->slow_s + pilot->step_s : 0;
    hoster->slowed_s = seems_slow ? pilot->now_s : hoster->slowed_s;
    hoster->is_slow &= pilot->now_s < hoster->slowed_s + pilot->policy->calm_s;
    if (hoster->is_slow || !seems_slow || (hoster->slow_s < SLOW_FOR_S && !pilot->is_urgent))
        return;
    hoster->is_slow = true;
    g_autofree char *reason =
        g_strdup_printf("ticks there take %.1f times their processor time", hoster->slowdown);
    if (steering_rule(pilot, EVENT_HOSTER_SLOW, reason))
        steering_record(pilot, EVENT_HOSTER_SLOW, reason, "prefer other hosters to %s",
                        pilot->policy->hosters[index].name);
}

void broker_review(steering *pilot)
{
    double wall[MOST_HOSTERS + 1] = {0};
    double cpu[MOST_HOSTERS + 1] = {0};
    EACH (server, each, pilot->servers) {
        wall[each->hoster] += each->work.wall;
        cpu[each->hoster] += each->work.cpu;
        if (each->hoster == NO_HOSTER)
            continue;
        double patience_s = 2 * pilot->policy->hosters[each->hoster].startup_s + JOIN_GRACE_S;
        if (each->phase == STARTING && pilot->now_s > each->since_s + patience_s)
            steering_note_gone(pilot, each->tag, "it did not join in time");
        /* A player who holds a token for it may still be on the way. */
        if (each->phase == DRAINING && !each->players && !each->status->shards.count &&
            pilot->now_s > each->since_s + 2)
            broker_stop(pilot, each);
    }
    for (uint32_t index = 0; index < pilot->policy->hoster_count; index++)
        judge_speed(pilot, index, wall[index], cpu[index]);
}
