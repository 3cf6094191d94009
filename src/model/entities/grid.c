#include "model/entities/grid.h"

#include <stdlib.h>
#include <string.h>

static void fit_axes(grid *index, const throng_vec3 *points, uint32_t count, float width,
                     float height)
{
    throng_vec3 low = count ? points[0] : (throng_vec3){0};
    throng_vec3 high = low;
    for (uint32_t point = 1; point < count; point++) {
        low.x = points[point].x < low.x ? points[point].x : low.x;
        low.y = points[point].y < low.y ? points[point].y : low.y;
        high.x = points[point].x > high.x ? points[point].x : high.x;
        high.y = points[point].y > high.y ? points[point].y : high.y;
    }
    while (((high.x - low.x) / width + 1) * ((high.y - low.y) / height + 1) > 4.0F * count + 64) {
        width *= 1.5F;
        height *= 1.5F;
    }
    index->x = (grid_axis){.start = low.x,
                           .cells_per_metre = 1 / width,
                           .cells = (uint32_t)((high.x - low.x) / width) + 1};
    index->y = (grid_axis){.start = low.y,
                           .cells_per_metre = 1 / height,
                           .cells = (uint32_t)((high.y - low.y) / height) + 1};
}

/* By mean deviations, so that stragglers count for little. */
float grid_spacing(const throng_vec3 *points, uint32_t count)
{
    float share = count ? 1 / (float)count : 0;
    throng_vec3 mean = {0};
    for (uint32_t point = 0; point < count; point++)
        mean = throng_vec3_add(mean, throng_vec3_scale(points[point], share));
    float across = 0;
    float along = 0;
    for (uint32_t point = 0; point < count; point++) {
        across += fabsf(points[point].x - mean.x) * share;
        along += fabsf(points[point].y - mean.y) * share;
    }
    return fmaxf(4 * sqrtf(across * along * share), 0.01F);
}

void grid_build(grid *index, const throng_vec3 *points, uint32_t count, float width, float height)
{
    fit_axes(index, points, count, width, height);
    uint32_t cell_count = index->x.cells * index->y.cells;
    ARRAY_RESERVE(index->starts, cell_count + 2);
    ARRAY_RESERVE(index->order, count);
    ARRAY_RESERVE(index->cells, count);
    index->order.count = count;

    /* A counting sort. Filling each cell moves its start to its end, which is the next one's start.
     */
    uint32_t *starts = index->starts.items;
    memset(starts, 0, (cell_count + 2) * sizeof *starts);
    for (uint32_t point = 0; point < count; point++) {
        uint32_t cell = grid_cell(&index->y, points[point].y) * index->x.cells +
                        grid_cell(&index->x, points[point].x);
        index->cells.items[point] = cell;
        starts[cell + 2]++;
    }
    for (uint32_t cell = 2; cell < cell_count + 2; cell++)
        starts[cell] += starts[cell - 1];
    for (uint32_t point = 0; point < count; point++)
        index->order.items[starts[index->cells.items[point] + 1]++] = point;
}

void grid_release(grid *index)
{
    free(index->order.items);
    free(index->starts.items);
    free(index->cells.items);
}
