#include "overlay/density_map.h"

#include <stdlib.h>

enum {
    MAX_DEPTH = 10,
    MAX_CELLS = 401,
    SHARES = 24,    /* A cell splits when it holds more than one such share of the population, */
    MIN_QUOTA = 12, /* or than this many, since readings average over about as many peers. */
    BLEND_WITHIN_S = 60,
    FORGET_AFTER_S = 600,
    NEWS_REPEATS = 2,
};

void density_map_free(density_map *map)
{
    free(map->cells.items);
}

static double quota(const density_map *map)
{
    return fmax(MIN_QUOTA, map->population / SHARES);
}

static double cell_area(int depth)
{
    return 1.0 / (1 << 2 * depth);
}

static uint32_t quadrant(site place, int depth)
{
    int bit = 29 - depth;
    return (place.x >> bit & 1) | (place.y >> bit & 1) << 1;
}

static map_cell *leaf_at(const density_map *map, site place, int *depth)
{
    map_cell *cell = map->cells.items;
    int level = 0;
    while (cell->first_child)
        cell = &map->cells.items[cell->first_child + quadrant(place, level++)];
    *depth = level;
    return cell;
}

/* Readings come from peers, so a cell that has sent none is probably less crowded than a full
   one. */
static double leaf_density(const density_map *map, const map_cell *leaf, int depth)
{
    return leaf->latest.density > 0 ? leaf->latest.density : quota(map) / 3 / cell_area(depth);
}

double density_map_at(const density_map *map, site place)
{
    if (map->cells.count == 0)
        return 1;
    int depth;
    const map_cell *leaf = leaf_at(map, place, &depth);
    return leaf_density(map, leaf, depth);
}

/* The leaf's reading goes to the child where it was taken. */
static void split(density_map *map, uint32_t leaf, int depth)
{
    uint32_t first = map->cells.count;
    for (int child = 0; child < 4; child++)
        *ARRAY_PUSH(map->cells) = (map_cell){0};
    map_cell *parent = &map->cells.items[leaf];
    map->cells.items[first + quadrant(parent->latest.place, depth)] = *parent;
    *parent = (map_cell){.first_child = first};
}

static map_cell *leaf_for(density_map *map, const reading *added)
{
    if (map->cells.count == 0)
        *ARRAY_PUSH(map->cells) = (map_cell){0};
    int depth;
    uint32_t leaf = leaf_at(map, added->place, &depth) - map->cells.items;
    double most = quota(map);
    for (; added->density * cell_area(depth) > most && depth < MAX_DEPTH &&
           map->cells.count + 4 <= MAX_CELLS;
         depth++) {
        split(map, leaf, depth);
        leaf = map->cells.items[leaf].first_child + quadrant(added->place, depth);
    }
    return &map->cells.items[leaf];
}

void density_map_add(density_map *map, reading added)
{
    map_cell *leaf = leaf_for(map, &added);
    reading held = leaf->latest;
    if (held.density > 0 && added.taken_s <= held.taken_s)
        return;
    if (added.density > 3 * held.density || held.density > 3 * added.density)
        leaf->news = NEWS_REPEATS;
    if (held.density > 0 && added.taken_s - held.taken_s < BLEND_WITHIN_S)
        added.density = sqrtf(added.density * held.density);
    leaf->latest = added;
}

static double population_under(const density_map *map, const map_cell *cell, int depth)
{
    if (!cell->first_child)
        return leaf_density(map, cell, depth) * cell_area(depth);
    double sum = 0;
    for (int child = 0; child < 4; child++)
        sum += population_under(map, &map->cells.items[cell->first_child + child], depth + 1);
    return sum;
}

static int densest_first(const void *left, const void *right)
{
    float a = ((const map_cell *)left)->latest.density;
    float b = ((const map_cell *)right)->latest.density;
    return (a < b) - (a > b);
}

void density_map_tidy(density_map *map, uint32_t now_s)
{
    if (map->cells.count == 0)
        return;
    map->population = population_under(map, map->cells.items, 0);

    map_cell kept[MAX_CELLS];
    uint32_t count = 0;
    for (uint32_t index = 0; index < map->cells.count; index++) {
        const map_cell *cell = &map->cells.items[index];
        if (cell->latest.density > 0 && now_s - cell->latest.taken_s < FORGET_AFTER_S)
            kept[count++] = *cell;
    }
    /* Dense readings shape the tree, so they go in before thin ones can share a leaf. */
    qsort(kept, count, sizeof *kept, densest_first);
    map->cells.count = 0;
    for (uint32_t index = 0; index < count; index++) {
        map_cell *leaf = leaf_for(map, &kept[index].latest);
        if (leaf->latest.density == 0 || leaf->latest.taken_s < kept[index].latest.taken_s)
            *leaf = kept[index];
    }
}

const reading *density_map_pick(density_map *map, rng *random)
{
    map_cell *best = NULL;
    uint32_t ties = 0;
    for (uint32_t index = 0; index < map->cells.count; index++) {
        map_cell *cell = &map->cells.items[index];
        if (cell->latest.density == 0 || (best && cell->news < best->news))
            continue;
        ties = best && cell->news == best->news ? ties + 1 : 1;
        if (random_below(random, ties) == 0)
            best = cell;
    }
    if (best && best->news > 0)
        best->news--;
    return best ? &best->latest : NULL;
}
