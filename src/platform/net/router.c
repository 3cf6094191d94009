#include "platform/net/router.h"

#include "base/error.h"
#include "base/suggest.h"

#include <assert.h>
#include <sodium.h>

const char *const key_role_names[] = {"none", "read", "support", "operate", "admin", NULL};

void router_digest_key(const http_router *router, const char *key, uint8_t *digest)
{
    crypto_generichash(digest, KEY_DIGEST_BYTES, (const uint8_t *)key, strlen(key),
                       router->digest_secret, sizeof router->digest_secret);
}

void router_set_admin_key(http_router *router, const char *key)
{
    router_digest_key(router, key, router->admin_digest);
}

void router_mount(http_router *router, http_service service)
{
    assert(router->service_count < ROUTER_MOST_SERVICES);
    service.prefix = service.prefix ? service.prefix : "";
    router->services[router->service_count++] = service;
}

/* Finding the route ---------------------------------------------------------------------------- */

/* Ends with NULL. Returns NULL if a segment is not percent-encoded UTF-8. */
static char **split_path(const char *path)
{
    g_auto(GStrv) segments = g_strsplit(path + (*path == '/'), "/", -1);
    g_autoptr(GStrvBuilder) decoded = g_strv_builder_new();
    for (char **segment = segments; *segment; segment++) {
        g_autofree char *text = g_uri_unescape_string(*segment, NULL);
        if (!text || !g_utf8_validate(text, -1, NULL))
            return NULL;
        g_strv_builder_add(decoded, text);
    }
    if (!*segments)
        g_strv_builder_add(decoded, "");
    return g_strv_builder_end(decoded);
}

/* Returns the segments that are left after those of `pattern`, or NULL if they differ. */
static char **skip_pattern(const char *pattern, char **segments, char **argument)
{
    while (segments && *pattern) {
        const char *wanted = pattern + 1;
        size_t length = strcspn(wanted, "/");
        pattern = wanted + length;
        if (!*segments)
            return NULL;
        if (*wanted == '{' && g_str_has_suffix(wanted, "...}")) {
            *argument = g_strjoinv("/", segments);
            return segments + g_strv_length(segments);
        }
        /* A base URL that ends in a slash often leaves two in a row. */
        while (!**segments && segments[1])
            segments++;
        if (*wanted == '{')
            *argument = g_strdup(*segments);
        else if (strlen(*segments) != length || memcmp(*segments, wanted, length) != 0)
            return NULL;
        segments++;
    }
    return segments;
}

typedef struct route_match {
    const http_service *service;
    const http_route *route;
    char *argument;
} route_match;

static bool find_path(const http_router *router, char **segments, route_match *found)
{
    for (uint32_t index = 0; index < router->service_count; index++) {
        const http_service *service = &router->services[index];
        g_autofree char *unused = NULL;
        char **within = skip_pattern(service->prefix, segments, &unused);
        for (const http_route *route = service->routes; within && route->path; route++) {
            g_autofree char *argument = NULL;
            char **left = skip_pattern(route->path, within, &argument);
            if (left && !*left) {
                *found = (route_match){service, route, g_steal_pointer(&argument)};
                return true;
            }
        }
    }
    return false;
}

/* Gives `first` if there is none. */
static const http_route *find_method(const http_route *first, const char *method)
{
    for (const http_route *route = first; route->path; route++) {
        if (strcmp(route->path, first->path) == 0 && strcmp(route->method, method) == 0)
            return route;
    }
    return first;
}

/* Who calls ------------------------------------------------------------------------------------ */

static bool is_admin_key(const http_router *router, const char *key)
{
    if (!key || !*key)
        return false;
    uint8_t digest[KEY_DIGEST_BYTES];
    router_digest_key(router, key, digest);
    return sodium_memcmp(digest, router->admin_digest, sizeof digest) == 0;
}

static key_role role_needed(const http_route *route)
{
    if (route->role)
        return route->role;
    return strcmp(route->method, "GET") == 0 ? KEY_READ : KEY_OPERATE;
}

static bool may_call(const http_call *call)
{
    switch (call->route->access) {
    case ACCESS_ANYONE:
        return true;
    case ACCESS_OWN_PAGE:
        return http_is_from_own_page(call->request);
    case ACCESS_PLAYER:
        return call->is_admin || call->player;
    default:
        return call->holder.role >= role_needed(call->route);
    }
}

static http_response turn_away(const http_call *call)
{
    http_access access = call->route->access;
    if (access == ACCESS_OWN_PAGE)
        return http_error(403, "only this server's own page may use it; open it by its IP address");
    key_role needed = access == ACCESS_PLAYER ? KEY_ADMIN : role_needed(call->route);
    if (call->player || (call->holder.role && needed == KEY_ADMIN))
        return http_error(403, "this route takes the admin key");
    if (call->holder.role)
        return http_error(403, "the key '%s' has the role %s, and this takes %s", call->holder.name,
                          key_role_names[call->holder.role], key_role_names[needed]);
    const char *otherwise = "";
    if (access == ACCESS_PLAYER)
        otherwise = ", or there a player's token that has not expired";
    if (access == ACCESS_ADMIN_IN_URL)
        otherwise = ", or end the URL with ?key=KEY";
    return http_error(401, "send the admin key as 'Authorization: Bearer KEY'%s", otherwise);
}

/* What they ask -------------------------------------------------------------------------------- */

static json_t *read_query(const http_request *request)
{
    json_t *body = json_object();
    for (char **pair = request->query; *pair; pair++) {
        const char *equals = strchr(*pair, '=');
        if (equals && equals[1])
            json_object_setn_new(body, *pair, equals - *pair, json_string(equals + 1));
    }
    return body;
}

static json_t *read_body(const http_request *request, throng_error *error)
{
    if (!request->body_size)
        return read_query(request);
    json_error_t problem;
    json_auto_t *body = json_loadb(request->body, request->body_size, 0, &problem);
    if (json_is_object(body))
        return g_steal_pointer(&body);
    error_set(error, THRONG_INVALID, "the body must be a JSON object: %s; send JSON such as {}",
              body ? "it is an array" : problem.text);
    return NULL;
}

static bool check_keys(json_t *body, const char *const *known, throng_error *error)
{
    const char *key;
    const json_t *value;
    json_object_foreach (body, key, value) {
        if (known && !g_strv_contains(known, key))
            return error_set(error, THRONG_INVALID, "unknown key '%.60s'; %s", key,
                             *known ? suggest(key, known).text : "this route takes none");
    }
    return true;
}

static http_response call_route(const http_router *router, const route_match *found,
                                const http_request *request)
{
    const http_service *service = found->service;
    const http_route *route = found->route;
    http_call call = {.request = request,
                      .route = route,
                      .context = service->context,
                      .argument = found->argument ? found->argument : "",
                      .is_admin = is_admin_key(router, http_bearer(request))};
    const char *in_url = route->access == ACCESS_ADMIN_IN_URL ? http_query(request, "key") : NULL;
    call.is_admin |= is_admin_key(router, in_url);
    bool takes_keys = route->access == ACCESS_ADMIN || route->access == ACCESS_ADMIN_IN_URL;
    if (call.is_admin)
        call.holder = (key_holder){KEY_ADMIN, "admin"};
    else if (takes_keys && router->find_key &&
             !router->find_key(router->keys, in_url ? in_url : http_bearer(request), &call.holder))
        return http_error(503, "while the world is starting or this director is standing by, only "
                               "the admin key works");
    g_autofree char *player = NULL;
    if (!call.is_admin && service->identify)
        player = service->identify(service->context, http_bearer(request));
    call.player = player;
    if (!may_call(&call))
        return turn_away(&call);
    if (strcmp(route->method, request->method) != 0)
        return http_error(405, "there is nothing to %s at %.200s; use %s", request->method,
                          request->path, route->method);
    if (!route->handle)
        return http_static(http_content_type(route->file_name), route->file_text);

    throng_error error;
    json_auto_t *body = read_body(request, &error);
    if (!body || !check_keys(body, route->keys, &error))
        return http_failure(&error);
    call.body = body;
    http_response response;
    if (service->admit && !service->admit(&call, &response))
        return response;
    response = route->handle(&call);
    if (service->conclude)
        service->conclude(&call, &response);
    return response;
}

http_response router_respond(void *mounted, const http_request *request)
{
    const http_router *router = mounted;
    g_auto(GStrv) segments = split_path(request->path);
    if (!segments)
        return http_error(404, "there is nothing at a path that is not percent-encoded UTF-8");
    route_match found;
    if (!find_path(router, segments, &found))
        return http_error(404, "there is nothing at %.200s%s%s", request->path,
                          router->reference ? "; see " : "",
                          router->reference ? router->reference : "");
    found.route = find_method(found.route, request->method);
    bool is_preflight = found.route->cross_origin && strcmp(request->method, "OPTIONS") == 0;
    http_response response =
        is_preflight ? http_static("text/plain", "") : call_route(router, &found, request);
    response.cross_origin = found.route->cross_origin;
    g_free(found.argument);
    return response;
}
