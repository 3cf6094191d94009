/* Finding entities by place. Ties go to the lower id, so results follow from the state alone. */
#include "cluster/shard/world.h"

static throng_vec3 position_at(const throng_entity *entity, double tick)
{
    return entity->history ? rewind_position(entity, tick) : entity_position(entity);
}

static int compare_nearness(const void *first, const void *second)
{
    const nearby_entity *a = first;
    const nearby_entity *b = second;
    if (a->distance_squared != b->distance_squared)
        return a->distance_squared < b->distance_squared ? -1 : 1;
    return (a->id > b->id) - (a->id < b->id);
}

/* Puts the nearest `wanted` first, in order. Most callers want a few out of a crowd. */
static void sort_nearest(nearby_entity *found, uint32_t count, uint32_t wanted)
{
    if (wanted > 16) {
        qsort(found, count, sizeof *found, compare_nearness);
        return;
    }
    for (uint32_t index = 1; wanted && index < count; index++) {
        nearby_entity next = found[index];
        if (index >= wanted && compare_nearness(&next, &found[wanted - 1]) > 0)
            continue;
        uint32_t place = MIN(index, wanted - 1);
        for (; place > 0 && compare_nearness(&next, &found[place - 1]) < 0; place--)
            found[place] = found[place - 1];
        found[place] = next;
    }
}

/* It gathers in world->nearby. Once it has as many as are wanted, its radius shrinks to the
   farthest of them, so that in a crowd it looks at few more than it returns. */
typedef struct search {
    throng_world *world;
    double tick;
    throng_place centre;
    throng_vec3 point; /* Where that is in the index at hand. */
    float radius, radius_squared;
    uint32_t wanted;
    uint64_t narrow_at; /* A count. */
} search;

static search begin_search(throng_world *world, double tick, throng_place centre, float radius,
                           uint32_t wanted)
{
    world->nearby.count = 0;
    return (search){.world = world,
                    .tick = tick,
                    .centre = centre,
                    .radius = radius,
                    .radius_squared = radius * radius,
                    .wanted = wanted,
                    .narrow_at = wanted};
}

static void consider(search *around, const throng_entity *entity)
{
    throng_world *world = around->world;
    throng_vec3 offset =
        throng_vec3_sub(position_at(entity, around->tick), around->centre.position);
    float squared = throng_vec3_dot(offset, offset);
    if (!(squared <= around->radius_squared) || entity->standing == ENTITY_GONE ||
        entity->is_quarantined || entity_wide(entity, HEAD_INSTANCE) != around->centre.instance)
        return;
    *ARRAY_PUSH(world->nearby) = (nearby_entity){.distance_squared = squared, .id = entity->id};
    if (world->nearby.count < around->narrow_at)
        return;
    sort_nearest(world->nearby.items, world->nearby.count, around->wanted);
    world->nearby.count = around->wanted;
    around->radius_squared = world->nearby.items[around->wanted - 1].distance_squared;
    around->radius = sqrtf(around->radius_squared);
    around->narrow_at = (uint64_t)around->wanted + around->wanted / 2 + 1;
}

/* Goes along a row from `index`, one way, until it is out of reach. Nothing in the row is nearer
   than `gap`. An entity may be `slack` from where it was indexed. */
static void search_along(search *around, const census *of_type, uint32_t index, uint32_t end,
                         int step, float gap, float slack)
{
    throng_vec3 centre = around->point;
    /* Within a cell they are in no order. */
    float disorder = 1 / of_type->cells.x.cells_per_metre;
    for (; index != end; index += (uint32_t)step) {
        throng_vec3 offset = throng_vec3_sub(of_type->points.items[index], centre);
        float reach = around->radius + slack;
        float past = offset.x * (float)step - disorder;
        if (past > 0 && past * past + gap * gap > reach * reach)
            return;
        if (throng_vec3_dot(offset, offset) <= reach * reach &&
            !of_type->by_cell.items[index]->strayed)
            consider(around, of_type->by_cell.items[index]);
    }
}

/* Returns false if the row is out of reach, or past the edge. */
static bool search_row(search *around, const census *of_type, uint32_t row, float slack)
{
    const grid *cells = &of_type->cells;
    float height = 1 / cells->y.cells_per_metre;
    float middle = cells->y.start + ((float)row + 0.5F) * height;
    float gap = fabsf(middle - around->point.y) - height / 2;
    if (row >= cells->y.cells || gap > around->radius + slack)
        return false;
    const uint32_t *starts = cells->starts.items + row * cells->x.cells;
    uint32_t nearest = starts[grid_cell(&cells->x, around->point.x)];
    search_along(around, of_type, nearest, starts[cells->x.cells], 1, MAX(gap, 0), slack);
    search_along(around, of_type, nearest - 1, starts[0] - 1, -1, MAX(gap, 0), slack);
    return true;
}

static void gather(search *around, const schema_type *type)
{
    throng_world *world = around->world;
    census *of_type = &world->censuses[type->index];
    if (!type->position || !of_type->members.count || around->radius < 0 || !around->wanted)
        return;
    census_index(world, of_type);
    for (uint32_t index = 0; index < of_type->strays.count; index++)
        consider(around, of_type->strays.items[index]);
    if (!census_locate(of_type, around->centre, &around->point))
        return;
    const grid *cells = &of_type->cells;
    throng_vec3 centre = around->point;
    float slack = sqrtf(of_type->drift_squared) +
                  (of_type->strides ? rewind_travel(world, of_type, around->tick) : 0);
    /* A little more, since cells are found with rounded arithmetic. */
    slack += 1e-5F * (MIN(around->radius, WORLD_MAX_COORDINATE) + fabsf(centre.x) +
                      fabsf(centre.y) + fabsf(cells->x.start) + fabsf(cells->y.start));
    uint32_t first = grid_cell(&cells->y, centre.y);
    bool goes_up = search_row(around, of_type, first, slack);
    bool goes_down = goes_up;
    for (uint32_t rows = 1; goes_up || goes_down; rows++) {
        goes_up = goes_up && search_row(around, of_type, first + rows, slack);
        goes_down = goes_down && search_row(around, of_type, first - rows, slack);
    }
}

throng_place throng_where_at(const throng_world *world, double tick, throng_id entity)
{
    const throng_entity *found = table_find(&world->table, entity);
    return found ? (throng_place){.position = position_at(found, rewind_clamp(world, tick)),
                                  .instance = entity_wide(found, HEAD_INSTANCE)}
                 : (throng_place){0};
}

uint32_t throng_query_radius(throng_world *world, throng_place centre, float radius, uint32_t type,
                             throng_id *found, uint32_t capacity)
{
    return throng_query_radius_at(world, INFINITY, centre, radius, type, found, capacity);
}

uint32_t throng_query_radius_at(throng_world *world, double tick, throng_place centre, float radius,
                                uint32_t type, throng_id *found, uint32_t capacity)
{
    const schema *described = world->game->schema;
    search around = begin_search(world, rewind_clamp(world, tick), centre, radius, capacity);
    if (type < described->types.count)
        gather(&around, &described->types.items[type]);
    for (uint32_t each = 0; type == THRONG_ANY_TYPE && each < described->types.count; each++)
        gather(&around, &described->types.items[each]);
    uint32_t count = MIN(world->nearby.count, capacity);
    sort_nearest(world->nearby.items, world->nearby.count, count);
    for (uint32_t index = 0; index < count; index++)
        found[index] = world->nearby.items[index].id;
    return count;
}

/* The fraction of `step` at which it enters a sphere: 0 from inside, and above 1 for a miss. */
static float meet_sphere(throng_vec3 from, throng_vec3 step, throng_vec3 centre, float radius)
{
    throng_vec3 offset = throng_vec3_sub(centre, from);
    if (throng_vec3_dot(offset, offset) <= radius * radius)
        return 0;
    float along = throng_vec3_dot(offset, step);
    if (!(along > 0))
        return INFINITY;
    /* From the nearest point, since the usual discriminant is all rounding for a long ray. */
    float length_squared = throng_vec3_dot(step, step);
    float nearest = along / length_squared;
    throng_vec3 aside = throng_vec3_sub(offset, throng_vec3_scale(step, nearest));
    float room = radius * radius - throng_vec3_dot(aside, aside);
    return room >= 0 ? fmaxf(nearest - sqrtf(room / length_squared), 0) : INFINITY;
}

throng_hit throng_query_ray(throng_world *world, throng_place from, throng_vec3 to,
                            throng_id ignore)
{
    return throng_query_ray_at(world, INFINITY, from, to, ignore);
}

throng_hit throng_query_ray_at(throng_world *world, double tick, throng_place from, throng_vec3 to,
                               throng_id ignore)
{
    tick = rewind_clamp(world, tick);
    throng_vec3 step = throng_vec3_sub(to, from.position);
    const throng_geometry *geometry = throng_map_geometry(throng_map_at(world, from.instance));
    float nearest = throng_geometry_ray(geometry, from.position, to);
    throng_hit result = {.hit = nearest < 1};
    throng_vec3 half = throng_vec3_scale(step, nearest / 2);
    throng_place middle = {.position = throng_vec3_add(from.position, half),
                           .instance = from.instance};

    const schema *described = world->game->schema;
    for (uint32_t each = 0; each < described->types.count; each++) {
        const schema_type *type = &described->types.items[each];
        search around =
            begin_search(world, tick, middle, throng_vec3_length(half) + type->radius, UINT32_MAX);
        if (type->radius > 0)
            gather(&around, type);
        for (uint32_t index = 0; index < world->nearby.count; index++) {
            throng_id id = world->nearby.items[index].id;
            throng_vec3 centre = position_at(table_find(&world->table, id), tick);
            float met = meet_sphere(from.position, step, centre, type->radius);
            if (id != ignore && (met < nearest || (met == nearest && id < result.entity))) {
                nearest = met;
                result = (throng_hit){.entity = id, .hit = true};
            }
        }
    }
    result.point = throng_vec3_add(from.position, throng_vec3_scale(step, nearest));
    return result;
}
