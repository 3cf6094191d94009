#include "model/game/territory.h"

#include "base/random.h"
#include "model/wire/status.h"

#include <glib.h>

enum { CELL_COUNT = WORLD_CELLS * WORLD_CELLS };

/* Its place along Hilbert's curve. */
static uint32_t order_of(uint32_t cell)
{
    uint32_t x = cell % WORLD_CELLS;
    uint32_t y = cell / WORLD_CELLS;
    uint32_t order = 0;
    for (uint32_t half = WORLD_CELLS / 2; half; half /= 2) {
        uint32_t is_right = (x & half) != 0;
        uint32_t is_high = (y & half) != 0;
        order += half * half * (3 * is_right ^ is_high);
        if (is_high)
            continue;
        uint32_t flip = is_right ? WORLD_CELLS - 1 : 0;
        uint32_t turned = y ^ flip;
        y = x ^ flip;
        x = turned;
    }
    return order;
}

static bool has_whole_places(const layout_shard *shard)
{
    return shard->instance == SHARED_AREAS || shard->role == SHARD_INSTANCE;
}

uint64_t territory_spot_of_cell(const layout_shard *shard, uint32_t cell)
{
    uint64_t group = has_whole_places(shard) ? ID_BLOCK + shard->id : shard->instance;
    return 1 + group * CELL_COUNT + order_of(cell);
}

uint64_t territory_spot(const layout *plan, const game_areas *areas, throng_id instance,
                        throng_vec3 position)
{
    const layout_shard *shard =
        instance ? layout_find_shard(plan, layout_place(plan, instance, position, 0))
                 : &(const layout_shard){0};
    uint32_t cell = has_whole_places(shard)
                        ? (uint32_t)(random_mix(instance) % CELL_COUNT)
                        : territory_cell(areas_bounds(areas, instance), position);
    return territory_spot_of_cell(shard, cell);
}

static uint32_t row_of(float coordinate, float low, float high)
{
    float row = (coordinate - low) / (high - low) * WORLD_CELLS;
    return (uint32_t)CLAMP(row, 0, WORLD_CELLS - 1);
}

uint32_t territory_cell(const throng_box *bounds, throng_vec3 position)
{
    return row_of(position.y, bounds->min.y, bounds->max.y) * WORLD_CELLS +
           row_of(position.x, bounds->min.x, bounds->max.x);
}

const layout_mirror *territory_owner(const layout *plan, const char *region, uint64_t spot)
{
    const layout_mirror *owner = NULL;
    for (uint32_t index = 0; index < plan->mirrors.count; index++) {
        const layout_mirror *mirror = &plan->mirrors.items[index];
        if (mirror->first_spot <= spot && mirror->first_spot > (owner ? owner->first_spot : 0) &&
            strcmp(mirror->region, region) == 0)
            owner = mirror;
    }
    return owner;
}
