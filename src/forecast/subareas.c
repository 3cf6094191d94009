#include "forecast/subareas.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* In sides of a subarea, from the grid's corner. */
typedef struct spot {
    double x, y;
} spot;

static spot spot_of(const throng_spatial_options *grid, const throng_sighting *entity)
{
    return (spot){.x = (entity->x - grid->min_x) / (grid->max_x - grid->min_x) * grid->columns,
                  .y = (entity->y - grid->min_y) / (grid->max_y - grid->min_y) * grid->rows};
}

/* How much of something at `place`, spread evenly `blur` to either side, lies in one strip of
   subareas. The outer strips reach on for ever. */
static double share_in(int strip, int strips, double overlap, double place, double blur)
{
    double low = strip == 0 ? -INFINITY : strip - overlap;
    double high = strip == strips - 1 ? INFINITY : strip + 1 + overlap;
    if (blur == 0)
        return place >= low && place < high;
    return fmax(0, fmin(high, place + blur) - fmax(low, place - blur)) / (2 * blur);
}

static void add(const throng_spatial_options *grid, tally *tallies, tally_kind kind, spot at,
                double blur, double weight)
{
    int columns = (int)grid->columns;
    int rows = (int)grid->rows;
    at = (spot){.x = fmin(fmax(at.x, 0), columns), .y = fmin(fmax(at.y, 0), rows)};
    double reach = blur + grid->overlap;
    int last_row = (int)fmin(at.y + reach, rows - 1);
    int last_column = (int)fmin(at.x + reach, columns - 1);
    for (int row = (int)fmin(fmax(at.y - reach, 0), last_row); row <= last_row; row++) {
        double share = weight * share_in(row, rows, grid->overlap, at.y, blur);
        for (int column = (int)fmin(fmax(at.x - reach, 0), last_column); column <= last_column;
             column++)
            tallies[row * columns + column].of[kind] +=
                share * share_in(column, columns, grid->overlap, at.x, blur);
    }
}

static void count_entity(const throng_spatial_options *grid, spot now, spot before, tally *tallies)
{
    spot travel = {.x = (now.x - before.x) * grid->ahead_steps,
                   .y = (now.y - before.y) * grid->ahead_steps};
    double distance = hypot(travel.x, travel.y);
    /* More than a subarea in a step is a teleport, which says nothing of the next step. */
    if (!(distance < grid->ahead_steps)) {
        travel = (spot){0};
        distance = 0;
    }
    distance = fmin(distance, 2);
    spot goal = {.x = now.x + travel.x, .y = now.y + travel.y};
    add(grid, tallies, TALLY_HERE, now, 0, 1);
    add(grid, tallies, TALLY_BLURRED, now, 0.15, 1);
    add(grid, tallies, TALLY_HALFWAY, (spot){.x = now.x + travel.x / 2, .y = now.y + travel.y / 2},
        distance / 8, 1);
    add(grid, tallies, TALLY_HEADING, goal, distance / 8, 1);
    add(grid, tallies, TALLY_HEADING_BLURRED, goal, distance / 2, 1);
    if (distance > 0.02)
        add(grid, tallies, TALLY_MOVING, now, 0, 1);
}

static void remember(tracker *seen, const throng_sighting *entities, size_t count)
{
    free(seen->by_id.entries);
    seen->by_id = (id_map){0};
    ARRAY_RESERVE(seen->previous, count + 1);
    for (size_t index = 0; index < count; index++) {
        seen->previous.items[index] = entities[index];
        if (entities[index].id)
            id_map_put(&seen->by_id, entities[index].id, &seen->previous.items[index]);
    }
}

void subareas_count(const throng_spatial_options *grid, tracker *seen,
                    const throng_sighting *entities, size_t count, tally *tallies)
{
    for (size_t index = 0; index < count; index++) {
        const throng_sighting *now = &entities[index];
        const throng_sighting *before = now->id ? id_map_get(&seen->by_id, now->id) : NULL;
        if (isfinite(now->x) && isfinite(now->y))
            count_entity(grid, spot_of(grid, now), spot_of(grid, before ? before : now), tallies);
    }
    remember(seen, entities, count);
}

void tracker_release(tracker *seen)
{
    free(seen->previous.items);
    free(seen->by_id.entries);
}
