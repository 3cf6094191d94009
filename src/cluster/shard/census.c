/* The entities of each type, in an order that follows from the state alone, and indexed by place.
 */
#include "cluster/shard/world.h"

#include "model/entities/copies.h"
#include "model/entities/prefetch.h"

#include <throng/generated.h>

#include <assert.h>

static const float cell_metres = 8;

static census *census_of(const throng_entity *entity)
{
    return &world_of(entity)->censuses[entity->type->index];
}

static void mark_strayed(census *of_type, throng_entity *entity)
{
    entity->strayed = true;
    *ARRAY_PUSH(of_type->strays) = entity;
    /* Every query looks at every stray, so past a point it is cheaper to index afresh. */
    uint64_t strays = of_type->strays.count;
    of_type->indexed = strays < 16 || strays * strays < 4 * (uint64_t)of_type->members.count;
}

void census_add(throng_entity *entity)
{
    census *of_type = census_of(entity);
    assert(!entity->slot);
    *ARRAY_PUSH(of_type->members) = entity;
    entity->slot = of_type->members.count;
    if (of_type->indexed)
        mark_strayed(of_type, entity);
}

void census_note_moved(throng_entity *entity)
{
    census *of_type = census_of(entity);
    if (!of_type->indexed || entity->strayed)
        return;
    throng_vec3 moved = throng_vec3_sub(entity_position(entity), entity->indexed_at);
    float squared = throng_vec3_dot(moved, moved);
    if (squared > CENSUS_SLACK * CENSUS_SLACK ||
        entity->indexed_in != entity_wide(entity, HEAD_INSTANCE))
        mark_strayed(of_type, entity);
    else if (squared > of_type->drift_squared)
        of_type->drift_squared = squared;
}

static void lay_tiles(census *of_type)
{
    free(of_type->tiles.entries);
    of_type->tiles = (id_map){0};
    rectangle all = {INFINITY, INFINITY, -INFINITY, -INFINITY};
    for (uint32_t index = 0; index < of_type->members.count; index++) {
        const throng_entity *entity = of_type->members.items[index];
        uint64_t key = MAX(entity_wide(entity, HEAD_INSTANCE), 1);
        if (!id_map_get(&of_type->tiles, key))
            id_map_put(&of_type->tiles, key, GUINT_TO_POINTER(of_type->tiles.count + 1));
        throng_vec3 at = entity_position(entity);
        all = (rectangle){MIN(all.min_x, at.x), MIN(all.min_y, at.y), MAX(all.max_x, at.x),
                          MAX(all.max_y, at.y)};
    }
    of_type->tile_columns = (uint32_t)ceil(sqrt(of_type->tiles.count));
    of_type->tile_metres = MAX(all.max_x - all.min_x, all.max_y - all.min_y) + 4 * cell_metres;
}

bool census_locate(const census *of_type, throng_place place, throng_vec3 *point)
{
    *point = place.position;
    if (!of_type->tiles.count)
        return true;
    uint32_t tile = GPOINTER_TO_UINT(id_map_get(&of_type->tiles, MAX(place.instance, 1)));
    if (!tile)
        return false;
    uint32_t column = (tile - 1) % of_type->tile_columns;
    uint32_t row = (tile - 1) / of_type->tile_columns;
    point->x += (float)column * of_type->tile_metres;
    point->y += (float)row * of_type->tile_metres;
    return true;
}

static throng_vec3 point_of(const census *of_type, const throng_entity *entity)
{
    throng_vec3 point;
    census_locate(of_type, (throng_place){entity->indexed_at, entity->indexed_in}, &point);
    return point;
}

void census_index(const throng_world *world, census *of_type)
{
    if (of_type->indexed)
        return;
    uint32_t count = of_type->members.count;
    ARRAY_RESERVE(of_type->points, count);
    ARRAY_RESERVE(of_type->by_cell, count);
    if (world->self.instance == SHARED_AREAS)
        lay_tiles(of_type);
    for (uint32_t index = 0; index < count; index++) {
        throng_entity *entity = of_type->members.items[index];
        entity->indexed_at = entity_position(entity);
        entity->indexed_in = entity_wide(entity, HEAD_INSTANCE);
        of_type->points.items[index] = point_of(of_type, entity);
        entity->strayed = false;
    }
    float height = fminf(2 * grid_spacing(of_type->points.items, count), cell_metres);
    grid_build(&of_type->cells, of_type->points.items, count, height / 4, height);
    for (uint32_t index = 0; index < count; index++) {
        of_type->by_cell.items[index] = of_type->members.items[of_type->cells.order.items[index]];
        of_type->points.items[index] = point_of(of_type, of_type->by_cell.items[index]);
    }
    of_type->drift_squared = 0;
    of_type->strays.count = 0;
    of_type->indexed = true;
}

/* Sorts the newcomers, merges them in from the back, and closes the gaps of those that have gone.
 */
static void put_in_order(census *of_type)
{
    throng_entity **members = of_type->members.items;
    uint32_t old = of_type->sorted;
    uint32_t added = of_type->members.count - old;
    table_sort(members + old, added);
    g_autofree throng_entity **newcomers = g_memdup2(members + old, added * sizeof *members);
    while (added) {
        bool take_old = old && members[old - 1]->id > newcomers[added - 1]->id;
        throng_entity *last = take_old ? members[--old] : newcomers[--added];
        members[old + added] = last;
    }
    uint32_t kept = of_type->first_gone ? MIN(old, of_type->first_gone - 1) : old;
    for (uint32_t index = kept; index < of_type->members.count; index++) {
        if (members[index]->standing == ENTITY_GONE)
            continue;
        members[kept] = members[index];
        members[kept]->slot = kept + 1;
        kept++;
    }
    of_type->members.count = kept;
    of_type->sorted = kept;
    of_type->indexed &= !of_type->first_gone;
    of_type->first_gone = 0;
}

static void note_gone(const throng_entity *entity)
{
    census *of_type = census_of(entity);
    if (entity->slot && (!of_type->first_gone || entity->slot < of_type->first_gone))
        of_type->first_gone = entity->slot;
}

void census_settle(throng_world *world)
{
    copies_follow(&world->table, 0);
    for (uint32_t index = 0; index < world->table.changed.count; index++) {
        throng_entity *entity = entity_in_turn(&world->table.changed, index);
        if (entity->standing == ENTITY_GONE)
            note_gone(entity);
        else if (!entity->slot)
            census_add(entity);
        else
            census_note_moved(entity);
    }
    for (uint32_t type = 0; type <= world->game->schema->builtin.index; type++) {
        census *of_type = &world->censuses[type];
        if (of_type->first_gone || of_type->sorted < of_type->members.count)
            put_in_order(of_type);
        /* Drift widens every query, which in a dense crowd costs more than indexing afresh. */
        if (sqrtf(of_type->drift_squared) * of_type->cells.y.cells_per_metre > 0.15F)
            of_type->indexed = false;
    }
    table_settle(&world->table);
}

void census_release(census *of_type)
{
    free(of_type->members.items);
    free(of_type->by_cell.items);
    free(of_type->points.items);
    free(of_type->strays.items);
    free(of_type->strides);
    free(of_type->tiles.entries);
    grid_release(&of_type->cells);
}

static throng_entity *next_owned(const census *of_type, uint32_t index)
{
    for (; index < of_type->members.count; index++) {
        throng_entity *entity = of_type->members.items[index];
        if (entity->standing == ENTITY_OWNED && !entity->resting && !entity->is_quarantined)
            return entity;
    }
    return NULL;
}

void *throng_entity_first(throng_world *world, uint32_t type)
{
    throng_entity *first = next_owned(&world->censuses[type], 0);
    calls_note_step(world, NULL, first);
    return first;
}

void *throng_entity_next(void *entity)
{
    const throng_entity *previous = entity;
    throng_entity *next = next_owned(census_of(previous), previous->slot);
    calls_note_step(world_of(previous), previous, next);
    return next;
}
