/* /v1/admin: the layout, and live changes to it. */
#include "server/state.h"

#include "base/error.h"

static double mean_ms(uint64_t total_us, uint64_t count)
{
    return count ? round((double)total_us / (double)count) / 1000 : 0;
}

static json_t *describe_region(const throng_host *host, const layout_shard *shard)
{
    const throng_box *bounds = throng_geometry_bounds(host->game->geometry);
    rectangle area = shard->region;
    if (shard->role != SHARD_ZONE)
        return json_null();
    return json_pack("[ffff]", fmaxf(area.min_x, bounds->min.x), fmaxf(area.min_y, bounds->min.y),
                     fminf(area.max_x, bounds->max.x), fminf(area.max_y, bounds->max.y));
}

static json_t *describe_shard(const throng_host *host, const layout_shard *shard)
{
    static const char *const roles[] = {"home", "zone", "instance"};
    const shard_status *reported = director_shard_status(host->director, shard);
    const shard_status status = reported ? *reported : (shard_status){0};
    return json_pack("{sI ss ss so sI sI sI sI sI sf}", "id", (json_int_t)shard->id, "role",
                     roles[shard->role], "state",
                     shard->closing   ? "closing"
                     : status.running ? "running"
                                      : "starting",
                     "region", describe_region(host, shard), "node", (json_int_t)shard->node,
                     "epoch", (json_int_t)shard->epoch, "entities", (json_int_t)status.entities,
                     "players", (json_int_t)status.players, "handoffs", (json_int_t)status.handoffs,
                     "tick_ms", mean_ms(status.ticks.cpu_us, status.ticks.wall.count));
}

static json_t *describe_process(const throng_host *host, uint32_t id, bool draining)
{
    const process_status *reported = director_status_of(host->director, id);
    const process_status status = reported ? *reported : (process_status){0};
    json_t *described = json_pack("{sI ss? sI sb}", "id", (json_int_t)id, "host", status.host,
                                  "pid", (json_int_t)status.pid, "draining", draining);
    json_object_update_new(
        described,
        id & MIRROR_ADDRESS_BIT
            ? json_pack("{ss ss sI sI sf}", "udp", address_format(&status.udp).text, "http",
                        address_format(&status.http).text, "players", (json_int_t)status.players,
                        "streams", (json_int_t)status.streams, "tick_ms",
                        mean_ms(status.beats.cpu_us, status.beats.wall.count))
            : json_pack("{sI}", "shards", (json_int_t)status.shards.count));
    return described;
}

static json_t *describe_layout(const throng_host *host, const layout *plan)
{
    json_t *shards = json_array();
    json_t *nodes = json_array();
    json_t *mirrors = json_array();
    json_t *set_aside = json_array();
    for (uint32_t index = 0; index < plan->shards.count; index++)
        json_array_append_new(shards, describe_shard(host, &plan->shards.items[index]));
    for (uint32_t index = 0; index < plan->nodes.count; index++)
        json_array_append_new(nodes, describe_process(host, plan->nodes.items[index].id,
                                                      plan->nodes.items[index].draining));
    for (uint32_t index = 0; index < plan->mirrors.count; index++)
        json_array_append_new(mirrors, describe_process(host, plan->mirrors.items[index].id,
                                                        plan->mirrors.items[index].draining));
    for (uint32_t index = 0; index < plan->culprits.count; index++) {
        const layout_culprit *culprit = &plan->culprits.items[index];
        json_array_append_new(set_aside, json_pack("{sI sI}", "shard", (json_int_t)culprit->shard,
                                                   "entity", (json_int_t)culprit->entity));
    }
    bool active = director_get_state(host->director) == DIRECTOR_ACTIVE;
    const keeper_status saving = keeper_thread_status(host->keeper_thread);
    return json_pack("{ss ss so so so so so}", "world", host->game->name, "director",
                     active ? "active" : "standing by", "shards", shards, "nodes", nodes, "mirrors",
                     mirrors, "set_aside", set_aside, "saving", backend_describe_saving(&saving));
}

static bool read_id(const json_t *body, const char *key, uint32_t *id, throng_error *error)
{
    json_int_t given = json_integer_value(json_object_get(body, key));
    *id = (uint32_t)given;
    return (given > 0 && given <= UINT32_MAX) ||
           error_set(error, THRONG_INVALID, "'%s' must be an id from /v1/admin/status", key);
}

static http_response change(throng_director *director, const char *action, const json_t *body)
{
    uint32_t id;
    uint32_t other = 0;
    uint32_t added = 0;
    throng_error error;
    bool ok = read_id(body, strcmp(action, "drain") == 0 ? "process" : "shard", &id, &error);
    if (strcmp(action, "split") == 0)
        ok = ok && director_split(director, id, &added, &error);
    else if (strcmp(action, "merge") == 0)
        ok = ok && read_id(body, "other", &other, &error) &&
             director_merge(director, id, other, &error);
    else if (strcmp(action, "add-replica") == 0)
        ok = ok && director_add_replica(director, id, &added, &error);
    else if (strcmp(action, "remove-replica") == 0)
        ok = ok && director_remove_replica(director, id, &error);
    else if (strcmp(action, "move") == 0)
        ok = ok && (!json_object_get(body, "node") || read_id(body, "node", &other, &error)) &&
             director_move(director, id, other, &error);
    else if (strcmp(action, "drain") == 0)
        ok = ok && director_drain(director, id, &error);
    else
        return http_error(404, "there is no change called '%.100s'; see /v1/openapi.yaml", action);
    if (!ok)
        return http_error(error.code == THRONG_INVALID ? 400 : 503, "%s", error.message);
    return http_json(200, json_pack("{ss so*}", "begun", action, "added_shard",
                                    added ? json_integer(added) : NULL));
}

http_response admin_respond(throng_host *host, const http_request *request, const char *action)
{
    if (!host->options.director)
        return http_error(404, "this is a mirror; admin routes are the director's");
    if (!routes_is_admin(host, request))
        return http_error(401, "send the admin key as 'Authorization: Bearer KEY'");
    if (!routes_layout(host))
        return http_error(503, "the world is starting; try again in a moment");
    http_response response;
    if (backend_respond(host, request, action, &response) ||
        console_respond(host, request, action, &response))
        return response;
    bool reading = strcmp(action, "status") == 0 || strcmp(action, "positions") == 0;
    if (strcmp(request->method, reading ? "GET" : "POST") != 0)
        return http_error(405, "use %s", reading ? "GET" : "POST");
    if (strcmp(action, "positions") == 0)
        return positions_respond(host, request);
    if (reading)
        return http_json(200, describe_layout(host, routes_layout(host)));

    json_error_t problem;
    json_t *body = json_loadb(request->body, request->body_size, 0, &problem);
    response = body ? change(host->director, action, body)
                    : http_error(400, "%s; send JSON such as {\"shard\": 2}", problem.text);
    json_decref(body);
    return response;
}
