/* Finding about so many of the nearest points, at a cost that follows their number. */
#pragma once

#include "cluster/mirror/scan.h"
#include "model/entities/grid.h"

typedef ARRAY(uint32_t) name_list;

/* Points that each have a name. All zeroes is an empty one. */
typedef struct point_set {
    ARRAY(throng_vec3) places; /* These two as they were added. */
    name_list names;

    grid cells;
    ARRAY(float) coordinates;
    const float *axes[3]; /* These two in the grid's order. */
    name_list sorted_names;
} point_set;

void points_clear(point_set *set);
void points_add(point_set *set, throng_vec3 place, uint32_t name);
/* Call between adding and gathering. */
void points_sort(point_set *set);
void points_release(point_set *set);

/* Appends the names of those within the radius, and stops once `found` has more than `most`. */
void points_gather(const point_set *set, within_kernel *within, throng_vec3 centre, float radius,
                   uint32_t most, name_list *found);

typedef struct nearest_search {
    /* Appends as points_gather does. */
    void (*gather)(void *user, float radius, uint32_t most, name_list *found);
    void *user;
    uint32_t least, most; /* How many will do. */
    float widest;
} nearest_search;

/* Fills `found` with all that lie within some radius: as many as will do, or fewer if there are no
   more. Where many are equally far it takes some of them, and may then repeat a name. Starts from
   the radius `guess`, and returns the guess for a like search. */
float nearest_find(const nearest_search *search, float guess, name_list *found);
