/* Sweeps a line up the y axis, with the walls that it crosses in order of x. */
#include "model/path/mesh.h"

#include <stdlib.h>

typedef struct wall {
    float left, right, y[2];
} wall;

typedef ARRAY(wall) wall_list;
typedef ARRAY(uint32_t) cell_list;

typedef struct sweep {
    mesh *out;
    wall area;
    wall_list walls;   /* In order of where they begin. */
    uint32_t next;     /* The first that the line has not reached. */
    wall_list crossed; /* From left to right. */
    wall_list spare;
    cell_list open, former; /* The cells ahead of the line and behind it, from left to right. */
} sweep;

static int compare_walls(const void *first, const void *second)
{
    const wall *a = first;
    const wall *b = second;
    if (a->y[0] != b->y[0])
        return a->y[0] < b->y[0] ? -1 : 1;
    return (a->left > b->left) - (a->left < b->left);
}

/* Whether a body at the mesh's height meets the box. Narrows the heights at which that holds. */
static bool is_in_the_way(mesh *out, const throng_box *box)
{
    const float edges[] = {box->min.z - out->radius, box->max.z + out->radius};
    for (int index = 0; index < 2; index++) {
        if (edges[index] <= out->z)
            out->low_z = fmaxf(out->low_z, edges[index]);
        if (edges[index] >= out->z)
            out->high_z = fminf(out->high_z, edges[index]);
    }
    return out->radius > 0 ? edges[0] < out->z && out->z < edges[1]
                           : edges[0] <= out->z && out->z <= edges[1];
}

static void gather_walls(sweep *line, const throng_geometry *geometry)
{
    mesh *out = line->out;
    out->margin = 1.0F / 1024;
    if (geometry->nodes.count) {
        const throng_box *all = &geometry->nodes.items[0].box;
        float farthest = fmaxf(fmaxf(-all->min.x, all->max.x), fmaxf(-all->min.y, all->max.y));
        out->margin = fmaxf(out->margin, (farthest + out->radius) * 0x1p-21F);
    }
    float grown = out->radius + out->margin;
    for (uint32_t index = 0; index < geometry->boxes.count; index++) {
        const throng_box *box = &geometry->boxes.items[index];
        if (box->blocks & THRONG_BLOCKS_MOVEMENT && is_in_the_way(out, box))
            *ARRAY_PUSH(line->walls) =
                (wall){box->min.x - grown,
                       box->max.x + grown,
                       {fmaxf(box->min.y - grown, line->area.y[0]), box->max.y + grown}};
    }
    if (line->walls.count)
        qsort(line->walls.items, line->walls.count, sizeof(wall), compare_walls);
}

/* Takes in the walls that begin at `y`, and drops those that end. Returns the next such y. */
static float cross_walls(sweep *line, float y)
{
    wall_list before = line->crossed;
    wall_list after = {line->spare.items, 0, line->spare.capacity};
    const wall *walls = line->walls.items;
    float next_y = line->area.y[1];
    for (uint32_t index = 0;;) {
        bool has_new = line->next < line->walls.count && walls[line->next].y[0] <= y;
        bool has_old = index < before.count;
        if (!has_new && !has_old)
            break;
        bool takes_new = has_new && (!has_old || walls[line->next].left < before.items[index].left);
        wall taken = takes_new ? walls[line->next++] : before.items[index++];
        if (taken.y[1] > y) {
            *ARRAY_PUSH(after) = taken;
            next_y = taken.y[1] < next_y ? taken.y[1] : next_y;
        }
    }
    line->crossed = after;
    line->spare = before;
    return line->next < line->walls.count ? fminf(next_y, walls[line->next].y[0]) : next_y;
}

static void add_portal(mesh *out, uint32_t behind, uint32_t ahead, float y)
{
    mesh_cell *cells[] = {&out->cells.items[ahead], &out->cells.items[behind]};
    for (int side = 0; side < 2; side++) {
        if (cells[side]->count[side]++ == 0)
            cells[side]->first[side] = out->portals.count;
    }
    *ARRAY_PUSH(out->portals) = (mesh_portal){fmaxf(cells[0]->left, cells[1]->left),
                                              fminf(cells[0]->right, cells[1]->right),
                                              y,
                                              {behind, ahead}};
}

/* A gap between walls goes on with the cell behind it if that is the same, or begins a new one.
   `passed` counts the former cells that lie wholly to the left. */
static void add_gap(sweep *line, wall gap, uint32_t *passed)
{
    mesh *out = line->out;
    const uint32_t *former = line->former.items;
    while (*passed < line->former.count && out->cells.items[former[*passed]].right <= gap.left)
        ++*passed;
    mesh_cell *same = *passed < line->former.count ? &out->cells.items[former[*passed]] : NULL;
    if (same && same->left == gap.left && same->right == gap.right) {
        same->y[1] = gap.y[1];
        *ARRAY_PUSH(line->open) = former[*passed];
        return;
    }
    uint32_t added = out->cells.count;
    *ARRAY_PUSH(out->cells) = (mesh_cell){gap.left, gap.right, {gap.y[0], gap.y[1]}};
    *ARRAY_PUSH(line->open) = added;
    for (uint32_t index = *passed;
         index < line->former.count && out->cells.items[former[index]].left < gap.right; index++)
        add_portal(out, former[index], added, gap.y[0]);
}

static void add_gaps(sweep *line, float y, float next_y)
{
    cell_list emptied = {line->former.items, 0, line->former.capacity};
    line->former = line->open;
    line->open = emptied;
    uint32_t passed = 0;
    float left = line->area.left;
    for (uint32_t index = 0; index <= line->crossed.count; index++) {
        const wall *next = index < line->crossed.count ? &line->crossed.items[index] : NULL;
        float right = next && next->left < line->area.right ? next->left : line->area.right;
        if (left < right)
            add_gap(line, (wall){left, right, {y, next_y}}, &passed);
        if (next && next->right > left)
            left = next->right;
    }
}

static uint32_t find_region(mesh_cell *cells, uint32_t cell)
{
    while (cells[cell].region != cell) {
        cells[cell].region = cells[cells[cell].region].region;
        cell = cells[cell].region;
    }
    return cell;
}

/* Peels off, again and again, each cell that has one portal left. */
static void find_dead_ends(mesh *out)
{
    /* The exclusive or of a cell's neighbours is its neighbour, once it has only one. */
    struct {
        uint32_t count, mixed;
    } *neighbours = memory_new(out->cells.count + 1, sizeof *neighbours);
    for (uint32_t index = 0; index < out->portals.count * 2; index++) {
        const uint32_t *joined = out->portals.items[index / 2].cells;
        neighbours[joined[index % 2]].count++;
        neighbours[joined[index % 2]].mixed ^= joined[1 - index % 2];
    }
    for (uint32_t first = 0; first < out->cells.count; first++) {
        for (uint32_t cell = first; neighbours[cell].count == 1; cell = neighbours[cell].mixed) {
            uint32_t next = neighbours[cell].mixed;
            out->cells.items[cell].way_out = next;
            neighbours[cell].count = 0;
            neighbours[next].count--;
            neighbours[next].mixed ^= cell;
        }
    }
    free(neighbours);
}

static void finish(mesh *out)
{
    mesh_cell *cells = out->cells.items;
    for (uint32_t index = 0; index < out->cells.count; index++)
        cells[index].region = cells[index].way_out = index;
    find_dead_ends(out);
    for (uint32_t index = 0; index < out->portals.count; index++) {
        const uint32_t *joined = out->portals.items[index].cells;
        uint32_t region = find_region(cells, joined[0]);
        cells[find_region(cells, joined[1])].region = region;
    }
    out->index = geometry_create((throng_vec3){0}, (throng_vec3){0});
    out->index->materials[0].blocks = THRONG_BLOCKS_MOVEMENT;
    for (uint32_t index = 0; index < out->cells.count; index++) {
        mesh_cell *cell = &cells[index];
        cell->region = find_region(cells, index);
        geometry_add_box(out->index, (throng_vec3){cell->left, cell->y[0], index},
                         (throng_vec3){cell->right, cell->y[1], index}, 0);
    }
    geometry_finish(out->index);
}

void mesh_build(mesh *out, const throng_geometry *geometry, float radius, float z)
{
    *out = (mesh){.radius = radius, .z = z, .low_z = -INFINITY, .high_z = INFINITY};
    const throng_box *bounds = &geometry->bounds;
    sweep line = {out,
                  {bounds->min.x + radius,
                   bounds->max.x - radius,
                   {bounds->min.y + radius, bounds->max.y - radius}}};
    ARRAY_RESERVE(line.open, 1);
    ARRAY_RESERVE(line.former, 1);
    gather_walls(&line, geometry);
    uint64_t steps = 0;
    float y = line.area.y[0];
    while (y < line.area.y[1] && !out->is_too_large) {
        float next_y = cross_walls(&line, y);
        add_gaps(&line, y, next_y);
        y = next_y;
        steps += line.crossed.count;
        out->is_too_large = steps > MESH_MAX_STEPS || out->cells.count > MESH_MAX_CELLS;
    }
    if (out->is_too_large) {
        out->cells.count = 0;
        out->portals.count = 0;
    }
    finish(out);
    free(line.walls.items);
    free(line.crossed.items);
    free(line.spare.items);
    free(line.open.items);
    free(line.former.items);
}

void mesh_release(mesh *built)
{
    free(built->cells.items);
    free(built->portals.items);
    geometry_free(built->index);
}

static float beyond(float value, float low, float high)
{
    return value < low ? low - value : value > high ? value - high : 0;
}

const mesh_cell *mesh_locate(const mesh *in, throng_vec3 *point, float slack)
{
    const mesh_cell *nearest = NULL;
    float least = INFINITY;
    for (uint32_t index = 0; index < in->index->nodes.count;) {
        const geometry_node *node = &in->index->nodes.items[index];
        float x = beyond(point->x, node->box.min.x, node->box.max.x);
        float y = beyond(point->y, node->box.min.y, node->box.max.y);
        bool is_near = x <= slack && y <= slack && x + y <= least;
        index += is_near ? 1 : node->size;
        if (!is_near || node->size > 1)
            continue;
        /* Ties go to the earlier cell, so that the result does not depend on the tree. */
        const mesh_cell *cell = &in->cells.items[(uint32_t)node->box.min.z];
        if (!nearest || x + y < least || cell < nearest)
            nearest = cell;
        least = x + y;
    }
    if (nearest) {
        point->x = fminf(fmaxf(point->x, nearest->left), nearest->right);
        point->y = fminf(fmaxf(point->y, nearest->y[0]), nearest->y[1]);
    }
    return nearest;
}
