/* /v1/admin: the layout, and live changes to it. */
#include "base/error.h"
#include "model/schema/json.h"
#include "server/api/parts.h"

static double mean_ms(uint64_t total_us, uint64_t count)
{
    return count ? round((double)total_us / (double)count) / 1000 : 0;
}

static json_t *describe_region(const throng_host *host, const layout_shard *shard)
{
    const throng_box *bounds = areas_bounds(&host->game->areas, shard->instance);
    rectangle area = shard->region;
    if (shard->role != SHARD_ZONE || shard->instance == SHARED_AREAS)
        return json_null();
    return json_pack("[ffff]", fmaxf(area.min_x, bounds->min.x), fmaxf(area.min_y, bounds->min.y),
                     fminf(area.max_x, bounds->max.x), fminf(area.max_y, bounds->max.y));
}

static json_t *describe_shard(const throng_host *host, const layout_shard *shard)
{
    const shard_status *reported = director_shard_status(host->director->role, shard);
    const shard_status status = reported ? *reported : (shard_status){0};
    const char *state = status.running ? "running" : "starting";
    state = layout_find_suspension(host_layout(host), shard->id, 0) ? "suspended" : state;
    return json_pack("{sI ss ss so sI sI sI sI sI sf ss? sI}", "id", (json_int_t)shard->id, "role",
                     areas_role_name(&host->game->areas, shard), "state",
                     shard->closing ? "closing" : state, "region", describe_region(host, shard),
                     "node", (json_int_t)shard->node, "epoch", (json_int_t)shard->epoch, "entities",
                     (json_int_t)status.entities, "players", (json_int_t)status.players, "handoffs",
                     (json_int_t)status.handoffs, "tick_ms",
                     mean_ms(status.ticks.cpu_us, status.ticks.wall.count), "area",
                     areas_label(&host->game->areas, shard->instance), "instances",
                     (json_int_t)status.instances);
}

static json_t *describe_process(const throng_host *host, uint32_t id, bool draining)
{
    const process_status *reported = director_status_of(host->director->role, id);
    const process_status status = reported ? *reported : (process_status){0};
    json_t *described = json_pack("{sI ss? sI sb so}", "id", (json_int_t)id, "host", status.host,
                                  "pid", (json_int_t)status.pid, "draining", draining, "release",
                                  releases_name(host_layout(host), status.release.running));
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

static json_t *describe_keepers(const throng_host *host)
{
    const layout *plan = host_layout(host);
    json_t *keepers = json_array();
    for (uint32_t index = 0; index < plan->keepers.count; index++) {
        uint32_t id = plan->keepers.items[index];
        const process_status *status = director_status_of(host->director->role, id);
        json_array_append_new(keepers,
                              json_pack("{sI ss? sI so}", "id", (json_int_t)id, "host",
                                        status ? status->host : NULL, "pid",
                                        (json_int_t)(status ? status->pid : 0), "release",
                                        releases_name(plan, status ? status->release.running : 0)));
    }
    return keepers;
}

static json_t *describe_loss(const throng_director *director)
{
    log_loss loss;
    if (!director_awaits_writer(director, &loss))
        return NULL;
    return json_pack("{sI sI sf}", "shard", (json_int_t)loss.stream, "node", (json_int_t)loss.node,
                     "seconds_left", round((double)loss.left_us / 1e5) / 10);
}

static http_response describe_layout(const http_call *call)
{
    const throng_host *host = call->context;
    const layout *plan = host_layout(host);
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
    for (uint32_t index = 0; index < plan->restraints.count; index++) {
        const fault_restraint *each = &plan->restraints.items[index];
        json_array_append_new(set_aside, json_pack("{sI so}", "shard", (json_int_t)each->shard,
                                                   "entity", id_to_json(each->call.entity)));
    }
    bool active = director_get_state(host->director->role) == DIRECTOR_ACTIVE;
    const keeper_status saving = keeper_thread_status(host->director->keeper);
    return http_json(200,
                     json_pack("{ss ss so so so so so so so so*}", "world", host->game->name,
                               "director", active ? "active" : "standing by", "release",
                               releases_describe(host), "shards", shards, "nodes", nodes, "mirrors",
                               mirrors, "keepers", describe_keepers(host), "set_aside", set_aside,
                               "saving", backend_describe_saving(&saving), "awaits_writer",
                               describe_loss(host->director->role)));
}

static http_response list_positions(const http_call *call)
{
    const throng_host *host = call->context;
    const char *name = http_query(call->request, "type");
    const schema_type *type =
        name ? schema_find_type(host->game->schema, name) : host->game->avatar;
    if (!type || !type->position)
        return http_error(400, "the schema has no type '%.100s' with a position", name ? name : "");
    if (!host->director->positions)
        host->director->positions = position_watch_start(host);
    json_t *found = position_watch_describe(host->director->positions, host_layout(host), type);
    return found ? http_json(200, found)
                 : http_error(503, "the shards are being read; try again in a moment");
}

static bool read_id(const json_t *body, const char *key, uint32_t *id, throng_error *error)
{
    json_int_t given = json_integer_value(json_object_get(body, key));
    *id = (uint32_t)given;
    return (given > 0 && given <= UINT32_MAX) ||
           error_set(error, THRONG_INVALID, "'%s' must be an id from /v1/admin/status", key);
}

static bool make_change(throng_director *director, const json_t *body, manual_change *made,
                        throng_error *error)
{
    if (!read_id(body, made->kind == CHANGE_DRAIN ? "process" : "shard", &made->id, error))
        return false;
    switch (made->kind) {
    case CHANGE_SPLIT:
        return director_split(director, made->id, &made->added, error);
    case CHANGE_MERGE:
        return read_id(body, "other", &made->other, error) &&
               director_merge(director, made->id, made->other, error);
    case CHANGE_ADD_REPLICA:
        return director_add_replica(director, made->id, &made->added, error);
    case CHANGE_REMOVE_REPLICA:
        return director_remove_replica(director, made->id, error);
    case CHANGE_MOVE:
        return (!json_object_get(body, "node") || read_id(body, "node", &made->other, error)) &&
               director_move(director, made->id, made->other, error);
    default:
        return director_drain(director, made->id, error);
    }
}

static http_response change(const http_call *call)
{
    static const char *const names[] = {[CHANGE_SPLIT] = "split",
                                        [CHANGE_MERGE] = "merge",
                                        [CHANGE_ADD_REPLICA] = "add-replica",
                                        [CHANGE_REMOVE_REPLICA] = "remove-replica",
                                        [CHANGE_MOVE] = "move",
                                        [CHANGE_DRAIN] = "drain"};
    const director_host *director = director_of(call);
    const char *action = call->argument;
    manual_change made = {0};
    while (made.kind < COUNT_OF(names) && strcmp(names[made.kind], action) != 0)
        made.kind++;
    if (made.kind == COUNT_OF(names))
        return http_error(404, "there is no change called '%.100s'; see /v1/openapi.yaml", action);
    throng_error error;
    if (!operator_read_author(call->body, &made.author, &error) ||
        !operator_read_hold(director->steering, call->body, &made.hold_s, &error) ||
        !make_change(director->role, call->body, &made, &error))
        return http_failure(&error);
    double hold_s = steering_note_change(director->steering->role, &made);
    steering_host_save_soon(director->steering);
    return http_json(200, json_pack("{ss so* so*}", "begun", action, "added_shard",
                                    made.added ? json_integer(made.added) : NULL, "hold_seconds",
                                    hold_s > 0 ? json_real(hold_s) : NULL));
}

static http_response give_up(const http_call *call)
{
    throng_error error;
    if (!director_give_up(director_of(call)->role, &error))
        return http_failure(&error);
    g_printerr("throng: an operator has given up on what the log lost\n");
    return http_json(200, json_pack("{ss}", "begun", "give-up"));
}

const http_route loss_routes[] = {
    {"POST", "/give-up", ACCESS_ADMIN, give_up},
    {0},
};

const http_route admin_routes[] = {
    {"GET", "/status", ACCESS_ADMIN, describe_layout},
    {"GET", "/positions", ACCESS_ADMIN, list_positions},
    {"POST", "/{change}", ACCESS_ADMIN, change},
    {0},
};
