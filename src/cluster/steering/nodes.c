/* Keeps enough nodes, and spreads the shards over them. Any node can take any shard in a moment, so
   one pool of spare room serves every hot spot. */
#include "cluster/steering/state.h"

#include <assert.h>

/* Shards come in whole pieces, so nodes cannot be filled to the brim. */
static const double planned_fill = 0.85, full_load = 0.95, fit_load = 0.9, least_to_divide = 0.15;
/* A node that is far from the log is passed over for any near one with less load than this. */
static const double far_load = 0.5;
static const double first_node_s = 2;
enum { MOST_MOVES_A_STEP = 32, REST_S = 6 };

static bool is_open_node(const server *each)
{
    return each->role == PROCESS_NODE && each->phase == SERVING;
}

static bool is_far(const steering *self, const server *node)
{
    return regions_detour_ms(self, node->hoster) > 0;
}

static bool holds_a_shard(const steering *self, const server *node)
{
    if (!self->holds.count)
        return false;
    EACH (shard_view, shard, self->shards) {
        if (shard->planned.node == node->id && holds_find(self, HOLD_IN_PLACE, &shard->planned))
            return true;
    }
    return false;
}

server *nodes_roomiest(const steering *self, const server *except)
{
    server *best = NULL;
    double least = INFINITY;
    EACH (server, each, self->servers) {
        if (!is_open_node(each) || each == except)
            continue;
        double load = is_far(self, each) ? fmax(each->load, far_load) : each->load;
        load += self->hosters[each->hoster].is_slow;
        if (load < least) {
            best = each;
            least = load;
        }
    }
    return best;
}

bool nodes_have_room(const server *node, double load)
{
    return node->load + load <= fit_load;
}

static void move(steering *self, shard_view *shard, server *from, server *to)
{
    assert(from != to && shard->planned.node == from->id);
    if (!director_move(self->director, shard->planned.id, to->id, NULL))
        return;
    from->load -= shard->load;
    to->load += shard->load;
    shard->planned.node = to->id;
    shard->moved_s = self->now_s;
}

/* When no whole shard fits elsewhere, marks the largest zone of which half would. */
static void find_unwieldy(steering *self, const server *node)
{
    const server *to = nodes_roomiest(self, node);
    shard_view *best = NULL;
    EACH (shard_view, shard, self->shards) {
        if (to && shard->planned.node == node->id && shard->planned.role == SHARD_ZONE &&
            shard->load > least_to_divide && nodes_have_room(to, shard->load / 2) &&
            !nodes_have_room(to, shard->load) && (!best || shard->load > best->load))
            best = shard;
    }
    if (best)
        best->is_unwieldy = true;
}

/* Moves the shard that leaves the busier of the two nodes least busy. */
static bool move_shard_off(steering *self, server *node)
{
    server *to = nodes_roomiest(self, node);
    shard_view *best = NULL;
    double least = node->load - 0.02;
    EACH (shard_view, shard, self->shards) {
        if (!to || shard->planned.node != node->id || shard->planned.closing ||
            holds_find(self, HOLD_IN_PLACE, &shard->planned) ||
            (self->now_s < shard->moved_s + REST_S && !self->is_urgent))
            continue;
        double worst = fmax(node->load - shard->load,
                            to->load + slowed_load(shard, self->hosters[to->hoster].slowdown));
        if (worst < least) {
            best = shard;
            least = worst;
        }
    }
    /* If a nearly empty node is no help, the shard is too large, and one more would be none either.
     */
    self->lacks_node |= node->shards > 1 && least > full_load && (!to || to->load > 1 - fit_load);
    if (!best)
        return false;
    g_autofree char *reason =
        g_strdup_printf("node %u is at %.0f%% of its limit", node->id, 100 * node->load);
    steering_record(self, self->is_urgent ? EVENT_CONTRACT_BROKEN : EVENT_NODES_BUSY, reason,
                    "move shard %u to node %u", best->planned.id, to->id);
    move(self, best, node, to);
    return true;
}

/* Finds each of a node's shards a place with room, and moves them if `for_real`. */
static bool place_elsewhere(steering *self, server *node, bool for_real)
{
    g_autofree double *loads = g_new0(double, self->servers->len);
    EACH (server, each, self->servers)
        loads[at_each] = each->load;
    bool fits = true;
    EACH (shard_view, shard, self->shards) {
        server *to = shard->planned.node == node->id ? nodes_roomiest(self, node) : node;
        fits &=
            to == node || (to && nodes_have_room(to, shard->load) && !broker_is_unwanted(self, to));
        if (to && to != node && for_real)
            move(self, shard, node, to);
        else if (to && to != node)
            to->load += shard->load;
    }
    EACH (server, each, self->servers)
        each->load = for_real ? each->load : loads[at_each];
    return fits;
}

static void retire(steering *self, server *node, steering_event event, const char *reason)
{
    if (holds_a_shard(self, node) || !place_elsewhere(self, node, false) ||
        !steering_rule(self, event, reason))
        return;
    place_elsewhere(self, node, true);
    broker_drain(self, node, event, reason);
}

static double reserved_load(const steering *self)
{
    double players = self->awaited_anywhere;
    for (uint32_t index = 0; index < self->region_count; index++)
        players += reservations_held(self, index, reservations_lead_s(self));
    double cost_ms = costs_predict(&self->shard_costs, (cost_terms){{0, players / 1e3}});
    return fmax(cost_ms * 1e3 / self->game->tick_us / self->policy->busy,
                players / self->policy->players_per_shard);
}

/* Orders a near node for each far one. Once those serve, the far ones are the first to go. */
static void come_nearer(steering *self, uint32_t far, uint32_t surplus)
{
    static const char reason[] = "a node is far from the log, and there is room nearer";
    for (; surplus < far; surplus++) {
        uint32_t hoster = broker_choose(self, PROCESS_NODE, 0);
        if (hoster == NO_HOSTER || regions_detour_ms(self, hoster) > 0 ||
            self->hosters[hoster].is_slow || !steering_rule(self, EVENT_NODES_BUSY, reason))
            return;
        broker_start(self, PROCESS_NODE, 0, EVENT_NODES_BUSY, reason);
    }
}

static void scale(steering *self)
{
    uint32_t serving = 0;
    uint32_t count = 0;
    uint32_t far = 0;
    server *idlest = NULL;
    server *unwanted = NULL;
    EACH (server, each, self->servers) {
        if (each->role != PROCESS_NODE || each->phase > SERVING)
            continue;
        if (broker_is_unwanted(self, each)) {
            unwanted = each->phase == SERVING ? each : unwanted;
            continue;
        }
        count++;
        serving += each->phase == SERVING;
        if (!is_open_node(each) || each->hoster == NO_HOSTER || holds_a_shard(self, each))
            continue;
        far += is_far(self, each);
        if (!idlest || broker_stops_before(self, each, idlest))
            idlest = each;
    }
    /* The nodes that start with a director may be a moment behind it. */
    if (!count && self->now_s - self->began_s < first_node_s)
        return;
    double load = self->expected_node_load + reserved_load(self);
    uint32_t wanted =
        steering_count(fmax(1, ceil(load / planned_fill))) + self->policy->spare_nodes;
    if (self->lacks_node)
        wanted = MAX(wanted, serving + 1);
    self->nodes_wanted = wanted;
    if (self->nodes_kept == 0 || count <= self->nodes_kept)
        self->nodes_kept = cooldown_update(self, &self->node_surplus, wanted, count);
    self->nodes_kept = MAX(self->nodes_kept, wanted);
    if (count >= wanted)
        come_nearer(self, far, count - wanted);
    if (self->nodes_kept == count && !unwanted)
        return;

    g_autofree char *reason =
        g_strdup_printf("the shards would fill %.1f nodes, and expect up to %.1f; there are %u",
                        self->node_load, load, count);
    for (uint32_t have = count; have < wanted; have++) {
        if (!steering_rule(self, EVENT_NODES_BUSY, reason) ||
            !broker_start(self, PROCESS_NODE, 0, unwanted ? EVENT_HOSTER_SLOW : EVENT_NODES_BUSY,
                          reason))
            break;
    }
    if (unwanted)
        retire(self, unwanted, EVENT_HOSTER_SLOW, "its hoster is slow");
    else if (serving > self->nodes_kept && idlest)
        retire(self, idlest, EVENT_SERVER_IDLE, reason);
}

void nodes_steer(steering *self)
{
    uint32_t moves = 0;
    self->lacks_node = false;
    EACH (shard_view, shard, self->shards)
        shard->is_unwieldy = false;
    EACH (server, each, self->servers) {
        while (is_open_node(each) && each->load > fit_load && moves < MOST_MOVES_A_STEP &&
               self->policy->rules[EVENT_NODES_BUSY] == DO_ADD_NODE && move_shard_off(self, each))
            moves++;
        if (is_open_node(each) && each->load > fit_load)
            find_unwieldy(self, each);
    }
    scale(self);
}
