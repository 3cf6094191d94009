#include "overlay/sim/baselines.h"

#include "overlay/donut.h"

#include <glib.h>

const char *const strategy_names[] = {"none",  "random",  "uniform", "oscar",
                                      "donut", "optimal", NULL};

static void aim_at(shortcut_plan *plan, const node *chosen)
{
    plan->has_target = chosen->peer != NULL;
    if (chosen->peer)
        plan->target = chosen->peer->site;
}

static void plan_random(void *context, throng_overlay *peer, shortcut_plan *plans)
{
    const swarm *world = ((baselines *)context)->world;
    for (uint32_t slot = 0; slot < peer->shortcuts.count; slot++) {
        while (!plans[slot].has_target)
            aim_at(&plans[slot], &world->nodes[random_below(&peer->random, world->count)]);
    }
}

static void plan_uniform(void *context, throng_overlay *peer, shortcut_plan *plans)
{
    donut_plan(&((baselines *)context)->even_map, peer, plans);
}

/* A breadth-first search. Lists the nodes that it reaches in `order`, and returns how many.
   `hops` starts zeroed, and gets one more than each node's distance. */
static uint32_t measure_hops(const graph *links, uint32_t from, uint32_t *hops, uint32_t *order)
{
    uint32_t count = 0;
    order[count++] = from;
    hops[from] = 1;
    for (uint32_t next = 0; next < count; next++) {
        const uint32_t *ends = graph_links(links, order[next]);
        for (uint32_t link = graph_degree(links, order[next]); link-- > 0;) {
            if (hops[ends[link]] == 0) {
                hops[ends[link]] = hops[order[next]] + 1;
                order[count++] = ends[link];
            }
        }
    }
    return count;
}

/* The first place in `order` of a node at least this far away. */
static uint32_t first_at(const uint32_t *hops, const uint32_t *order, uint32_t count, double far)
{
    uint32_t place = 0;
    while (place < count && hops[order[place]] - 1 < far)
        place++;
    return place;
}

static void plan_optimal(void *context, throng_overlay *peer, shortcut_plan *plans)
{
    baselines *self = context;
    const swarm *world = self->world;
    graph_refresh(&self->near_links, world, false);
    g_autofree uint32_t *hops = g_new0(uint32_t, world->count);
    g_autofree uint32_t *order = g_new(uint32_t, world->count);
    uint32_t own = (const node *)peer->context - world->nodes;
    uint32_t count = measure_hops(&self->near_links, own, hops, order);
    partitions all = {.count = peer->shortcuts.count,
                      .farthest_hops = hops[order[count - 1]] - 0.5};

    for (uint32_t slot = 0; slot < all.count; slot++) {
        /* Hops are whole, so a partition narrower than one takes the nearest number. */
        double nearest = round(partitions_start(all, slot));
        double beyond = fmax(round(partitions_start(all, slot + 1)), nearest + 1);
        uint32_t begin = first_at(hops, order, count, nearest);
        uint32_t end = first_at(hops, order, count, beyond);
        if (begin < end)
            aim_at(&plans[slot],
                   &world->nodes[order[begin + random_below(&peer->random, end - begin)]]);
        const node *linked = swarm_find(world, &peer->shortcuts.slots[slot].remote.card);
        if (linked)
            plans[slot].misplaced =
                !partitions_tolerate(all, slot, hops[linked - world->nodes] - 1.0);
    }
}

shortcut_strategy baselines_strategy(baselines *self, strategy_kind kind)
{
    switch (kind) {
    case STRATEGY_RANDOM:
        return (shortcut_strategy){.plan = plan_random, .context = self, .candidates = 1};
    case STRATEGY_UNIFORM:
        if (self->even_map.cells.count == 0)
            *ARRAY_PUSH(self->even_map.cells) =
                (map_cell){.latest.density = (float)self->population};
        return (shortcut_strategy){.plan = plan_uniform, .context = self, .candidates = 1};
    case STRATEGY_OSCAR:
        self->oscar.world = self->world;
        return (shortcut_strategy){.plan = oscar_plan, .context = &self->oscar, .candidates = 1};
    case STRATEGY_DONUT:
        return donut_strategy;
    case STRATEGY_OPTIMAL:
        return (shortcut_strategy){.plan = plan_optimal, .context = self, .candidates = 1};
    default:
        return (shortcut_strategy){0};
    }
}

void baselines_free(baselines *self)
{
    graph_destroy(&self->near_links);
    density_map_free(&self->even_map);
    oscar_free(&self->oscar);
}
