/* Where a shard's crowd is, for the director. */
#include "cluster/shard/world.h"

#include "model/game/territory.h"

#include <assert.h>

static uint32_t cell_of(const throng_world *world, const throng_box *bounds,
                        const throng_entity *entity)
{
    if (world->self.instance != SHARED_AREAS)
        return territory_cell(bounds, entity_position(entity));
    const game_area *area = world_area(world, entity_wide(entity, HEAD_INSTANCE));
    return area && *area->name ? (uint32_t)(area - world->game->areas.all.items) : 0;
}

/* Of those who share a shard. Weights are as cell_weight's, times ten. */
typedef struct place_weights {
    id_map by_instance;
    uint64_t total, most;
    throng_id busiest;
} place_weights;

static void weigh(place_weights *weights, const throng_entity *entity)
{
    throng_id instance = entity_wide(entity, HEAD_INSTANCE);
    if (!instance)
        return;
    uint64_t own = entity->words[HEAD_MIRROR] ? 11 : 1;
    uint64_t weight = GPOINTER_TO_SIZE(id_map_get(&weights->by_instance, instance)) + own;
    id_map_put(&weights->by_instance, instance, GSIZE_TO_POINTER(weight));
    weights->total += own;
    weights->busiest = weight > weights->most ? instance : weights->busiest;
    weights->most = MAX(weights->most, weight);
}

void crowds_report(const throng_world *world, shard_status *status, process_status *report)
{
    static_assert(MOST_AREAS <= WORLD_CELLS * WORLD_CELLS, "each area needs a cell");
    const throng_box *bounds = areas_bounds(&world->game->areas, world->self.instance);
    /* For each cell, its index among those that this shard reports, plus one. */
    uint16_t places[WORLD_CELLS * WORLD_CELLS] = {0};
    place_weights weights = {0};
    status->first_cell = report->cells.count;
    status->cell_count = 0;
    status->connected = 0;
    for (uint32_t type = 0; type < world->game->schema->types.count; type++) {
        const entity_list *members = &world->censuses[type].members;
        bool has_position = world->game->schema->types.items[type].position;
        for (uint32_t index = 0; has_position && index < members->count; index++) {
            const throng_entity *entity = members->items[index];
            if (entity->standing != ENTITY_OWNED)
                continue;
            uint32_t cell = cell_of(world, bounds, entity);
            if (!places[cell]) {
                *ARRAY_PUSH(report->cells) = (cell_count){.cell = cell};
                places[cell] = ++status->cell_count;
            }
            cell_count *count = &report->cells.items[status->first_cell + places[cell] - 1];
            count->entities++;
            count->players += entity->words[HEAD_MIRROR] != 0;
            status->connected += entity->words[HEAD_MIRROR] != 0;
            if (world->self.instance == SHARED_AREAS)
                weigh(&weights, entity);
        }
    }
    status->busiest = weights.busiest;
    status->busiest_share = weights.total ? (float)weights.most / (float)weights.total : 0;
    free(weights.by_instance.entries);
}
