/* Points sorted by cell, row after row, so that those near a place lie in a few runs. */
#pragma once

#include "base/memory.h"

#include <throng/geometry.h>

typedef struct grid_axis {
    float start, cells_per_metre;
    uint32_t cells;
} grid_axis;

/* All zeroes is ready to build. */
typedef struct grid {
    grid_axis x, y;
    ARRAY(uint32_t) order;  /* The index of each point as given, in sorted order. */
    ARRAY(uint32_t) starts; /* Where in that order each cell begins. */
    ARRAY(uint32_t) cells;
} grid;

/* Between neighbours, were the points spread evenly where most of them are. Above 0. */
float grid_spacing(const throng_vec3 *points, uint32_t count);

/* Cells are of about this size, or larger where that would make many more of them than points.
   Points must be finite. Those in one cell keep their order. */
void grid_build(grid *index, const throng_vec3 *points, uint32_t count, float width, float height);
void grid_release(grid *index);

static inline uint32_t grid_cell(const grid_axis *axis, float coordinate)
{
    float cell = (coordinate - axis->start) * axis->cells_per_metre;
    cell = cell > 0 ? cell : 0;
    return (uint32_t)(cell < (float)(axis->cells - 1) ? cell : (float)(axis->cells - 1));
}

/* Walks the runs that hold every point within a radius, measured level, and some more. */
typedef struct grid_walk {
    const grid *index;
    float x, y, radius, row_height;
    uint32_t row, last_row;
    uint32_t begin, end; /* The present run of `order`. */
} grid_walk;

static inline grid_walk grid_near(const grid *index, throng_vec3 centre, float radius)
{
    /* A little more, since cells are found with rounded arithmetic. */
    radius += (radius + fabsf(centre.x) + fabsf(centre.y) + fabsf(index->y.start)) * 1e-5F;
    return (grid_walk){.index = index,
                       .x = centre.x,
                       .y = centre.y,
                       .radius = radius,
                       .row_height = 1 / index->y.cells_per_metre,
                       .row = grid_cell(&index->y, centre.y - radius),
                       .last_row = grid_cell(&index->y, centre.y + radius)};
}

static inline bool grid_next(grid_walk *walk)
{
    if (walk->row > walk->last_row)
        return false;
    const grid *index = walk->index;
    float middle = index->y.start + ((float)walk->row + 0.5F) * walk->row_height;
    float gap = fabsf(middle - walk->y) - walk->row_height / 2;
    gap = gap > 0 ? gap : 0;
    float squared = walk->radius * walk->radius - gap * gap;
    float half_width = sqrtf(squared > 0 ? squared : 0);
    const uint32_t *starts = index->starts.items + walk->row++ * index->x.cells;
    walk->begin = starts[grid_cell(&index->x, walk->x - half_width)];
    walk->end = starts[grid_cell(&index->x, walk->x + half_width) + 1];
    return true;
}
