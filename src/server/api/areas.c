/* The areas of a world, as the console shows them. */
#include "model/geometry/describe.h"
#include "server/api/parts.h"

static void add_to(json_t *area, const char *key, json_int_t more)
{
    json_t *count = json_object_get(area, key);
    json_integer_set(count, json_integer_value(count) + more);
}

static void count_shard(const throng_host *host, const layout_shard *shard, const json_t *list)
{
    const game_areas *areas = &host->game->areas;
    const shard_status *status = director_shard_status(host->director->role, shard);
    const game_area *own = areas_find(areas, shard->instance);
    for (uint32_t index = 0; status && index < status->cell_count; index++) {
        cell_count each = director_status_of(host->director->role, shard->node)
                              ->cells.items[status->first_cell + index];
        json_t *area = json_array_get(list, own ? (size_t)(own - areas->all.items) : each.cell);
        add_to(area, "players", each.players);
        add_to(area, "entities", each.entities);
        if (own)
            json_array_append_new(json_object_get(area, "cells"),
                                  json_pack("[iiII]", each.cell % WORLD_CELLS,
                                            each.cell / WORLD_CELLS, (json_int_t)each.players,
                                            (json_int_t)each.entities));
    }
}

json_t *areas_describe(const throng_host *host)
{
    const layout *plan = host_layout(host);
    json_t *list = json_array();
    for (uint32_t index = 0; index < host->game->areas.all.count; index++) {
        const game_area *area = &host->game->areas.all.items[index];
        uint32_t sharer = area->is_lasting ? layout_sharer_of(plan, area->key) : 0;
        json_array_append_new(list, json_pack("{ss sb so? si si s[]}", "name", area->name,
                                              "lasting", area->is_lasting, "shared_shard",
                                              sharer ? json_integer(sharer) : NULL, "players", 0,
                                              "entities", 0, "cells"));
    }
    for (uint32_t index = 0; index < plan->shards.count; index++) {
        if (instance_is_lasting(plan->shards.items[index].instance))
            count_shard(host, &plan->shards.items[index], list);
    }
    return list;
}

http_response areas_respond_with_boxes(const http_call *call)
{
    const game_areas *areas = &((const throng_host *)call->context)->game->areas;
    const char *name = http_query(call->request, "area");
    const game_area *area = name && *name ? areas_find_name(areas, name) : &areas->open_world;
    return area ? http_json(200, geometry_to_json(throng_map_geometry(area->map)))
                : http_error(404, "world.yaml has no area '%.200s'", name);
}
