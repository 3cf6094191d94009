#include "server/local/local_world.h"

#include "base/error.h"
#include "cluster/log/memory_log.h"
#include "platform/net/web_client.h"
#include "server/data/log_files.h"
#include "server/data/world_data.h"

/* Joins tell players where to go, so on loopback any port will do. A firewall needs known ones. */
static address later_port(address first, uint32_t by)
{
    if (by)
        first.port = first.port && !address_is_loopback(&first) ? first.port + by : 0;
    return first;
}

static void note_address(local_world *world, const throng_host *first)
{
    world->http = first->http_address;
    world->url = host_url(first);
}

/* The first mirror shares the director's port, so that a browser needs only that one. */
static bool start_director_thread(local_world *world, throng_error *error)
{
    world->log_files = log_files_open(world->options.data_folder, world->options.game->name);
    world->options.memory_log = memory_log_create_with(world->log_files);
    world->log_server = local_log_serve(world->options.memory_log, world->options.local_log, error);
    if (!world->log_server)
        return false;
    host_options options = world->options;
    options.mirror = true;
    const supervised *first = supervisor_start_host(&world->hosts, &options, NULL, error);
    if (first)
        note_address(world, first->thread);
    return first;
}

static bool start_director_process(local_world *world, throng_error *error)
{
    /* All was found in order, and the director now opens it for itself. */
    g_clear_pointer(&world->options.data, world_data_close);
    host_options options = world->options;
    /* Opening a host here shows whether its ports are free, and picks one if asked for port 0. */
    throng_host *trial = host_open(
        &(host_options){
            .mirror = true, .http = options.http, .udp = options.udp, .tls = options.tls},
        error);
    if (!trial)
        return false;
    note_address(world, trial);
    host_close(trial, NULL);
    options.http = world->http;
    if (options.store_url)
        g_setenv("THRONG_STORE", options.store_url, TRUE);
    return supervisor_start_host(&world->hosts, &options, NULL, error);
}

static bool start_mirrors(local_world *world, throng_error *error)
{
    host_options options = world->options;
    options.director = false;
    options.mirror = true;
    options.advertised.http_port = 0;
    options.advertised.secure = options.tls.cert;
    bool director_has_one = options.memory_log != NULL;
    for (uint32_t index = director_has_one ? 1 : 0; index < world->mirrors; index++) {
        options.http = later_port(world->options.http, director_has_one ? index : index + 1);
        options.udp = later_port(world->options.udp, index);
        if (!supervisor_start_host(&world->hosts, &options, NULL, error))
            return false;
    }
    return true;
}

static bool start_nodes(local_world *world, uint32_t count, throng_error *error)
{
    host_options options = {
        .node = true, .data_folder = world->options.data_folder, .keys = world->options.keys};
    memcpy(options.local_log, world->options.local_log, sizeof options.local_log);
    for (uint32_t index = 0; index < count; index++) {
        if (!supervisor_start_host(&world->hosts, &options, NULL, error))
            return false;
    }
    return true;
}

bool local_world_start(local_world *world, throng_error *error)
{
    bool has_director = world->options.redis.port ? start_director_process(world, error)
                                                  : start_director_thread(world, error);
    return has_director && start_mirrors(world, error) && start_nodes(world, world->nodes, error);
}

bool local_world_tend(local_world *world)
{
    if (world->failure.code || supervisor_tend(&world->hosts, !world->was_ready, &world->failure))
        return false;
    /* A shard that crashes the game recovers on a node of its own, so the rest need another. */
    if (world->nodes == 1 && world->hosts.items[world->hosts.count - 1]->crashes)
        world->nodes += start_nodes(world, 1, NULL);
    return true;
}

/* A log that was used before lists its former processes for a while, with no pid. */
static bool have_joined(const json_t *processes, uint32_t count)
{
    for (size_t index = 0; index < json_array_size(processes); index++) {
        if (!json_integer_value(json_object_get(json_array_get(processes, index), "pid")))
            return false;
    }
    return json_array_size(processes) >= count;
}

/* Nobody can join while the home shard is suspended. */
static bool cannot_begin(const json_t *status)
{
    const json_t *home = json_array_get(json_object_get(status, "shards"), 0);
    return g_strcmp0(json_string_value(json_object_get(home, "state")), "suspended") == 0;
}

bool local_world_is_ready(local_world *world)
{
    json_t *status = web_ask(world->url, "v1/admin/status", world->options.keys.admin, NULL, NULL);
    if (cannot_begin(status))
        error_set(&world->failure, THRONG_FAILED,
                  "the game crashes as the world starts; see above");
    bool joined = have_joined(json_object_get(status, "nodes"), world->nodes) &&
                  have_joined(json_object_get(status, "mirrors"), world->mirrors) &&
                  g_strcmp0(json_string_value(json_object_get(status, "director")), "active") == 0;
    json_t *health = joined ? web_ask(world->url, "healthz", NULL, NULL, NULL) : NULL;
    world->was_ready = health;
    json_decref(status);
    json_decref(health);
    return world->was_ready;
}

bool local_world_stop(local_world *world, throng_error *error)
{
    bool ok = !world->failure.code;
    if (!ok)
        *error = world->failure;
    ok &= supervisor_stop_all(&world->hosts, error);
    local_log_stop(world->log_server);
    log_service *log = g_steal_pointer(&world->options.memory_log);
    if (log) {
        log->destroy(log);
        log_files_close(world->log_files);
    }
    /* After a stop that could not save, the next start does. */
    if (log && ok)
        log_files_remove(world->options.data_folder, world->options.game->name);
    g_free(world->url);
    return ok;
}
