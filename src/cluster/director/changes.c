/* Changes to the zones. Each is one new layout: shards then hand entities over by themselves. */
#include "cluster/director/state.h"

#include "base/error.h"

#include <assert.h>

/* Entities stay a little way past a border, so zones much narrower than that would be no use. */
static const float narrowest_metres = 8;

void changes_assign(throng_director *director, layout_shard *shard, uint32_t node)
{
    assert(director->state == DIRECTOR_ACTIVE);
    if (shard->epoch)
        custody_note_move(director, shard);
    shard->node = node;
    shard->epoch++;
    director->changed = true;
}

void changes_grant_ids(throng_director *director, layout_shard *shard)
{
    shard->id_count = ID_BLOCK;
    shard->former_id_offset = shard->id_offset;
    shard->id_offset = MAX(director->plan.next_id_offset, ID_BLOCK);
    director->plan.next_id_offset = shard->id_offset + shard->id_count;
    director->changed = true;
}

uint32_t changes_add_shard(throng_director *director, uint32_t index, layout_shard shard)
{
    layout *plan = &director->plan;
    assert(index <= plan->shards.count);
    shard.id = ++plan->last_shard;
    shard.epoch = 0;
    shard.custody.is_new = true;
    changes_grant_ids(director, &shard);
    changes_assign(director, &shard, shard.node ? shard.node : members_quietest_node(director, 0));
    ARRAY_RESERVE(plan->shards, plan->shards.count + 1);
    layout_shard *at = &plan->shards.items[index];
    memmove(at + 1, at, (plan->shards.count - index) * sizeof *at);
    plan->shards.count++;
    *at = shard;
    return shard.id;
}

/* Cuts across the longer side of what lies in bounds, and returns that side's length. */
static float cut(const throng_box *bounds, rectangle *low, rectangle *high, float share)
{
    float left = fmaxf(low->min_x, bounds->min.x);
    float width = fminf(low->max_x, bounds->max.x) - left;
    float bottom = fmaxf(low->min_y, bounds->min.y);
    float height = fminf(low->max_y, bounds->max.y) - bottom;
    *high = *low;
    if (width >= height) {
        low->max_x = left + width * share;
        high->min_x = low->max_x;
    } else {
        low->max_y = bottom + height * share;
        high->min_y = low->max_y;
    }
    return fmaxf(width, height);
}

static void lay_out(throng_director *director, rectangle area, uint32_t count)
{
    if (count == 1) {
        changes_add_shard(director, director->plan.shards.count,
                          (layout_shard){.role = SHARD_ZONE, .region = area});
        return;
    }
    rectangle rest;
    uint32_t half = count / 2;
    cut(areas_bounds(&director->options.game->areas, 0), &area, &rest, (float)half / (float)count);
    lay_out(director, area, half);
    lay_out(director, rest, count - half);
}

void changes_add_sharer(throng_director *director)
{
    changes_add_shard(
        director, director->plan.shards.count,
        (layout_shard){.role = SHARD_ZONE, .region = EVERYWHERE, .instance = SHARED_AREAS});
}

void changes_lay_out_zones(throng_director *director, uint32_t count)
{
    changes_add_shard(director, 0, (layout_shard){.role = SHARD_HOME});
    lay_out(director, EVERYWHERE, count);
    changes_make_room_for_areas(director);
}

void changes_make_room_for_areas(throng_director *director)
{
    if (areas_need_sharer(&director->options.game->areas, &director->plan) &&
        layout_sharer_of(&director->plan, 0) == HOME_SHARD)
        changes_add_sharer(director);
}

static bool check_active(const throng_director *director, throng_error *error)
{
    if (director->state != DIRECTOR_ACTIVE)
        return error_set(error, THRONG_FAILED, "this director is standing by; ask the active one");
    if (director_is_cut_off(director))
        return error_set(error, THRONG_FAILED, "the log is not answering; try again when it does");
    return director->has_term ||
           error_set(error, THRONG_FAILED, "the store is not answering; try again when it does");
}

static layout_shard *find_open(throng_director *director, uint32_t id, bool zone_only,
                               throng_error *error)
{
    if (!check_active(director, error))
        return NULL;
    layout_shard *shard = layout_find_shard(&director->plan, id);
    if (!shard || shard->closing)
        error_set(error, THRONG_INVALID, "there is no open shard %u; see 'throng admin status'",
                  id);
    else if (zone_only && shard->role != SHARD_ZONE)
        error_set(error, THRONG_INVALID, "shard %u is not a zone; see 'throng admin status'", id);
    else if (zone_only && layout_find_suspension(&director->plan, id, 0))
        error_set(error, THRONG_INVALID, "shard %u is suspended; see 'throng admin faults'", id);
    else
        return shard;
    return NULL;
}

bool changes_have_room(const throng_director *director, throng_error *error)
{
    if (director->plan.last_shard >= MIRROR_ADDRESS_BIT - 1)
        return error_set(
            error, THRONG_INVALID,
            "this run has used every shard number; stop it and start with --from-save");
    return director->plan.shards.count < LAYOUT_MAX_SHARDS ||
           error_set(error, THRONG_INVALID, "a world has at most %d shards", LAYOUT_MAX_SHARDS);
}

static bool serves(const layout_shard *shard, const layout_shard *zone)
{
    return shard->role == SHARD_ZONE && !shard->closing && layout_is_same_zone(shard, zone);
}

/* These two take a copy, since it may be one of the shards that they change. */
static void reshape(throng_director *director, layout_shard zone, rectangle shape)
{
    for (uint32_t index = 0; index < director->plan.shards.count; index++) {
        if (serves(&director->plan.shards.items[index], &zone))
            director->plan.shards.items[index].region = shape;
    }
    director->changed = true;
}

static void close_zone(throng_director *director, layout_shard zone)
{
    for (uint32_t index = 0; index < director->plan.shards.count; index++)
        director->plan.shards.items[index].closing |=
            serves(&director->plan.shards.items[index], &zone);
    director->changed = true;
}

static uint32_t add_after(throng_director *director, const layout_shard *shard, rectangle zone,
                          uint32_t node)
{
    return changes_add_shard(
        director, (uint32_t)(shard - director->plan.shards.items) + 1,
        (layout_shard){
            .role = SHARD_ZONE, .region = zone, .node = node, .instance = shard->instance});
}

throng_id director_busiest_place(const throng_director *director, uint32_t shard, double *share)
{
    const layout *plan = &director->plan;
    const shard_status *status = director_shard_status(director, layout_find_shard(plan, shard));
    /* The status may be older than the layout. */
    if (!status || !status->busiest ||
        layout_place(plan, status->busiest, (throng_vec3){0}, 0) != shard)
        return 0;
    *share = status->busiest_share;
    return status->busiest;
}

bool director_set_apart(throng_director *director, uint32_t shard, uint32_t node, uint32_t *added,
                        throng_error *error)
{
    if (!find_open(director, shard, true, error) || !changes_have_room(director, error))
        return false;
    throng_id place = director_busiest_place(director, shard, &(double){0});
    if (!place)
        return error_set(error, THRONG_INVALID, "the areas of shard %u are all empty", shard);
    *added = changes_add_shard(
        director, director->plan.shards.count,
        (layout_shard){.role = instance_is_lasting(place) ? SHARD_ZONE : SHARD_INSTANCE,
                       .region = EVERYWHERE,
                       .node = node,
                       .instance = place});
    return true;
}

bool director_split(throng_director *director, uint32_t shard, uint32_t *added, throng_error *error)
{
    const layout_shard *found = find_open(director, shard, true, error);
    if (!found || !changes_have_room(director, error))
        return false;
    if (found->instance == SHARED_AREAS)
        return director_set_apart(director, shard, 0, added, error);
    const throng_box *bounds = areas_bounds(&director->options.game->areas, found->instance);
    rectangle kept = found->region;
    rectangle given;
    if (cut(bounds, &kept, &given, 0.5F) < 2 * narrowest_metres)
        return error_set(error, THRONG_INVALID,
                         "shard %u is too small to split; give it a replica instead", shard);
    reshape(director, *found, kept);
    *added = add_after(director, found, given, 0);
    return true;
}

bool director_split_at(throng_director *director, uint32_t shard, const zone_cut *where,
                       uint32_t *added, throng_error *error)
{
    const layout_shard *found = find_open(director, shard, true, error);
    if (!found || !changes_have_room(director, error))
        return false;
    assert(found->instance != SHARED_AREAS);
    rectangle kept = found->region;
    rectangle given = kept;
    float *low = where->axis ? &given.min_y : &given.min_x;
    float *high = where->axis ? &kept.max_y : &kept.max_x;
    if (where->at < *low + narrowest_metres || where->at > *high - narrowest_metres)
        return error_set(error, THRONG_INVALID, "that would leave too little of shard %u", shard);
    *low = where->at;
    *high = where->at;
    reshape(director, *found, kept);
    *added = add_after(director, found, given, where->node);
    return true;
}

static bool can_rejoin(const layout_shard *zone, const layout_shard *shared)
{
    return shared->instance == SHARED_AREAS && zone->instance != SHARED_AREAS && zone->instance &&
           rectangle_equal(zone->region, EVERYWHERE);
}

bool director_merge(throng_director *director, uint32_t shard, uint32_t other, throng_error *error)
{
    const layout_shard *first = find_open(director, shard, true, error);
    const layout_shard *second = first ? find_open(director, other, true, error) : NULL;
    if (!second)
        return false;
    if (can_rejoin(first, second) || can_rejoin(second, first)) {
        close_zone(director, can_rejoin(first, second) ? *first : *second);
        return true;
    }
    if (first->instance != second->instance)
        return error_set(error, THRONG_INVALID,
                         "shards %u and %u are of different areas; only a whole lasting area can "
                         "join the shard that areas share",
                         shard, other);
    rectangle a = first->region;
    rectangle b = second->region;
    if (!rectangle_shares_side(a, b))
        return error_set(
            error, THRONG_INVALID,
            "shards %u and %u do not make a rectangle; merge two that share a whole side", shard,
            other);
    close_zone(director, *second);
    reshape(director, *first,
            (rectangle){.min_x = fminf(a.min_x, b.min_x),
                        .min_y = fminf(a.min_y, b.min_y),
                        .max_x = fmaxf(a.max_x, b.max_x),
                        .max_y = fmaxf(a.max_y, b.max_y)});
    return true;
}

bool director_add_replica(throng_director *director, uint32_t shard, uint32_t *added,
                          throng_error *error)
{
    const layout_shard *found = find_open(director, shard, true, error);
    if (!found || !changes_have_room(director, error))
        return false;
    *added = add_after(director, found, found->region, 0);
    return true;
}

bool director_remove_replica(throng_director *director, uint32_t shard, throng_error *error)
{
    layout_shard *found = find_open(director, shard, true, error);
    if (!found)
        return false;
    uint32_t replicas = 0;
    for (uint32_t index = 0; index < director->plan.shards.count; index++)
        replicas += serves(&director->plan.shards.items[index], found);
    if (replicas == 1)
        return error_set(error, THRONG_INVALID,
                         "shard %u is the only one of its zone; merge it with a neighbour instead",
                         shard);
    found->closing = true;
    director->changed = true;
    return true;
}

bool director_move(throng_director *director, uint32_t shard, uint32_t node, throng_error *error)
{
    layout_shard *found = find_open(director, shard, false, error);
    if (!found)
        return false;
    const layout_node *target = layout_find_node(
        &director->plan, node ? node : members_quietest_node(director, found->node));
    if (!target || target->draining)
        return error_set(error, THRONG_INVALID,
                         "there is no %s node to move shard %u to; see 'throng admin status'",
                         node ? "such open" : "other", shard);
    if (target->id != found->node)
        changes_assign(director, found, target->id);
    return true;
}

bool director_drain(throng_director *director, uint32_t id, throng_error *error)
{
    if (!check_active(director, error))
        return false;
    const layout *plan = &director->plan;
    layout_node *node = layout_find_node(plan, id);
    layout_mirror *mirror = layout_find_mirror(plan, id);
    uint32_t others = 0;
    for (uint32_t index = 0; node && index < plan->nodes.count; index++)
        others += plan->nodes.items[index].id != id && !plan->nodes.items[index].draining;
    for (uint32_t index = 0; mirror && index < plan->mirrors.count; index++)
        others += plan->mirrors.items[index].id != id && !plan->mirrors.items[index].draining;
    if (!node && !mirror)
        return error_set(error, THRONG_INVALID,
                         "there is no node or mirror %u; see 'throng admin status'", id);
    if (!others)
        return error_set(error, THRONG_INVALID, "that is the last %s; start another first",
                         node ? "node" : "mirror");
    if (node)
        node->draining = true;
    else
        mirror->draining = true;
    director->changed = true;
    return true;
}

void director_shed(throng_director *director, uint32_t mirror, uint32_t refuge, uint32_t quota)
{
    layout_mirror *found = layout_find_mirror(&director->plan, mirror);
    if (!found || (found->refuge == refuge && found->quota == quota))
        return;
    found->refuge = refuge;
    found->quota = quota;
    director->changed = true;
}

void director_set_full(throng_director *director, uint32_t shard, bool is_full)
{
    layout_shard *found = layout_find_shard(&director->plan, shard);
    if (found)
        found->is_full = is_full;
    director->changed = true;
}
