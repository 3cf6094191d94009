/* The nearest point is always a neighbour. From it we wrap around the centre, each time taking the
   point whose circle through the centre and the last neighbour is empty. */
#include "overlay/delaunay.h"

#include <string.h>

enum { NONE = -1, ANTICLOCKWISE = 1, CLOCKWISE = -1 };

typedef struct cloud {
    site centre;
    const site *others;
    int32_t count;
} cloud;

/* Positive when `point` is inside the circle through the centre, a and b, taken anticlockwise. */
static __int128 inside_circle(site centre, site a, site b, site point)
{
    return -((__int128)site_distance_squared(centre, a) * site_side(centre, b, point) +
             (__int128)site_distance_squared(centre, b) * site_side(centre, point, a) +
             (__int128)site_distance_squared(centre, point) * site_side(centre, a, b));
}

static bool points_apart(site centre, site a, site b)
{
    return site_distance_squared(a, b) >
           site_distance_squared(centre, a) + site_distance_squared(centre, b);
}

/* With `behind`, only the points on the far side of the centre from it count. */
static int32_t nearest(const cloud *points, const site *behind)
{
    int32_t best = NONE;
    int64_t least = INT64_MAX;
    for (int32_t index = 0; index < points->count; index++) {
        site other = points->others[index];
        int64_t distance = site_distance_squared(points->centre, other);
        if (distance == 0 || distance >= least)
            continue;
        if (behind && !points_apart(points->centre, *behind, other))
            continue;
        best = index;
        least = distance;
    }
    return best;
}

/* NONE when the edge to `last` lies on the convex hull. */
static int32_t next_neighbour(const cloud *points, int32_t last, int turn)
{
    site centre = points->centre;
    site from = points->others[last];
    int32_t best = NONE;
    for (int32_t index = 0; index < points->count; index++) {
        site other = points->others[index];
        if (site_side(centre, from, other) * turn <= 0)
            continue;
        if (best == NONE) {
            best = index;
            continue;
        }
        site rival = points->others[best];
        __int128 inside = inside_circle(centre, from, rival, other) * turn;
        if (inside > 0 || (inside == 0 && site_side(centre, rival, other) * turn > 0))
            best = index;
    }
    return best;
}

uint32_t delaunay_ring(site centre, const site *others, uint32_t count, uint32_t *ring)
{
    cloud points = {.centre = centre, .others = others, .count = (int32_t)count};
    int32_t first = nearest(&points, NULL);
    if (first == NONE)
        return 0;
    uint32_t size = 0;
    int32_t next = first;
    do {
        ring[size++] = next;
        next = next_neighbour(&points, next, ANTICLOCKWISE);
    } while (next != NONE && !site_equal(others[next], others[first]) && size < count);
    if (next != NONE)
        return size;

    /* The centre is on the hull, so the ring is open. Its other part goes before the first. */
    for (next = next_neighbour(&points, first, CLOCKWISE); next != NONE && size < count;
         next = next_neighbour(&points, next, CLOCKWISE)) {
        memmove(ring + 1, ring, size * sizeof *ring);
        size++;
        ring[0] = next;
    }
    /* All the points lie on one line, so wrapping found nobody. The other neighbour is the nearest
       on the opposite side. */
    next = size == 1 ? nearest(&points, &others[first]) : NONE;
    if (next != NONE)
        ring[size++] = next;
    return size;
}
