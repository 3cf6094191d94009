/* Which request goes where. docs/openapi.yaml describes the routes. */
#include "server/state.h"

extern const char openapi_document[], sdk_script[];

const layout *routes_layout(const throng_host *host)
{
    const layout *plan = host->director ? director_get_layout(host->director)
                         : host->mirror ? mirror_get_layout(host->mirror)
                                        : NULL;
    return plan && plan->shards.count ? plan : NULL;
}

bool routes_is_admin(const throng_host *host, const http_request *request)
{
    return http_bears_key(request, host->options.keys.admin);
}

static http_response health(const throng_host *host)
{
    const layout *plan = routes_layout(host);
    if (!plan || (host->director && !director_is_healthy(host->director)))
        return http_error(503, "not every shard is running, or the log is not answering");
    if (host->director ? !plan->mirrors.count
                       : !layout_find_mirror(plan, mirror_get_status(host->mirror)->id))
        return http_error(503, "no mirror is ready");
    return http_json(200, json_pack("{ss}", "status", "ok"));
}

static const char *content_type_of(const char *path)
{
    static const char *const types[][2] = {
        {".html", "text/html; charset=utf-8"},
        {".js", "text/javascript"},
        {".mjs", "text/javascript"},
        {".css", "text/css"},
        {".json", "application/json"},
        {".wasm", "application/wasm"},
        {".svg", "image/svg+xml"},
        {".png", "image/png"},
        {".jpg", "image/jpeg"},
        {".webp", "image/webp"},
    };
    for (size_t index = 0; index < COUNT_OF(types); index++) {
        if (g_str_has_suffix(path, types[index][0]))
            return types[index][1];
    }
    return "application/octet-stream";
}

static http_response page_file(const throng_host *host, const char *path)
{
    const char *folder = host->game ? host->game->page_folder : NULL;
    g_autofree char *file =
        folder && !strstr(path, "/.") && *path == '/'
            ? g_build_filename(folder, path, g_str_has_suffix(path, "/") ? "index.html" : NULL,
                               NULL)
            : NULL;
    http_response found = file ? http_file(content_type_of(file), file) : (http_response){0};
    return found.body ? found
                      : http_error(404, "there is nothing at %.200s; see /v1/openapi.yaml", path);
}

static http_response join(throng_host *host, const http_request *request)
{
    http_response response;
    if (strcmp(request->method, "OPTIONS") == 0)
        response = http_static("text/plain", "");
    else if (strcmp(request->method, "POST") != 0)
        response = http_error(405, "use POST");
    else if (!routes_layout(host))
        response = http_error(503, "the world is starting; try again in a moment");
    else if (!routes_is_admin(host, request) &&
             !rate_admit_address(&host->joins, &request->peer, host->game->joins_per_second))
        response =
            http_error(429, "over %g joins a second from this address; try again in a moment",
                       host->game->joins_per_second);
    else
        response = join_respond(host, request);
    response.cross_origin = true;
    return response;
}

http_response routes_respond(void *user, const http_request *request)
{
    throng_host *host = user;
    g_autofree char *path = g_uri_unescape_string(request->path, NULL);
    if (strcmp(path, "/v1/join") == 0)
        return join(host, request);
    if (g_str_has_prefix(path, "/v1/admin/"))
        return admin_respond(host, request, path + strlen("/v1/admin/"));
    if (host->puzzles && puzzle_service_takes(path))
        return puzzle_service_respond(host->puzzles, request);
    if (strcmp(request->method, "GET") != 0)
        return http_error(405, "there is nothing to %s at %.200s", request->method, path);
    if (strcmp(path, "/healthz") == 0)
        return health(host);
    if (strcmp(path, "/metrics") == 0)
        return metrics_respond(host);
    if (strcmp(path, "/v1/openapi.yaml") == 0)
        return http_static("application/yaml", openapi_document);
    if (strcmp(path, "/v1/ping") == 0 || strcmp(path, "/v1/regions") == 0) {
        http_response response = strcmp(path, "/v1/ping") == 0
                                     ? http_static("application/json", "{}")
                                     : seating_list_regions(host, request);
        response.cross_origin = true;
        return response;
    }
    http_response console = host->options.director ? console_file(path) : HTTP_DEFERRED;
    if (console.body)
        return console;
    if (strcmp(path, "/v1/sdk.js") == 0)
        return http_static("text/javascript", sdk_script);
    if (strcmp(path, "/v1/world") != 0)
        return page_file(host, path);
    return host->game ? http_json(200, json_pack("{ss sf}", "world", host->game->name, "tick_rate",
                                                 1e6 / host->game->tick_us))
                      : http_error(503, "the world is starting; try again in a moment");
}
