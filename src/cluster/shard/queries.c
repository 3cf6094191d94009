/* Finding entities by place. Ties go to the lower id, so results follow from the state alone. */
#include "cluster/shard/world.h"

static throng_vec3 position_at(const throng_entity *entity, double tick)
{
    return entity->history ? rewind_position(entity, tick) : entity_position(entity);
}

static void consider(throng_world *world, double tick, const throng_entity *entity,
                     throng_place centre, float radius)
{
    throng_vec3 offset = throng_vec3_sub(position_at(entity, tick), centre.position);
    float squared = throng_vec3_dot(offset, offset);
    if (squared <= radius * radius && entity->standing != ENTITY_GONE &&
        entity_wide(entity, HEAD_INSTANCE) == centre.instance)
        *ARRAY_PUSH(world->nearby) = (nearby_entity){.distance_squared = squared, .id = entity->id};
}

/* Appends to world->nearby. */
static void gather(throng_world *world, double tick, const schema_type *type, throng_place centre,
                   float radius)
{
    census *of_type = &world->censuses[type->index];
    if (!type->position || !of_type->members.count || radius < 0)
        return;
    census_index(of_type);
    float slack = CENSUS_SLACK + (of_type->strides ? rewind_travel(world, of_type, tick) : 0);
    for (grid_walk walk = grid_near(&of_type->cells, centre.position, radius + slack);
         grid_next(&walk);) {
        for (uint32_t index = walk.begin; index < walk.end; index++) {
            if (!of_type->by_cell.items[index]->strayed)
                consider(world, tick, of_type->by_cell.items[index], centre, radius);
        }
    }
    for (uint32_t index = 0; index < of_type->strays.count; index++)
        consider(world, tick, of_type->strays.items[index], centre, radius);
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
    tick = rewind_clamp(world, tick);
    const schema *described = world->game->schema;
    world->nearby.count = 0;
    if (type < described->types.count)
        gather(world, tick, &described->types.items[type], centre, radius);
    for (uint32_t each = 0; type == THRONG_ANY_TYPE && each < described->types.count; each++)
        gather(world, tick, &described->types.items[each], centre, radius);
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
    float nearest = throng_geometry_ray(world->game->geometry, from.position, to);
    throng_hit result = {.hit = nearest < 1};
    throng_vec3 half = throng_vec3_scale(step, nearest / 2);
    throng_place middle = {.position = throng_vec3_add(from.position, half),
                           .instance = from.instance};

    const schema *described = world->game->schema;
    for (uint32_t each = 0; each < described->types.count; each++) {
        const schema_type *type = &described->types.items[each];
        world->nearby.count = 0;
        if (type->radius > 0)
            gather(world, tick, type, middle, throng_vec3_length(half) + type->radius);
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
