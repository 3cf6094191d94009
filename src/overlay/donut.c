/* The Monte-Carlo sampling casts rays from the peer to the world's edge. Steps along a ray lengthen
   with the distance, so near partitions get as many samples as far ones, and the hops add up on the
   way. Each step stands for the peers in its slice of the plane. */
#include "overlay/donut.h"

#include "overlay/peer.h"

enum { RAYS = 24, MAX_STEPS = 40, CANDIDATES = 4 };

static const double nearest_hops = 1.5;
static const double slack = 1.5;
static const double step_growth = 0.25;

typedef struct sample {
    site place;
    float hops, peers;
} sample;

typedef struct survey {
    const density_map *map;
    double reach;
    uint32_t count;
    sample samples[RAYS * MAX_STEPS];
} survey;

double partitions_start(partitions all, double index)
{
    double ratio = fmax(all.farthest_hops / nearest_hops, 2);
    return nearest_hops * pow(ratio, index / all.count);
}

bool partitions_tolerate(partitions all, uint32_t index, double hops)
{
    return hops * slack >= partitions_start(all, index) &&
           hops <= partitions_start(all, index + 1) * slack;
}

/* A hop goes to a Delaunay neighbour or, in a crowd, nearly to the edge of the reach. */
static double hop_length(double density, double reach)
{
    double to_neighbour = 1.2 * SITE_SPAN / sqrtf((float)density);
    return to_neighbour > 0.85 * reach ? to_neighbour : 0.85 * reach;
}

static double step_length(double travelled, double reach)
{
    /* The floor lets MAX_STEPS cross the world, however short the reach. */
    double least = reach / 2 + SITE_SPAN / 16384.0;
    return least + travelled * step_growth;
}

double donut_estimate_hops(const density_map *map, double reach, site from, site to)
{
    double length = site_distance(from, to);
    double hops = 0;
    double travelled = 0;
    while (travelled < length) {
        double step = fmin(step_length(travelled, reach), length - travelled + 1);
        double share = (travelled + step / 2) / length;
        site middle = site_at(from.x + share * (to.x - from.x), from.y + share * (to.y - from.y));
        hops += step / hop_length(density_map_at(map, middle), reach);
        travelled += step;
    }
    return hops;
}

static void cast_ray(survey *found, site from, double angle, rng *random)
{
    double across = cos(angle);
    double down = sin(angle);
    double travelled = 0;
    double hops = 0;
    for (int steps = 0; steps < MAX_STEPS; steps++) {
        double step = step_length(travelled, found->reach);
        double share = random_unit(random);
        double distance = travelled + share * step;
        double x = from.x + across * distance;
        double y = from.y + down * distance;
        if (x < 0 || y < 0 || x >= SITE_SPAN || y >= SITE_SPAN)
            return;
        site place = site_at(x, y);
        double density = density_map_at(found->map, place);
        double step_hops = step / hop_length(density, found->reach);
        double area = 2 * M_PI / RAYS * (distance / SITE_SPAN) * (step / SITE_SPAN);
        found->samples[found->count++] = (sample){.place = place,
                                                  .hops = (float)(hops + share * step_hops),
                                                  .peers = (float)(density * area)};
        hops += step_hops;
        travelled += step;
    }
}

static double farthest_hops(const survey *found)
{
    float farthest = 0;
    for (uint32_t index = 0; index < found->count; index++)
        farthest = fmaxf(farthest, found->samples[index].hops);
    return farthest;
}

/* Each partition's target is one of its samples, drawn in proportion to the peers there. */
static void draw_targets(const survey *found, partitions all, rng *random, shortcut_plan *plans)
{
    double peers_so_far[SHORTCUTS_MAX] = {0};
    float starts[SHORTCUTS_MAX];
    for (uint32_t index = 0; index < all.count; index++)
        starts[index] = (float)partitions_start(all, index);
    /* Hops grow along a ray, so a sample's partition is close to the last one's. */
    int slot = -1;
    for (uint32_t index = 0; index < found->count; index++) {
        const sample *each = &found->samples[index];
        if (slot >= 0 && each->hops < starts[slot])
            slot = -1;
        while (slot + 1 < (int)all.count && each->hops >= starts[slot + 1])
            slot++;
        if (slot < 0)
            continue;
        peers_so_far[slot] += each->peers;
        if (random_unit(random) * peers_so_far[slot] < each->peers)
            plans[slot] = (shortcut_plan){.has_target = true, .target = each->place};
    }
}

void donut_plan(const density_map *map, throng_overlay *peer, shortcut_plan *plans)
{
    survey found;
    found.map = map;
    found.reach = peer->contacts.reach;
    found.count = 0;
    for (int ray = 0; ray < RAYS; ray++) {
        double angle = 2 * M_PI * (ray + random_unit(&peer->random)) / RAYS;
        cast_ray(&found, peer->site, angle, &peer->random);
    }
    partitions all = {.count = peer->shortcuts.count, .farthest_hops = farthest_hops(&found)};
    draw_targets(&found, all, &peer->random, plans);

    for (uint32_t slot = 0; slot < all.count; slot++) {
        const card *linked = &peer->shortcuts.slots[slot].remote.card;
        if (linked->id == 0)
            continue;
        double hops = donut_estimate_hops(map, found.reach, peer->site, linked->site);
        plans[slot].misplaced = !partitions_tolerate(all, slot, hops);
    }
}

static void plan_by_own_map(void *context, throng_overlay *peer, shortcut_plan *plans)
{
    (void)context;
    donut_plan(&peer->gossip.map, peer, plans);
}

const shortcut_strategy donut_strategy = {
    .plan = plan_by_own_map, .context = NULL, .candidates = CANDIDATES, .uses_map = true};
