#include "cluster/mirror/points.h"

#include <glib.h>

enum { MOST_TRIES = 10 };
static const float least_metres = 0.01F;

void points_clear(point_set *set)
{
    set->places.count = 0;
    set->names.count = 0;
}

void points_add(point_set *set, throng_vec3 place, uint32_t name)
{
    *ARRAY_PUSH(set->places) = place;
    *ARRAY_PUSH(set->names) = name;
}

void points_sort(point_set *set)
{
    uint32_t count = set->places.count;
    if (!count)
        return;
    /* A few long rows, cut finely, waste the fewest lanes. */
    float spacing = grid_spacing(set->places.items, count);
    grid_build(&set->cells, set->places.items, count, spacing / 2, spacing * 4);
    uint32_t padded = count + SCAN_LANES;
    ARRAY_RESERVE(set->coordinates, 3 * padded);
    ARRAY_RESERVE(set->sorted_names, count);
    float *coordinates = set->coordinates.items;
    for (uint32_t index = 0; index < count; index++) {
        uint32_t added = set->cells.order.items[index];
        coordinates[index] = set->places.items[added].x;
        coordinates[padded + index] = set->places.items[added].y;
        coordinates[2 * padded + index] = set->places.items[added].z;
        set->sorted_names.items[index] = set->names.items[added];
    }
    for (int axis = 0; axis < 3; axis++)
        set->axes[axis] = coordinates + axis * padded;
}

void points_release(point_set *set)
{
    free(set->places.items);
    free(set->names.items);
    free(set->coordinates.items);
    free(set->sorted_names.items);
    grid_release(&set->cells);
}

void points_gather(const point_set *set, within_kernel *within, throng_vec3 centre, float radius,
                   uint32_t most, name_list *found)
{
    if (!set->places.count)
        return;
    ARRAY_RESERVE(*found, most + WITHIN_POINTS);
    uint32_t *names = found->items;
    uint32_t count = found->count;
    for (grid_walk walk = grid_near(&set->cells, centre, radius); grid_next(&walk);) {
        for (uint32_t at = walk.begin; at < walk.end && count <= most; at += WITHIN_POINTS) {
            uint64_t inside =
                within(set->axes, at, MIN(walk.end - at, WITHIN_POINTS), centre, radius * radius);
            for (; inside; inside &= inside - 1)
                names[count++] = set->sorted_names.items[at + (uint32_t)__builtin_ctzll(inside)];
        }
    }
    found->count = count;
}

float nearest_find(const nearest_search *search, float guess, name_list *found)
{
    float aim = (float)(search->least + search->most) / 2;
    float too_narrow = 0;
    float too_wide = INFINITY;
    float radius = fminf(fmaxf(guess, least_metres), search->widest);
    for (int tries = 0; tries < MOST_TRIES || isinf(too_wide); tries++) {
        found->count = 0;
        search->gather(search->user, radius, 2 * search->most, found);
        /* How far past that a gathering stops depends on points that this player may not see. */
        uint32_t count = MIN(found->count, 2 * search->most);
        float better = radius * sqrtf(aim / fmaxf((float)count, 0.5F));
        if (count > search->most)
            too_wide = radius;
        else if (count < search->least && radius < search->widest)
            too_narrow = radius;
        else
            return fminf((radius + better) / 2, search->widest);
        /* The count says little when it is cut short, or stays put as the radius grows. */
        if (count == 2 * search->most)
            better = radius / 2;
        else if (tries > 2 && isinf(too_wide))
            better = fmaxf(better, radius * 2);
        bool is_between = better > too_narrow && better < too_wide;
        radius = fminf(is_between ? better : (too_narrow + too_wide) / 2, search->widest);
    }
    found->count = 0;
    if (too_narrow > 0)
        search->gather(search->user, too_narrow, search->most, found);
    search->gather(search->user, too_wide, search->most, found);
    found->count = MIN(found->count, search->most);
    return too_wide;
}
