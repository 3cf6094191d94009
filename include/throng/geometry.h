/* Space, and the static geometry in it. Server and client hold the same geometry and these same
   functions, so both work out the same movement. Units are metres; z is up. */
#ifndef THRONG_GEOMETRY_H
#define THRONG_GEOMETRY_H

#include <throng/base.h>

#include <math.h>

/* Names an entity for ever: ids are never reused. 0 is no entity. */
typedef uint64_t throng_id;

typedef struct throng_vec3 {
    float x, y, z;
} throng_vec3;

typedef struct throng_quat {
    float x, y, z, w;
} throng_quat;

static inline throng_vec3 throng_vec3_add(throng_vec3 a, throng_vec3 b)
{
    throng_vec3 sum = {a.x + b.x, a.y + b.y, a.z + b.z};
    return sum;
}

static inline throng_vec3 throng_vec3_sub(throng_vec3 a, throng_vec3 b)
{
    throng_vec3 difference = {a.x - b.x, a.y - b.y, a.z - b.z};
    return difference;
}

static inline throng_vec3 throng_vec3_scale(throng_vec3 a, float factor)
{
    throng_vec3 scaled = {a.x * factor, a.y * factor, a.z * factor};
    return scaled;
}

static inline float throng_vec3_dot(throng_vec3 a, throng_vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline float throng_vec3_length(throng_vec3 a)
{
    return sqrtf(throng_vec3_dot(a, a));
}

static inline float throng_vec3_distance(throng_vec3 a, throng_vec3 b)
{
    return throng_vec3_length(throng_vec3_sub(a, b));
}

/* A level vector. Angles are radians, from the x axis towards the y axis. */
static inline throng_vec3 throng_vec3_polar(float angle, float length)
{
    throng_vec3 vector = {cosf(angle) * length, sinf(angle) * length, 0};
    return vector;
}

/* The angle at which `to` lies, seen from `from`. */
static inline float throng_vec3_bearing(throng_vec3 from, throng_vec3 to)
{
    return atan2f(to.y - from.y, to.x - from.x);
}

/* Opaque and read-only: use it from any thread. It belongs to the world or client that gave it. */
typedef struct throng_geometry throng_geometry;

enum { THRONG_BLOCKS_MOVEMENT = 1, THRONG_BLOCKS_RAYS = 2 };

typedef struct throng_box {
    throng_vec3 min, max;
    const char *material; /* Its name in the map file. */
    uint32_t blocks;      /* THRONG_BLOCKS_ flags; 0 for mere scenery. */
} throng_box;

/* The world's extent. Movement stops at its sides. */
THRONG_API const throng_box *throng_geometry_bounds(const throng_geometry *geometry);

/* NULL past the last. */
THRONG_API const throng_box *throng_geometry_box(const throng_geometry *geometry, uint32_t index);

/* How far a ray gets from `from` to `to`, as a fraction: 1 if nothing is in the way. */
THRONG_API float throng_geometry_ray(const throng_geometry *geometry, throng_vec3 from,
                                     throng_vec3 to);

/* Where a body ends up that tries to move by `step`, sliding along what it meets. The body is a
   cube that reaches `radius` from its centre. One that starts inside a box can walk out of it. */
THRONG_API throng_vec3 throng_geometry_move(const throng_geometry *geometry, throng_vec3 from,
                                            throng_vec3 step, float radius);

/* True if such a body at `position` is within bounds and inside nothing that blocks movement. */
THRONG_API bool throng_geometry_fits(const throng_geometry *geometry, throng_vec3 position,
                                     float radius);

#endif
