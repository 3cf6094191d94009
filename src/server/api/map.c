/* A Tiled map's own files, for the page to draw. */
#include "model/map/loaded_map.h"
#include "server/api/api.h"

static http_response describe_map(const http_call *call)
{
    const throng_host *host = call->context;
    const throng_map *map = host->game ? host->game->map : NULL;
    if (!map || !map->public_name)
        return http_json(200, json_pack("{sn}", "url"));
    g_autofree char *name = g_uri_escape_string(map->public_name, "/", FALSE);
    return http_json(200, json_pack("{ss+ sf}", "url", "/v1/map/", name, "scale", map->scale));
}

static http_response serve_map_file(const http_call *call)
{
    const throng_host *host = call->context;
    g_autofree char *path = host->game ? map_find_file(host->game->map, call->argument) : NULL;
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
