/* Finding a way round walls and water: a breadth-first search on a grid laid over the land, with
   the needless corners then left out. A bot needs one every several seconds at most, so the grid is
   not kept. */
#include "bots.h"

/* A cell is one tile of the example's map. A ring of blocked cells surrounds the land. */
enum { CELLS = 120, STRIDE = CELLS + 2, UNSEEN = 0, BLOCKED = UINT16_MAX };

static const float hero_radius = 0.7F, tile_metres = 4;

typedef struct grid {
    throng_vec3 origin;
    float cell_size;
    uint16_t toward[STRIDE * STRIDE]; /* The next cell on the way to the goal. */
} grid;

bool route_is_clear(const throng_geometry *land, throng_vec3 from, throng_vec3 to)
{
    throng_vec3 end = throng_geometry_move(land, from, throng_vec3_sub(to, from), hero_radius);
    return throng_vec3_distance(end, to) < 0.01F;
}

static int line_of(const grid *cells, float metres)
{
    return 1 + (int)fminf(fmaxf(metres / cells->cell_size, 0), CELLS - 1);
}

static int cell_at(const grid *cells, float x, float y)
{
    return line_of(cells, y - cells->origin.y) * STRIDE + line_of(cells, x - cells->origin.x);
}

static throng_vec3 middle_of(const grid *cells, int cell)
{
    int row = cell / STRIDE;
    throng_vec3 lines = {(float)(cell % STRIDE) - 0.5F, (float)row - 0.5F, 0};
    return throng_vec3_add(cells->origin, throng_vec3_scale(lines, cells->cell_size));
}

static void block(grid *cells, int first, int last)
{
    for (int row = first / STRIDE; row <= last / STRIDE; row++) {
        for (int column = first % STRIDE; column <= last % STRIDE; column++)
            cells->toward[row * STRIDE + column] = BLOCKED;
    }
}

static void mark_obstacles(grid *cells, const throng_geometry *land)
{
    const throng_box *box = throng_geometry_bounds(land);
    cells->origin = (throng_vec3){box->min.x, box->min.y, 0};
    cells->cell_size =
        fmaxf(fmaxf(box->max.x - box->min.x, box->max.y - box->min.y) / CELLS, tile_metres);
    memset(cells->toward, 0xff, sizeof cells->toward);
    for (int row = 1; row <= CELLS; row++)
        memset(&cells->toward[row * STRIDE + 1], UNSEEN, CELLS * sizeof *cells->toward);
    for (uint32_t index = 0; (box = throng_geometry_box(land, index)); index++) {
        if (box->blocks & THRONG_BLOCKS_MOVEMENT)
            block(cells, cell_at(cells, box->min.x, box->min.y),
                  cell_at(cells, box->max.x - 0.01F, box->max.y - 0.01F));
    }
}

/* Spreads from the goal until it meets the start. */
static bool search(grid *cells, int start, int goal)
{
    static const int sides[] = {1, -1, STRIDE, -STRIDE};
    uint16_t queue[CELLS * CELLS] = {(uint16_t)goal};
    cells->toward[start] = UNSEEN;
    cells->toward[goal] = (uint16_t)goal;
    for (int taken = 0, count = 1; taken < count && cells->toward[start] == UNSEEN; taken++) {
        for (int side = 0; side < 4; side++) {
            int cell = queue[taken] + sides[side];
            if (cells->toward[cell] != UNSEEN)
                continue;
            cells->toward[cell] = queue[taken];
            queue[count++] = (uint16_t)cell;
        }
    }
    return cells->toward[start] != UNSEEN;
}

route route_find(const throng_geometry *land, throng_vec3 from, throng_vec3 to)
{
    if (route_is_clear(land, from, to))
        return (route){.corners = {to}, .count = 1};
    grid cells;
    mark_obstacles(&cells, land);
    int cell = cell_at(&cells, from.x, from.y);
    int goal = cell_at(&cells, to.x, to.y);
    route found = {0};
    if (!search(&cells, cell, goal))
        return found;
    for (; cell != goal && found.count < ROUTE_MAX_CORNERS; cell = cells.toward[cell]) {
        if (route_is_clear(land, from, middle_of(&cells, cells.toward[cell])))
            continue;
        from = middle_of(&cells, cell);
        found.corners[found.count++] = from;
    }
    if (found.count < ROUTE_MAX_CORNERS)
        found.corners[found.count++] = middle_of(&cells, goal);
    return found;
}
