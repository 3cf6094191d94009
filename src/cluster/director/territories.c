/* Dividing the world among the mirrors of each region, so that each has as many players. */
#include "cluster/director/state.h"

#include "base/random.h"
#include "model/game/territory.h"

enum {
    REVIEW_US = 2000000,
    CELL_COUNT = WORLD_CELLS * WORLD_CELLS,
    /* Too few players over a share to be worth moving any. */
    SPARE_PLAYERS = 16,
};

static const double worst_share = 1.08;

typedef struct spot_crowd {
    uint64_t spot;
    double players;
} spot_crowd;

typedef struct world_crowd {
    ARRAY(spot_crowd) spots;
    double players;
} world_crowd;

static void add(world_crowd *crowd, const layout_shard *shard, uint32_t cell, double players)
{
    *ARRAY_PUSH(crowd->spots) =
        (spot_crowd){.spot = territory_spot_of_cell(shard, cell), .players = players};
    crowd->players += players;
}

static void add_shard(world_crowd *crowd, const throng_director *director,
                      const layout_shard *shard)
{
    const shard_status *status = director_shard_status(director, shard);
    if (!status || !status->connected)
        return;
    if (shard->instance == SHARED_AREAS) {
        enum { STEP = 61 };
        for (uint32_t cell = 0; cell < CELL_COUNT; cell += STEP)
            add(crowd, shard, cell, (double)status->connected * STEP / CELL_COUNT);
        return;
    }
    const cell_count *cells = director_status_of(director, shard->node)->cells.items;
    for (uint32_t index = 0; index < status->cell_count; index++) {
        const cell_count *each = &cells[status->first_cell + index];
        add(crowd, shard, each->cell, each->players);
    }
}

static int compare_spots(const void *first, const void *second)
{
    uint64_t a = ((const spot_crowd *)first)->spot;
    uint64_t b = ((const spot_crowd *)second)->spot;
    return (a > b) - (a < b);
}

/* With a few more spread over the open world, so that an empty one is divided too. */
static world_crowd count_crowd(const throng_director *director)
{
    enum { STEP = 15 };
    world_crowd crowd = {0};
    for (uint32_t cell = 0; cell < CELL_COUNT; cell += STEP)
        add(&crowd, &(layout_shard){0}, cell, (double)SPARE_PLAYERS * STEP / CELL_COUNT);
    for (uint32_t index = 0; index < director->plan.shards.count; index++)
        add_shard(&crowd, director, &director->plan.shards.items[index]);
    qsort(crowd.spots.items, crowd.spots.count, sizeof(spot_crowd), compare_spots);
    return crowd;
}

static bool is_peer(const layout_mirror *mirror, const layout_mirror *other)
{
    return !other->draining && strcmp(other->region, mirror->region) == 0;
}

/* Returns how many share its region, and gives how many of those come before it. */
static uint32_t count_peers(const layout *plan, const layout_mirror *mirror, uint32_t *rank)
{
    uint32_t peers = 0;
    *rank = 0;
    for (uint32_t index = 0; index < plan->mirrors.count; index++) {
        const layout_mirror *other = &plan->mirrors.items[index];
        peers += is_peer(mirror, other);
        *rank += is_peer(mirror, other) && other->id < mirror->id;
    }
    return peers;
}

/* The first that has so many players before it, or nearly. */
static uint64_t spot_after(const world_crowd *crowd, double players)
{
    uint32_t index = 0;
    for (; index + 1 < crowd->spots.count && players > crowd->spots.items[index].players / 2;
         index++)
        players -= crowd->spots.items[index].players;
    return index ? crowd->spots.items[index].spot : 1;
}

static bool is_uneven(const layout *plan, const world_crowd *crowd, const layout_mirror *mirror)
{
    uint64_t end = UINT64_MAX;
    for (uint32_t index = 0; index < plan->mirrors.count; index++) {
        const layout_mirror *other = &plan->mirrors.items[index];
        if (is_peer(mirror, other) && other->first_spot > mirror->first_spot)
            end = MIN(end, other->first_spot);
    }
    double players = 0;
    for (uint32_t index = 0; mirror->first_spot && index < crowd->spots.count; index++) {
        const spot_crowd *each = &crowd->spots.items[index];
        players += each->spot >= mirror->first_spot && each->spot < end ? each->players : 0;
    }
    uint32_t peers = MAX(count_peers(plan, mirror, &(uint32_t){0}), 1);
    return players > worst_share * crowd->players / peers + SPARE_PLAYERS;
}

/* Of the mirrors that are to have territories. 0 if every mirror would follow all in any case. */
static uint64_t hash_open_mirrors(const layout *plan)
{
    uint32_t zones = 0;
    for (uint32_t index = 0; index < plan->shards.count; index++)
        zones += plan->shards.items[index].role == SHARD_ZONE && !plan->shards.items[index].closing;
    uint64_t hash = 0;
    for (uint32_t index = 0; index < plan->mirrors.count; index++)
        hash += plan->mirrors.items[index].draining ? 0 : random_mix(plan->mirrors.items[index].id);
    return zones > 1 && plan->mirrors.count > 1 ? hash | 1 : 0;
}

void territories_review(throng_director *director)
{
    layout *plan = &director->plan;
    uint64_t open = hash_open_mirrors(plan);
    bool must_divide = open != director->open_mirrors;
    if (!must_divide && (!open || director->now_us - director->divided_us < REVIEW_US))
        return;
    director->open_mirrors = open;
    director->divided_us = director->now_us;
    world_crowd crowd = count_crowd(director);
    for (uint32_t index = 0; !must_divide && index < plan->mirrors.count; index++)
        must_divide = is_uneven(plan, &crowd, &plan->mirrors.items[index]);
    for (uint32_t index = 0; must_divide && index < plan->mirrors.count; index++) {
        layout_mirror *mirror = &plan->mirrors.items[index];
        uint32_t rank;
        uint32_t peers = count_peers(plan, mirror, &rank);
        uint64_t first =
            open && !mirror->draining ? spot_after(&crowd, crowd.players * rank / peers) : 0;
        director->changed |= first != mirror->first_spot;
        mirror->first_spot = first;
    }
    free(crowd.spots.items);
}
