/* Places as whole numbers, so that every peer reaches the same verdict about the same points. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

/* The world's side. With 30 bits, the circle test is exact in 128. */
enum { SITE_SPAN = 1 << 30 };

typedef struct site {
    int32_t x, y;
} site;

static inline bool site_equal(site a, site b)
{
    return a.x == b.x && a.y == b.y;
}

static inline int64_t site_distance_squared(site a, site b)
{
    int64_t across = (int64_t)a.x - b.x;
    int64_t down = (int64_t)a.y - b.y;
    return across * across + down * down;
}

static inline double site_distance(site a, site b)
{
    return sqrt((double)site_distance_squared(a, b));
}

static inline bool site_within(site a, site b, double distance)
{
    return (double)site_distance_squared(a, b) <= distance * distance;
}

/* Positive when `point` lies to the left of the line from `from` to `to`. */
static inline int64_t site_side(site from, site to, site point)
{
    return ((int64_t)to.x - from.x) * ((int64_t)point.y - from.y) -
           ((int64_t)to.y - from.y) * ((int64_t)point.x - from.x);
}

/* Not-a-number becomes 0. */
static inline int32_t site_clamp(double coordinate)
{
    if (coordinate >= SITE_SPAN)
        return SITE_SPAN - 1;
    return coordinate > 0 ? (int32_t)coordinate : 0;
}

/* The place inside the world that is nearest to these coordinates. */
static inline site site_at(double x, double y)
{
    return (site){site_clamp(x), site_clamp(y)};
}
