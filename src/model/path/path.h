/* Ways through static geometry. Any thread may ask. What is kept between calls changes no answer,
   so a tick gives the same result wherever and whenever it runs. */
#pragma once

#include <throng/map.h>

/* Meshes that are kept: one for each radius, and each height at which other boxes block. */
enum { PATH_MAX_MESHES = 32 };

typedef struct pathfinder pathfinder;

/* The geometry must be finished, and outlive it. */
pathfinder *pathfinder_create(const throng_geometry *geometry);
void pathfinder_free(pathfinder *paths);

/* As throng_path. */
throng_way path_find(pathfinder *paths, throng_vec3 from, throng_vec3 to, float radius,
                     throng_vec3 *points, uint32_t capacity);
/* The same, but each end may move by the radius to where the body fits. So may the start by more,
   if it is inside something that the body can move out of. */
throng_way path_approach(pathfinder *paths, throng_vec3 from, throng_vec3 to, float radius,
                         throng_vec3 *points, uint32_t capacity);
/* The nearest place at that height where the body fits; or `near`, if there is none. */
throng_vec3 path_find_room(pathfinder *paths, throng_vec3 near, float radius);
/* As throng_walk, for a body at `position`. */
uint32_t path_walk(pathfinder *paths, throng_vec3 *position, throng_vec3 goal, float radius,
                   float distance, throng_vec3 *memory);
