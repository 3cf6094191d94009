/* The public part of a Tiled map's files, for the page to draw. */
#include "model/map/loaded_map.h"
#include "server/api/api.h"

static http_response describe_map(const http_call *call)
{
    const throng_host *host = call->context;
    const char *name = http_query(call->request, "area");
    const throng_map *map = host->game ? host->game->map : NULL;
    if (map && name && *name) {
        const game_area *area = areas_find_name(&host->game->areas, name);
        if (!area)
            return http_error(404, "world.yaml has no area '%.200s'", name);
        map = area->map;
    }
    json_t *described = json_pack("{sn}", "url");
    if (map && map->public_name) {
        g_autofree char *file = g_uri_escape_string(map->public_name, "/", FALSE);
        json_object_update_new(described,
                               json_pack("{ss+ sf}", "url", "/v1/map/", file, "scale", map->scale));
    }
    return http_json(200, described);
}

static http_response serve_map_file(const http_call *call)
{
    const loaded_game *game = ((const throng_host *)call->context)->game;
    g_autofree char *path = NULL;
    GBytes *contents = NULL;
    for (uint32_t index = 0; game && !path && index < game->areas.maps.count; index++)
        path = map_find_file(game->areas.maps.items[index], call->argument, &contents);
    if (contents)
        return (http_response){200, http_content_type(path), g_bytes_ref(contents)};
    http_response found = path ? http_file(http_content_type(path), path) : (http_response){0};
    return found.body ? found : http_error(404, "the map has no file '%.200s'", call->argument);
}

void api_mount_map(throng_host *host, http_router *router)
{
    static const http_route routes[] = {
        {"GET", "/v1/map", ACCESS_ANYONE, describe_map, .cross_origin = true},
        {"GET", "/v1/map/{path...}", ACCESS_ANYONE, serve_map_file, .cross_origin = true},
        {0},
    };
    router_mount(router, (http_service){.routes = routes, .context = host});
}
