/* The inner loop of interest: which entities have crossed the edge of a player's view. */
#pragma once

#include "base/simd.h"

#include <throng/geometry.h>

enum { SCAN_LANES = 8 };

/* Where entities are, and where they were a beat ago. Not-a-number is nowhere. Each array can be
   read SCAN_LANES past its end. */
typedef struct scan_points {
    float *now[3], *before[3];
} scan_points;

typedef struct scan_query {
    throng_vec3 now, before; /* The viewer. */
    float radius_squared;
} scan_query;

typedef struct scan_run {
    uint32_t begin, end;
} scan_run;

/* Every kernel rounds exactly as this does. */
static inline bool scan_is_within(throng_vec3 point, throng_vec3 centre, float radius_squared)
{
    throng_vec3 offset = throng_vec3_sub(point, centre);
    return offset.x * offset.x + offset.y * offset.y + offset.z * offset.z <= radius_squared;
}

/* For each point of the runs that is within the radius either now or before, but not both, writes
   its index times two, plus one if it is within now. Returns how many. */
typedef uint32_t scan_kernel(const scan_points *points, const scan_query *query,
                             const scan_run *runs, uint32_t run_count, uint32_t *crossings);

scan_kernel *scan_choose(simd_level level);

enum { WITHIN_POINTS = 64 };

/* A bit for each of `count` points from `begin` on that is within the radius. The count is from 1
   to WITHIN_POINTS, and the axes are read as if it were rounded up to SCAN_LANES. */
typedef uint64_t within_kernel(const float *const *axes, uint32_t begin, uint32_t count,
                               throng_vec3 centre, float radius_squared);

within_kernel *within_choose(simd_level level);
