/* Covers flat shapes with few rectangles, aligned with the axes. The unit is a tile. */
#pragma once

#include "base/memory.h"

#include <stdbool.h>

/* How far the cover of a slanted edge may stand out from it. */
#define COVER_ERROR (1.0 / 8)

/* Past these, nothing more is added and `is_full` is set. */
enum { COVER_MAX_RECTANGLES = 2000000, COVER_MAX_STEPS = 200000000 };

typedef struct flat_point {
    double x, y;
} flat_point;

typedef struct flat_box {
    double min[2], max[2];
} flat_box;

/* All zeroes is an empty one. Release with free(cover.rectangles.items). */
typedef struct cover {
    ARRAY(flat_box) rectangles;
    uint64_t steps;
    bool is_full;
} cover;

void cover_add_rectangle(cover *all, flat_box added);
/* With two points, it is a wall of no thickness. */
void cover_add_polygon(cover *all, const flat_point *points, uint32_t count);
/* Joins the rectangles that together make one. */
void cover_merge(cover *all);
