/* Which request goes where. */
#include "server/api/api.h"

#include "server/api/parts.h"

extern const char openapi_document[], sdk_script[];

static http_response describe_world(const http_call *call)
{
    const loaded_game *game = ((throng_host *)call->context)->game;
    if (!game)
        return http_error(503, STILL_STARTING);
    return http_json(200,
                     json_pack("{ss sf}", "world", game->name, "tick_rate", 1e6 / game->tick_us));
}

static http_response report_health(const http_call *call)
{
    const char *trouble = health_diagnose(call->context);
    return trouble ? http_error(503, "%s", trouble)
                   : http_json(200, json_pack("{ss}", "status", "ok"));
}

static const http_route public_routes[] = {
    {"POST", "/v1/join", ACCESS_ANYONE, join_respond, .cross_origin = true},
    {"GET", "/v1/regions", ACCESS_ANYONE, join_list_regions, .cross_origin = true},
    {"GET", "/v1/ping", ACCESS_ANYONE, .cross_origin = true, .file_name = "ping.json",
     .file_text = "{}"},
    {"GET", "/v1/world", ACCESS_ANYONE, describe_world},
    {"GET", "/healthz", ACCESS_ANYONE, report_health},
    {"GET", "/metrics", ACCESS_ADMIN, metrics_respond},
    ROUTE_FILE("/v1/openapi.yaml", ACCESS_ANYONE, "openapi.yaml", openapi_document),
    ROUTE_FILE("/v1/sdk.js", ACCESS_ANYONE, "sdk.js", sdk_script),
    {0},
};

static http_response point_to_director(const http_call *call)
{
    (void)call;
    return http_error(404, "this is a mirror; admin routes are the director's");
}

static const http_route mirror_admin_routes[] = {
    {"GET", "/{route...}", ACCESS_ANYONE, point_to_director},
    {"POST", "/{route...}", ACCESS_ANYONE, point_to_director},
    {"DELETE", "/{route...}", ACCESS_ANYONE, point_to_director},
    {0},
};

static bool admit_staff(const http_call *call, http_response *refusal)
{
    /* Only the admin may sign steering's log with another name. */
    if (!call->is_admin && call->route->handle != backend_ask_keeper)
        json_object_set_new(call->body, "author", json_string(call->holder.name));
    if (host_layout(call->context))
        return true;
    *refusal = http_error(503, STILL_STARTING);
    return false;
}

/* The keeper's thread records its own. */
static void record_change(const http_call *call, const http_response *response)
{
    if (strcmp(call->route->method, "GET") != 0 && call->route->handle != backend_ask_keeper &&
        response->status < 300)
        staff_note(director_of(call)->staff, staff_describe_call(call, NULL));
}

void api_mount(throng_host *host, http_router *router)
{
    router->reference = "/v1/openapi.yaml";
    router_mount(router, (http_service){.routes = public_routes, .context = host});
    router_mount(router,
                 (http_service){.prefix = "/v1", .routes = sign_in_routes, .context = host});
    if (!host->director) {
        router_mount(router, (http_service){.prefix = "/v1/admin", .routes = mirror_admin_routes});
        return;
    }
    /* These need no layout, which the log may have lost. */
    router_mount(router, (http_service){.prefix = "/v1/admin",
                                        .routes = loss_routes,
                                        .context = host,
                                        .conclude = record_change});
    router_mount(router,
                 (http_service){.prefix = "/v1/admin", .routes = upload_routes, .context = host});
    /* The last of these ends with a route for any other name. */
    const http_route *const tables[] = {backend_routes,  account_routes, privacy_routes,
                                        staff_routes,    fault_routes,   operator_routes,
                                        steering_routes, release_routes, admin_routes};
    for (size_t index = 0; index < COUNT_OF(tables); index++)
        router_mount(router, (http_service){.prefix = "/v1/admin",
                                            .routes = tables[index],
                                            .context = host,
                                            .admit = admit_staff,
                                            .conclude = record_change});
    router_mount(router, (http_service){.prefix = "/console", .routes = console_routes});
}
