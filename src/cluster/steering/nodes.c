/* Keeps enough nodes, and spreads the shards over them. Any node can take any shard in a moment, so
   one pool of spare room serves every hot spot. */
#include "cluster/steering/state.h"

#include <assert.h>

/* Shards come in whole pieces, so nodes cannot be filled to the brim. */
static const double planned_fill = 0.85, full_load = 0.95, fit_load = 0.9;
enum { MOST_MOVES_A_STEP = 32, REST_S = 6 };

static bool is_open_node(const server *each)
{
    return each->role == PROCESS_NODE && each->phase == SERVING;
}

server *nodes_roomiest(const steering *pilot, const server *except)
{
    server *best = NULL;
    double least = INFINITY;
    EACH (server, each, pilot->servers) {
        double load = each->load + pilot->hosters[each->hoster].is_slow;
        if (is_open_node(each) && each != except && load < least) {
            best = each;
            least = load;
        }
    }
    return best;
}

static void move(steering *pilot, shard_view *shard, server *from, server *to)
{
    assert(from != to && shard->planned.node == from->id);
    if (!director_move(pilot->director, shard->planned.id, to->id, NULL))
        return;
    from->load -= shard->load;
    to->load += shard->load;
    shard->planned.node = to->id;
    shard->moved_s = pilot->now_s;
}

/* Moves the shard that leaves the busier of the two nodes least busy. */
static bool unburden(steering *pilot, server *node)
{
    server *to = nodes_roomiest(pilot, node);
    shard_view *best = NULL;
    double least = node->load - 0.02;
    EACH (shard_view, shard, pilot->shards) {
        if (!to || shard->planned.node != node->id || shard->planned.closing ||
            (pilot->now_s < shard->moved_s + REST_S && !pilot->is_urgent))
            continue;
        double worst = fmax(node->load - shard->load,
                            to->load + shard->load * pilot->hosters[to->hoster].slowdown);
        if (worst < least) {
            best = shard;
            least = worst;
        }
    }
    /* If a nearly empty node is no help, the shard is too large, and one more would be none either. */
    pilot->lacks_node |= node->shards > 1 && least > full_load && (!to || to->load > 1 - fit_load);
    if (!best)
        return false;
    g_autofree char *reason =
        g_strdup_printf("node %u is at %.0f%% of its limit", node->id, 100 * node->load);
    steering_record(pilot, pilot->is_urgent ? EVENT_CONTRACT_BROKEN : EVENT_NODES_BUSY, reason,
                    "move shard %u to node %u", best->planned.id, to->id);
    move(pilot, best, node, to);
    return true;
}

/* Finds each of a node's shards a place with room, and moves them if `for_real`. */
static bool place_elsewhere(steering *pilot, server *node, bool for_real)
{
    g_autofree double *loads = g_new0(double, pilot->servers->len);
    EACH (server, each, pilot->servers)
        loads[at_each] = each->load;
    bool fits = true;
    EACH (shard_view, shard, pilot->shards) {
        server *to = shard->planned.node == node->id ? nodes_roomiest(pilot, node) : node;
        fits &= to == node ||
                (to && to->load + shard->load <= fit_load && !broker_is_unwanted(pilot, to));
        if (to && to != node && for_real)
            move(pilot, shard, node, to);
        else if (to && to != node)
            to->load += shard->load;
    }
    EACH (server, each, pilot->servers)
        each->load = for_real ? each->load : loads[at_each];
    return fits;
}

static void retire(steering *pilot, server *node, steering_event event, const char *reason)
{
    if (!place_elsewhere(pilot, node, false) || !steering_rule(pilot, event, reason))
        return;
    place_elsewhere(pilot, node, true);
    broker_drain(pilot, node, event, reason);
}

static double reserved_load(const steering *pilot)
{
    double players = 0;
    for (uint32_t index = 0; index < pilot->region_count; index++)
        players += planning_reserved(pilot, index, 2 * pilot->startup_s);
    double cost_ms = costs_predict(&pilot->shard_costs, (cost_terms){{0, players / 1e3}});
    return fmax(cost_ms * 1e3 / pilot->game->tick_us / pilot->policy->busy,
                players / pilot->policy->players_per_shard);
}

static void provide(steering *pilot)
{
    uint32_t serving = 0;
    uint32_t count = 0;
    server *idlest = NULL;
    server *unwanted = NULL;
    EACH (server, each, pilot->servers) {
        if (each->role != PROCESS_NODE || each->phase > SERVING)
            continue;
        if (broker_is_unwanted(pilot, each)) {
            unwanted = each->phase == SERVING ? each : unwanted;
            continue;
        }
        count++;
        serving += each->phase == SERVING;
        if (is_open_node(each) && each->hoster != NO_HOSTER &&
            (!idlest || broker_rather_stops(pilot, each, idlest)))
            idlest = each;
    }
    double load = pilot->node_load.coming + reserved_load(pilot);
    uint32_t wanted =
        steering_count(fmax(1, ceil(load / planned_fill))) + pilot->policy->spare_nodes;
    if (pilot->lacks_node)
        wanted = MAX(wanted, serving + 1);
    pilot->nodes_wanted = wanted;
    if (pilot->nodes_kept == 0 || count <= pilot->nodes_kept)
        pilot->nodes_kept = ebb_update(pilot, &pilot->node_surplus, wanted, count);
    pilot->nodes_kept = MAX(pilot->nodes_kept, wanted);
    if (pilot->nodes_kept == count && !unwanted)
        return;

    g_autofree char *reason =
        g_strdup_printf("the shards would fill %.1f nodes, and expect up to %.1f; there are %u",
                        pilot->node_load.now, load, count);
    for (uint32_t have = count; have < wanted; have++) {
        if (!steering_rule(pilot, EVENT_NODES_BUSY, reason) ||
            !broker_start(pilot, PROCESS_NODE, 0, unwanted ? EVENT_HOSTER_SLOW : EVENT_NODES_BUSY,
                          reason))
            break;
    }
    if (unwanted)
        retire(pilot, unwanted, EVENT_HOSTER_SLOW, "its hoster is slow");
    else if (serving > pilot->nodes_kept && idlest)
        retire(pilot, idlest, EVENT_SERVER_IDLE, reason);
}

void nodes_steer(steering *pilot)
{
    uint32_t moves = 0;
    pilot->lacks_node = false;
    EACH (server, each, pilot->servers) {
        while (is_open_node(each) && each->load > fit_load && moves < MOST_MOVES_A_STEP &&
               pilot->policy->rules[EVENT_NODES_BUSY] == DO_ADD_NODE && unburden(pilot, each))
            moves++;
    }
    provide(pilot);
}
